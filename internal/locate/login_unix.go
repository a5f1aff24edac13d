//go:build !windows

package locate

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
)

// loginTimeout bounds a profile that hangs.
var loginTimeout = 5 * time.Second

// LoginEnviron returns the environment of a new terminal, or nil if the user's
// shell does not tell it in time.
func LoginEnviron(ctx context.Context, env []string) []string {
	shell := proc.Getenv(env, "SHELL")
	if !filepath.IsAbs(shell) {
		return nil
	}
	// What a profile leaves running, such as an ssh-agent, is the user's.
	ctx, cancel := context.WithTimeout((&proc.Scope{Keep: true}).Context(ctx), loginTimeout)
	defer cancel()
	// The fence tells the answer from whatever a profile prints. The shell is
	// interactive, since that is where version managers set themselves up.
	fence := rand.Text()
	command := "printf " + fence + "; /usr/bin/env -0; printf " + fence
	spec := proc.Spec{Path: shell, Args: []string{"-i", "-l", "-c", command}, Dir: proc.Home(env), Env: env}
	if strings.HasSuffix(shell, "csh") { // It takes -l only alone.
		spec.Path = "/bin/sh"
		spec.Args = []string{"-c", `echo "$1" | "$0" -l`, shell, command}
	}
	out, _ := proc.Capture(ctx, spec)
	parts := strings.Split(out.Stdout, fence)
	if len(parts) < 3 {
		return nil
	}
	return slices.DeleteFunc(strings.Split(parts[len(parts)-2], "\x00"), func(entry string) bool {
		return !strings.Contains(entry, "=") || proc.IsTransient(entry)
	})
}
