package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// A pool lends each worker to one call at a time.
type pool struct {
	opts Options
	// slots bounds the workers, and so their memory together.
	slots chan struct{}

	mu sync.Mutex
	// stay is how long an idle worker is kept. It is short at first, since the
	// doctor's check is the only call that most programs make.
	stay   time.Duration
	idle   []*worker
	closed bool
}

func newPool(opts Options) *pool {
	return &pool{opts: opts, slots: make(chan struct{}, min(max(runtime.NumCPU(), 4), 8)), stay: 2 * time.Second}
}

func (p *pool) call(ctx context.Context, r request) (Result, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
	if w := p.take(); w != nil {
		// One that was killed while idle has run nothing, so a new one may.
		if result, err := p.lend(ctx, w, r); !errors.Is(err, errNotStarted) {
			return result, err
		}
	}
	w, err := p.start()
	if err != nil {
		return Result{}, err
	}
	return p.lend(ctx, w, r)
}

func (p *pool) lend(ctx context.Context, w *worker, r request) (Result, error) {
	result, err := w.call(ctx, r)
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.killed || p.closed {
		w.kill()
	} else {
		p.idle = append(p.idle, w)
		w.idle = time.AfterFunc(p.stay, func() { p.retire(w) })
	}
	return result, err
}

// take returns the worker that was used last, so that the others can retire.
func (p *pool) take() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	w.idle.Stop()
	return w
}

func (p *pool) retire(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, w); i >= 0 {
		p.idle, p.stay = slices.Delete(p.idle, i, i+1), time.Minute
		w.kill()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	for w := p.take(); w != nil; w = p.take() {
		w.kill()
	}
}

func (p *pool) start() (*worker, error) {
	path := p.opts.Worker
	if path == "" {
		path = locate.Paddock()
		if path == "" {
			return nil, ErrNoWorker
		}
	}
	process, err := proc.StartTied(path, wire.Command, p.opts.CacheDir)
	if err != nil {
		return nil, fmt.Errorf("start the sandbox's worker: %w", err)
	}
	return newWorker(process), nil
}
