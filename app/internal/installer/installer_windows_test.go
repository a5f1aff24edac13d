package installer

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows/registry"
)

const dir = `C:\Users\Jürgen 张\Paddock`

func TestPathIsAsBeforeAfterAnUninstall(t *testing.T) {
	name := `Software\paddock-test-` + rand.Text()
	key, _, err := registry.CreateKey(registry.CURRENT_USER, name, registry.ALL_ACCESS)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, registry.DeleteKey(registry.CURRENT_USER, name)) })
	holds := func(want string, wantKind uint32) {
		t.Helper()
		got, kind, _ := key.GetStringValue("Path")
		require.Equal(t, want, got)
		require.Equal(t, wantKind, kind)
	}

	require.NoError(t, editPath(name, dir, with))
	holds(dir, registry.EXPAND_SZ)
	require.NoError(t, editPath(name, dir, without))
	holds("", registry.NONE)

	for kind, set := range map[uint32]func(string, string) error{registry.SZ: key.SetStringValue, registry.EXPAND_SZ: key.SetExpandStringValue} {
		for _, path := range []string{`%USERPROFILE%\bin;`, `;;"C:\a;b"`, dir + `2;` + dir + `\bin`, strings.Repeat(`C:\long;`, 2000)} {
			require.NoError(t, set("Path", path))
			require.NoError(t, editPath(name, dir, with))
			require.ErrorIs(t, editPath(name, dir, with), errUnchanged)
			holds(path+";"+dir, kind)
			require.NoError(t, editPath(name, dir, without))
			holds(path, kind)
		}
	}
}

func TestAnEntryIsKnownHoweverItIsWritten(t *testing.T) {
	t.Setenv("USERPROFILE", `C:\Users\Jürgen 张`)
	for _, entry := range []string{strings.ToUpper(dir), dir + `\`, `"` + dir + `"`, `%USERPROFILE%\Paddock`} {
		require.Equal(t, "a;"+entry, with("a;"+entry, dir))
	}
}
