package locate

import (
	"context"
	"runtime"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
)

// windowsDrive is where WSL mounts one: by default, and with the common setting root=/.
var windowsDrive = lazyregexp.New(`^(/mnt)?/[a-z]/`)

// leaksFromWindows reports whether a program that Linux sees is one of Windows', or a
// package manager's script that starts one. WSL puts those on PATH, and runs them.
func leaksFromWindows(path string) bool {
	if runtime.GOOS == "windows" {
		return false
	}
	hasWindowsTwin := func() bool { return head(path+".cmd") != "" || head(path+".exe") != "" }
	return strings.HasPrefix(head(path), "MZ") || windowsDrive().MatchString(path) && hasWindowsTwin()
}

// nameAndPath finds the last two lines, after whatever a login script prints.
var nameAndPath = lazyregexp.New(`([\w.-]+)\n(/.*)$`)

// InWSL returns the default WSL distribution's name if that has a command of its own, or "".
func InWSL(ctx context.Context, name string, env []string) string {
	wsl := lookPath("wsl.exe", env)
	if wsl == "" || proc.Getenv(env, "WSL_DISTRO_NAME") != "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	args := []string{"--exec", "bash", "-ilc", "echo; printenv WSL_DISTRO_NAME && command -v " + name}
	out, _ := proc.Capture(ctx, proc.Spec{Path: wsl, Args: args, Env: env})
	found := nameAndPath().FindStringSubmatch(out.Stdout)
	if !out.Exit.Success() || found == nil || windowsDrive().MatchString(found[2]) {
		return ""
	}
	return found[1]
}
