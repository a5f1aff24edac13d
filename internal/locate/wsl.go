package locate

import (
	"context"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
)

// InWSL returns the path of a command inside the default WSL distribution, or "".
func InWSL(ctx context.Context, name string, env []string) string {
	wsl := lookPath("wsl.exe", env)
	if wsl == "" || proc.Getenv(env, "WSL_DISTRO_NAME") != "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	args := []string{"--exec", "bash", "-ilc", "command -v " + name}
	out, _ := proc.Capture(ctx, proc.Spec{Path: wsl, Args: args, Env: env})
	path := out.Stdout[strings.LastIndexByte(out.Stdout, '\n')+1:]
	if !out.Exit.Success() || !strings.HasPrefix(path, "/") || windowsDrive().MatchString(path) {
		return ""
	}
	return path
}
