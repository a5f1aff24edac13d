//go:build linux

package packages

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/sshd"
)

func requireStatic(t *testing.T, path string, processor elf.Machine) {
	t.Helper()
	program, err := elf.Open(path)
	require.NoError(t, err)
	defer program.Close()
	require.Equal(t, processor, program.Machine)
	require.Nil(t, program.Section(".interp"), "%s needs a dynamic linker", path)
}

func unpackTarball(t *testing.T, m *machine.Machine) (paddock string) {
	run(t, "tar", "--extract", "--file", dist(t, ".tar.gz"), "--strip-components=1", "--directory", m.Home)
	return filepath.Join(m.Home, "bin", "paddock")
}

// arm64Shell is a login shell under which qemu runs arm64 programs. That holds only in a
// namespace of its own, which takes Linux 6.7.
const arm64Shell = `[ -n "$EMULATED" ] && exec sh "$@"
export EMULATED=1
exec unshare -rm sh -ec 'formats=$(mktemp -d)
	mount -t binfmt_misc none "$formats"
	printf %s ":arm64:M:18:\\xb7\\x00::$(command -v qemu-aarch64):" >"$formats/register"
	exec sh "$@"' sh "$@"`

func TestTheTarballRunsOnAnArm64Machine(t *testing.T) {
	near, far := newcomer(t), newcomer(t)
	shell := far.Program(t, "arm64-shell", arm64Shell)
	if out, err := far.Command(shell, "-c", "true").CombinedOutput(); err != nil {
		t.Skipf("it needs binfmt_misc in a user namespace: %v: %s", err, out)
	}
	far.Program(t, "uname", `[ "$1" = -m ] && exec echo aarch64; exec /bin/uname "$@"`)
	far.Env = append(far.Env, "SHELL="+shell)
	server := sshd.Start(t, far)
	server.SetEnv(t, far.Env)
	command := unpackTarball(t, near)
	here := func(args ...string) *exec.Cmd { return near.Command(command, args...) }

	output(t, here("machines", "add", "pi", "--ssh", server.Host, "--ssh-config", server.Config, "--yes"))
	installed, _ := filepath.Glob(filepath.Join(far.Home, ".local/lib/paddock/versions/*/paddock"))
	require.Len(t, installed, 1)
	requireStatic(t, installed[0], elf.EM_AARCH64)
	require.Equal(t, far.Dir, output(t, here("run", "bash", "--machine", "pi", "--cwd", far.Dir, "pwd")))

	there := func(args ...string) *exec.Cmd {
		return far.Command(shell, append([]string{"-c", `exec "$0" "$@"`, installed[0]}, args...)...)
	}
	require.Contains(t, output(t, there("history", "search", "pwd", "--json")), "pwd")
	requireTransforms(t, there("transform", "shout.js"))
	requireFindsHosts(t, far, there)
	requireFindsHosts(t, near, here)
}

// requireFindsHosts checks what a static glibc can't do: look up a host by its name.
func requireFindsHosts(t *testing.T, m *machine.Machine, paddock func(...string) *exec.Cmd) {
	config := fmt.Sprintf(`{"base_url": "%s/v1"}`, strings.Replace(m.Model.URL, "127.0.0.1", "localhost", 1))
	output(t, paddock("agents", "add", "named", "--template", "ollama", "--model", "scripted", "--config", config))
	output(t, paddock("run", "named", "Are you there?"))
	require.Contains(t, m.LastRequest(t), "Are you there?")
}
