//go:build linux

// Package packages installs what "make package" has made, and uses it as a
// newcomer would. "make test-packages" runs it; without that it is skipped.
package packages

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestMain(m *testing.M) {
	if os.Getenv("PADDOCK_TEST_PACKAGES") != "" {
		m.Run()
	}
}

// A transform, its input and its output.
const (
	script = `function run(state) { return { shout: state.say.toUpperCase(), outside: typeof process } }`
	state  = `{"say":"grüß 张"}`
	answer = `{"shout":"GRÜSS 张","outside":"undefined"}`
)

// newcomer returns a machine with a transform, and without the checkout's sandbox.
func newcomer(t *testing.T) *machine.Machine {
	m := machine.Bare(t)
	require.NoError(t, os.Remove(filepath.Join(m.Bin, "paddock")))
	require.NoError(t, os.RemoveAll(filepath.Join(m.Home, ".cache")))
	m.Files(t, map[string]string{"project/shout.js": script})
	return m
}

// dist returns the package whose name has this ending.
func dist(t *testing.T, ending string) string {
	found, _ := filepath.Glob(built.Path("dist", "*"+ending))
	require.Len(t, found, 1, ending)
	return found[0]
}

// output runs a command that must succeed, and returns its stdout.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%v: %s%s", cmd.Args, stdout, &stderr)
	return strings.TrimSpace(string(stdout))
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return output(t, exec.Command(program, args...))
}

func requireTransforms(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stdin = strings.NewReader(state)
	require.Equal(t, answer, output(t, cmd))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func names(dir string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	return found
}

func TestEachPackageHasItsChecksumAndIsSmall(t *testing.T) {
	check := exec.Command("sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = built.Path("dist")
	checked := output(t, check)
	for _, ending := range []string{"-setup.exe", ".zip", ".deb", ".rpm", ".tar.gz"} {
		require.Contains(t, checked, filepath.Base(dist(t, ending)))
	}
	for _, ending := range []string{"-setup.exe", ".deb", ".rpm"} {
		info, err := os.Stat(dist(t, ending))
		require.NoError(t, err)
		require.Less(t, info.Size(), int64(60e6), ending)
	}
}

func TestTheTarballIsTheWholeCommand(t *testing.T) {
	m := newcomer(t)
	paddock := unpackTarball(t, m)
	requireTransforms(t, m.Command(paddock, "transform", "shout.js"))
	requireStatic(t, paddock, elf.EM_X86_64)
	requireStatic(t, filepath.Join(m.Home, "lib/paddock/paddock-linux-arm64"), elf.EM_AARCH64)

	notices := read(t, m.Home, "share/doc/paddock/NOTICES.txt")
	for _, part := range []string{"glibc", "github.com/wailsapp/go-webview2", "github.com/tetratelabs/wazero", "github.com/nikolalohinski/gonja/v2", "quickjs-wasi", "react-dom", "@fontsource-variable/inter"} {
		require.Regexp(t, "(?m)^"+part+" v?[0-9]", notices)
	}
}
