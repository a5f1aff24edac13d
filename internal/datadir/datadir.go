// Package datadir says where Paddock keeps a user's data.
package datadir

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/paddock-app/paddock/internal/private"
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

// Create makes the data folder, for its owner alone, and returns it. One that is
// in use for other things keeps its mode.
func Create(env []string) (string, error) {
	dir := Join(env)
	if dir == "" {
		return "", errors.New("there is no home folder: set PADDOCK_HOME to a folder for Paddock's data")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return dir, err
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		private.Restrict(dir)
	}
	return dir, nil
}

func folder(env []string) string {
	own := proc.Getenv(env, "PADDOCK_HOME")
	local := proc.Getenv(env, "LOCALAPPDATA")
	xdg := proc.Getenv(env, "XDG_DATA_HOME")
	home := proc.Home(env)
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

// Worktrees names the folder, in the data folder, that holds the worktrees.
const Worktrees = "worktrees"
