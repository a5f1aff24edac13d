package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/npmregistry"
)

// publishCodex publishes a stand-in, whose install script runs a shell command.
func publishCodex(t *testing.T, m *machine.Machine, registry *npmregistry.Registry, version, program, script string) {
	dir := "packages/" + version
	m.Files(t, map[string]string{
		dir + "/package.json": fmt.Sprintf(`{"name":"@openai/codex","version":%q,"bin":{"codex":"cli"},"scripts":{"postinstall":%q}}`, version, script),
		dir + "/cli":          "#!/bin/sh\n" + program + "\n",
	})
	registry.Publish(t, npmregistry.Package{Dir: filepath.Join(m.Home, dir)})
}

func versionAt(m *machine.Machine, launcher string) string {
	out, _ := m.Command(filepath.Join(m.Home, launcher), "--version").Output()
	return strings.TrimSpace(string(out))
}

// interruptInstall signals Paddock once the installer has made the file "started".
func interruptInstall(t *testing.T, m *machine.Machine, signal os.Signal) {
	started := filepath.Join(m.Home, "started")
	install := m.Command(machine.Paddock, "install", "codex", "--yes")
	require.NoError(t, install.Start())
	eventually(t, "the installer", func() bool { return os.Remove(started) == nil })
	require.NoError(t, install.Process.Signal(signal))
	require.Error(t, install.Wait())
}

func TestAnInstallByNPMNeverBreaksTheOldVersion(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	registry := m.StartNPM(t)
	const launcher = ".npm-global/bin/codex"
	publishCodex(t, m, registry, "0.177.1", "echo 0.177.1", "true")

	asked := m.Try(t, "install", "codex")
	require.Equal(t, 2, asked.Status)
	require.Contains(t, asked.Stdout, "npm install -g @openai/codex@latest")
	require.Contains(t, asked.Stderr, "--yes")
	require.NoDirExists(t, filepath.Join(m.Home, ".npm-global"))
	require.Contains(t, m.Run(t, "install", "codex", "--yes"), "Paddock now uses Codex 0.177.1.")

	publishCodex(t, m, registry, "0.177.2", "echo 0.177.2", `touch "$HOME/started"; sleep 600`)
	interruptInstall(t, m, syscall.SIGKILL)
	require.Equal(t, "0.177.1", versionAt(m, launcher))

	publishCodex(t, m, registry, "0.177.3", "echo no binary >&2; exit 1", "true")
	failed := m.Try(t, "install", "codex", "--yes")
	require.Equal(t, 1, failed.Status)
	require.Contains(t, failed.Stderr, "does not start (status 1: no binary). Version 0.177.1 is as it was")
	require.Equal(t, "0.177.1", versionAt(m, launcher))

	publishCodex(t, m, registry, "0.177.4", "echo 0.177.4", "true")
	m.Run(t, "install", "codex", "--yes")
	require.Equal(t, "0.177.4", versionAt(m, launcher))
	left, _ := filepath.Glob(filepath.Join(m.Home, ".npm-global/lib/node_modules/*"))
	require.Equal(t, []string{filepath.Join(m.Home, ".npm-global/lib/node_modules/@openai")}, left)
}

func TestAnInstallNeedsNoRoot(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	publishCodex(t, m, m.StartNPM(t), "0.177.1", "echo 0.177.1", "true")
	m.Files(t, map[string]string{".npm-global/lib": "a file, so that not even root can write below it"})
	out := m.Try(t, "install", "codex", "--yes")
	require.Contains(t, out.Stdout, "Paddock now uses Codex 0.177.1.", out.Stderr)
	require.Equal(t, "0.177.1", versionAt(m, ".local/bin/codex"))
}

func TestTheNextCommandPutsBackWhatAKilledInstallBroke(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	const launcher = ".bun/bin/codex"
	m.Program(t, "../home/.bun/bin/bun", `[ "$1" = --version ] && exec echo 1.3.0; rm -r ~/.bun/install ~/.bun/bin/codex; touch ~/started; sleep 600`)
	target := m.Program(t, "../home/.bun/install/global/node_modules/@openai/codex/cli", "echo 0.177.1")
	require.NoError(t, os.Symlink(target, filepath.Join(m.Home, launcher)))

	interruptInstall(t, m, os.Interrupt)
	require.Equal(t, "0.177.1", versionAt(m, launcher))

	interruptInstall(t, m, syscall.SIGKILL)
	require.Empty(t, versionAt(m, launcher))
	m.Run(t, "history", "list")
	require.Equal(t, "0.177.1", versionAt(m, launcher))
}
