package locate

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/proc"
)

var profiles = []string{
	".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".config/fish/config.fish",
}

// askingShell lets several searches share one answer.
var askingShell sync.Mutex

// loginPath returns the folders on a new terminal's PATH.
func loginPath(ctx context.Context, env []string) (dirs []string) {
	askingShell.Lock()
	defer askingShell.Unlock()
	entry := cache.For(env, "login path", proc.Getenv(env, "SHELL"), proc.Getenv(env, "PATH"))
	if entry.Get(time.Minute, &dirs) {
		return dirs
	}
	login := LoginEnviron(ctx, env)
	var sources []string
	for _, name := range profiles {
		sources = append(sources, filepath.Join(proc.Home(env), name))
	}
	dirs = pathDirs(login)
	if proc.Getenv(env, "SHELL") != "" && ctx.Err() == nil {
		entry.Put(dirs, sources...)
	}
	return dirs
}
