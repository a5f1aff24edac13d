package locate

import (
	"context"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
)

// Peek returns the install that Choose is likely to pick, and starts nothing: neither the
// program nor a login shell. Its Version is set only if an earlier probe is remembered.
func Peek(q Query, env []string) (_ Install, found bool) {
	path, err := overridden(env, q.Overrides)
	if err != nil {
		return Install{}, false
	}
	var installs []Install
	if path != "" {
		installs = []Install{q.install(path, env)}
	} else {
		onPath := pathDirs(env)
		installs = q.scan(slices.Concat(onPath, knownPlaces(env, q.Places...)), len(onPath), env)
	}
	installs = slices.DeleteFunc(installs, func(i Install) bool { return i.Broken })
	if len(installs) == 0 {
		return Install{}, false
	}
	for i := range installs {
		cache.For(env, "version", installs[i].Program).Get(24*time.Hour, &installs[i].Version)
	}
	return installs[max(0, newest(installs))], true
}

// Version returns what a program says that its version is, or "". The answer is remembered.
func Version(ctx context.Context, program Program, env []string) string {
	install := Install{Program: program, Path: program.Path, target: program.Target()}
	install.probe(ctx, env, false)
	return install.Version
}
