package qwen

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func newSetup(t *testing.T) runtimes.Setup {
	home := t.TempDir()
	system := systemVariable + "=" + filepath.Join(home, "system.json")
	return runtimes.Setup{Dir: filepath.Join(home, "project"), Environ: []string{"HOME=" + home, "USERPROFILE=" + home, system}}
}

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestAnUntrustedFolderKeepsItsDenialsAndTheSystemsSettings(t *testing.T) {
	setup := newSetup(t)
	write(t, systemFile(setup), `{"permissions":{"deny":["WebFetch"]}}`)
	write(t, projectFile(setup), "\ufeff"+`{"permissions":{"allow":["Bash"],"deny":["Bash(rm *)"]}} // Ours`)
	env := runtimes.Env{}
	require.NoError(t, applyTrust(runtimes.Request{Setup: setup}, env, t.TempDir()))
	require.JSONEq(t, `{"security":{"folderTrust":{"enabled":true}},"permissions":{"deny":["WebFetch","Bash(rm *)"]}}`,
		agentcli.ReadText(*env[systemVariable], 1<<20))
	require.Equal(t, map[string]string{setup.Dir: "DO_NOT_TRUST"}, readJSON[map[string]string](*env[trustVariable]))
}

func TestSettingsArePutBackUnlessSomeoneElseHasChangedThem(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a symbolic link")
	}
	setup := newSetup(t)
	dotfile := filepath.Join(t.TempDir(), "settings.json")
	write(t, dotfile, `{"a":1}`)
	write(t, projectFile(setup), `{"b":1}`)
	require.NoError(t, os.MkdirAll(configDir(setup), 0o700))
	require.NoError(t, os.Symlink(dotfile, userFile(setup)))
	restore := preserve(setup)

	require.NoError(t, os.Remove(userFile(setup))) // Qwen Code renames a new file into its place.
	write(t, userFile(setup), `{"a":1,"$version":4}`)
	write(t, projectFile(setup), `{"b":1,"$version":4}`)
	restore()
	link, err := os.Readlink(userFile(setup))
	require.NoError(t, err)
	require.Equal(t, dotfile, link)
	require.Equal(t, `{"b":1}`, agentcli.ReadText(projectFile(setup), 100))

	write(t, projectFile(setup), `{"b":2,"$version":4}`)
	restore()
	require.Equal(t, `{"b":2,"$version":4}`, agentcli.ReadText(projectFile(setup), 100))
}
