package locate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/semver"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
)

// newest returns the earliest install with the highest version, or -1.
func newest(installs []Install) int {
	best := -1
	for i, install := range installs {
		if install.Version != "" && (best < 0 || Newer(install.Version, installs[best].Version)) {
			best = i
		}
	}
	return best
}

// Newer reports whether version a comes after b.
func Newer(a, b string) bool { return semver.Compare("v"+a, "v"+b) > 0 }

func probeAll(ctx context.Context, installs []Install, env []string, fresh bool) {
	var all sync.WaitGroup
	for i := range installs {
		if install := &installs[i]; !install.Broken {
			all.Go(func() { install.probe(ctx, env, fresh) })
		}
	}
	all.Wait()
}

const versionTimeout = 15 * time.Second

var versionNumber = lazyregexp.New(`\d+\.\d+\.\d+(-[\w.]+)?`)

func (i *Install) probe(ctx context.Context, env []string, fresh bool) {
	entry, maxAge := cache.For(env, "version", i.Program), 24*time.Hour
	if isShim(i.Path) {
		maxAge = time.Minute
	}
	if !fresh && entry.Get(maxAge, &i.Version) && i.Version != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	out, err := proc.Capture(ctx, i.Program.Spec(filepath.Dir(i.Path), env, "--version"))
	said, _, _ := strings.Cut(out.Stderr, "\n")
	switch version := versionNumber().FindString(out.Stdout); {
	case errors.Is(err, context.DeadlineExceeded):
		i.Problem, i.Slow = "it did not answer in time", true
	case err != nil:
		i.Problem, i.Broken = err.Error(), true
	case !out.Exit.Success():
		i.Problem = strings.TrimSuffix(fmt.Sprintf("it exited with status %d: %s", out.Exit.Code, said), ": ")
		i.Broken = out.Exit.Code == 126 || out.Exit.Code == 127 // A shell's "can't run" and "not found".
	case version == "":
		i.Problem = "it printed no version"
	default:
		i.Version = version
	}
	if ctx.Err() == nil {
		entry.Put(i.Version, i.Files()...)
	}
}
