//go:build linux

package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// This builds what is committed, with the developer's caches of Go modules and npm packages.
func TestFromAClone(t *testing.T) {
	clone, prefix := filepath.Join(t.TempDir(), "paddock"), filepath.Join(t.TempDir(), "my prefix")
	run(t, "git", "clone", "--quiet", machine.Checkout(), clone)
	build := func(t *testing.T, dir, program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOBIN="+dir+"/bin", "GOPROXY=off", "npm_config_offline=true", "MAKEFLAGS=")
		output(t, cmd)
	}
	withPaddock := "PATH=" + prefix + "/bin:/usr/bin:/bin"

	t.Run("go install gives the command", func(t *testing.T) {
		m := newcomer(t)
		build(t, clone, "go", "install", ".")
		require.Equal(t, "42", output(t, m.Command(clone+"/bin/paddock", "run", "bash", "echo $((6 * 7))")))
		refusal, err := m.Command(clone+"/bin/paddock", "transform", "shout.js").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(refusal), "make install")
	})

	t.Run("make install gives the whole product", func(t *testing.T) {
		m := newcomer(t)
		build(t, clone, "make", "install", "PREFIX="+prefix)
		requireTransforms(t, m.Command(prefix+"/bin/paddock", "transform", "shout.js"))
		s := newScreen(t, m)
		m.Background(t, "sh", "-c", `gio launch "$0"; cat`, prefix+"/share/applications/paddock.desktop")
		s.sees("Check again")
	})

	t.Run("another module runs a session and a transform", func(t *testing.T) {
		m, module := newcomer(t), t.TempDir()
		// Paddock's own requirements are those that are in the cache.
		goMod := strings.Replace(read(t, clone, "go.mod"), "module github.com/paddock-app/paddock", "module example.com/consumer", 1) +
			"require github.com/paddock-app/paddock v0.0.0\nreplace github.com/paddock-app/paddock => " + clone + "\n"
		require.NoError(t, os.WriteFile(module+"/go.mod", []byte(goMod), 0o600))
		run(t, "cp", "testdata/consumer/main.go", clone+"/go.sum", module)
		build(t, module, "go", "install", ".")
		m.Env = append(m.Env, withPaddock)
		m.Files(t, map[string]string{"project/upper.js": `const run = (state) => ({ output: state.prompt_xml.toUpperCase() })`})
		require.Equal(t, "42\nHELLO", output(t, m.Command(module+"/bin/consumer")))
	})

	build(t, clone, "make", "uninstall", "PREFIX="+prefix)
	require.Empty(t, run(t, "find", prefix, "-type", "f"))
}
