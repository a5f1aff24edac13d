// Package sandbox runs untrusted code in WebAssembly: JavaScript, JSONPath, Jinja
// templates and WASI programs. The code can reach no file, variable or network,
// each call starts clean, and none outlasts its [Limits].
//
// Calls run in worker processes, which are killed when they pass a limit and end
// with their parent. A worker is the paddock command, as "make" builds it.
package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// Options configures a [Sandbox].
type Options struct {
	// Worker is the path of a paddock command. By default it is the one beside
	// this program, else the one on PATH.
	Worker string
	// CacheDir keeps compiled code. By default it is under [os.UserCacheDir].
	CacheDir string
}

// A Sandbox is a pool of workers. It starts them on demand, and they exit within a
// minute of their last work. It is safe for concurrent use.
type Sandbox struct{ pool *pool }

// New returns a sandbox. It starts nothing.
func New(opts Options) *Sandbox {
	if dir, err := os.UserCacheDir(); err == nil && opts.CacheDir == "" {
		opts.CacheDir = filepath.Join(dir, "paddock", "sandbox")
	}
	return &Sandbox{newPool(opts)}
}

// Close ends the workers: the idle ones now, and the others after their call.
func (s *Sandbox) Close() { s.pool.close() }

// Limits bounds one call. A zero field has its default.
type Limits struct {
	// Time is 5 s by default. Waiting for a worker and compiling don't count.
	Time time.Duration
	// Memory is the guest's, in bytes: 256 MiB by default, and at most 2 GiB.
	Memory int64
	// Output is the result and the logs together, in bytes: 32 MiB by default, and
	// at most 1 GiB.
	Output int64
}

func (l Limits) orDefaults() Limits {
	return Limits{
		Time:   cmp.Or(max(l.Time, 0), 5*time.Second),
		Memory: min(cmp.Or(max(l.Memory, 0), 256<<20), 2<<30),
		Output: min(cmp.Or(max(l.Output, 0), 32<<20), 1<<30),
	}
}

// A Result is what a call left. All but Value is filled in also when it fails.
type Result struct {
	Value json.RawMessage
	// Logs is what console.log or a program's stderr wrote: of more than 64 KiB,
	// the start and the end.
	Logs string
	Time time.Duration
	// Memory is the most that the guest had, in bytes, or 0 if it had to be killed.
	Memory int64
}

type compileKey struct{}

// OnCompile returns a context whose calls tell notify when they have to compile a
// guest first. That takes seconds, once for each guest and machine.
func OnCompile(ctx context.Context, notify func()) context.Context {
	return context.WithValue(ctx, compileKey{}, notify)
}
