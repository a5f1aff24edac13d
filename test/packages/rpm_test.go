//go:build linux

package packages

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheRPMNamesItsLibrariesAndInstalls(t *testing.T) {
	m := newcomer(t)
	root := t.TempDir()
	rpm := func(args ...string) string {
		return output(t, m.Command("rpm", append([]string{"--root", root}, args...)...))
	}
	rpm("--install", "--nodeps", dist(t, ".rpm"))
	rpm("--verify", "--nodeps", "--nouser", "--nogroup", "paddock")
	requireTransforms(t, m.Command(filepath.Join(root, "usr/bin/paddock"), "transform", "shout.js"))

	window, err := elf.Open(filepath.Join(root, "usr/bin/paddock-desktop"))
	require.NoError(t, err)
	libraries, _ := window.ImportedLibraries()
	require.NoError(t, window.Close())
	require.Contains(t, libraries, "libwebkit2gtk-4.1.so.0")
	required := rpm("--query", "--requires", "paddock")
	for _, library := range libraries {
		require.Contains(t, required, library+"()(64bit)")
	}

	rpm("--erase", "paddock")
	require.Empty(t, output(t, exec.Command("find", filepath.Join(root, "usr"), "-name", "*paddock*")))
}
