package locate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGitsBashIsFoundAndWSLsNever(t *testing.T) {
	root := filepath.Join(t.TempDir(), "Jürgen 张")
	var path string
	for _, program := range []string{`Windows\System32\bash.exe`, `Local\Microsoft\WindowsApps\bash.exe`, `msys64\usr\bin\bash.exe`, `Portable Git\cmd\git.exe`} {
		path += filepath.Dir(write(t, root, program, "MZ")) + `\;`
	}
	env := []string{"Path=" + path, "ProgramFiles=" + filepath.Join(root, "Program Files")}
	installed := gitBins(nil) // This machine's own Git, from the registry.

	for _, want := range []string{write(t, root, `Portable Git\bin\bash.exe`, "MZ"), write(t, root, `Program Files\Git\bin\bash.exe`, "MZ")} {
		found, err := Bash(env)
		require.NoError(t, err)
		require.Equal(t, want, found.Path)
		require.NoError(t, os.Remove(want))
	}
	if lookIn(installed, "bash.exe") != "" {
		return
	}
	found, err := Bash(env)
	require.NoError(t, err)
	require.Equal(t, filepath.Join(root, `msys64\usr\bin\bash.exe`), found.Path)
	require.NoError(t, os.Remove(found.Path))
	_, err = Bash(env)
	require.ErrorIs(t, err, ErrNotFound)
}
