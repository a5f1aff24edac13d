//go:build linux

package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
)

// A wine is a fresh Windows, whose user has an awkward name.
type wine struct {
	screen
	// profile is the user's folder, as a Linux path.
	profile string
}

const (
	windowsUser = "Jürgen 张"
	webView2Key = `HKCU\Software\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}`
)

func newWine(t *testing.T) wine {
	m := newcomer(t)
	prefix := filepath.Join(m.Home, "wine")
	// Microsoft's downloader is kept from starting, since it would use the network.
	m.Env = append(m.Env, "WINEPREFIX="+prefix, "USER="+windowsUser, "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,MicrosoftEdgeWebview2Setup.exe=")
	w := wine{newScreen(t, m), filepath.Join(prefix, "drive_c/users", windowsUser)}
	output(t, m.Command(built.Path("wine", "prefix.sh"), prefix))
	// Wine's daemons start here, so that they hold no later command's pipes.
	require.NoError(t, m.Command("wineserver", "--persistent").Run())
	t.Cleanup(func() {
		require.NoError(t, m.Command("wineserver", "--kill").Run())
		require.NoError(t, m.Command("wineserver", "--wait").Run())
	})
	require.Zero(t, w.status("wineboot"))
	w.setValue(webView2Key, "pv", "130.0.0.1")
	return w
}

func (w wine) command(args ...string) *exec.Cmd { return w.m.Command("wine", args...) }

func (w wine) run(args ...string) string {
	w.t.Helper()
	return output(w.t, w.command(args...))
}

func (w wine) status(args ...string) int {
	cmd := w.command(args...)
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

func (w wine) setValue(key, name, value string) {
	w.run("reg", "add", key, "/v", name, "/t", "REG_SZ", "/d", value, "/f")
}

// export returns a registry key as the text of a .reg file, or "" if it is not there.
func (w wine) export(key string) string {
	file := filepath.Join(w.m.Dir, "key.reg")
	require.NoError(w.t, os.RemoveAll(file))
	if w.status("reg", "export", key, "key.reg") != 0 {
		return ""
	}
	return strings.ReplaceAll(run(w.t, "iconv", "-f", "utf-16", "-t", "utf-8", file), `\\`, `\`)
}
