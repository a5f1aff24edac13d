// Package datadir says where Paddock keeps a user's data.
package datadir

import (
	"path/filepath"
	"runtime"

	"github.com/paddock-app/paddock/internal/proc"
)

// Join returns a path inside the data folder of the user that env describes, or ""
// if that user has no home.
func Join(env []string, names ...string) string {
	dir := folder(env)
	if dir == "" {
		return ""
	}
	path, _ := filepath.Abs(filepath.Join(append([]string{dir}, names...)...))
	return path
}

func folder(env []string) string {
	own, local, xdg, home := proc.Getenv(env, "PADDOCK_HOME"), proc.Getenv(env, "LOCALAPPDATA"), proc.Getenv(env, "XDG_DATA_HOME"), proc.Home(env)
	switch {
	case own != "":
		return own
	case runtime.GOOS == "windows" && local != "":
		return filepath.Join(local, "Paddock")
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "paddock")
	case home != "":
		return filepath.Join(home, ".local", "share", "paddock")
	default:
		return ""
	}
}
