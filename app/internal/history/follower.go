package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
)

// A SyncState is what a Follower is doing.
type SyncState struct {
	// Version rises whenever the history may have changed.
	Version int `json:"version"`
	// Progress is set during long work.
	Progress *store.Progress `json:"progress,omitempty"`
	Problem  string          `json:"problem,omitempty"`
}

// A Follower keeps the history up to date for a face that stays open.
type Follower struct {
	history History
	notify  func(SyncState)

	running sync.Mutex // Guards stop.
	stop    func()
	mu      sync.Mutex
	state   SyncState
	// problems has that of each machine's last sync. This machine's name is empty.
	problems map[string]string

	machines machineFollowers
}

// Follow calls notify with each new state. Notify must not block.
func (h History) Follow(notify func(SyncState)) *Follower {
	h.isWatched = true
	f := &Follower{history: h, notify: notify, stop: func() {}, problems: map[string]string{}}
	f.machines.byName = map[string]*machineFollower{}
	f.machines.wanted = make(chan struct{}, 1)
	f.start(time.Second) // The face's first screen needs the processor more.
	return f
}

// Restart syncs at once, and watches the sources as they are now chosen.
func (f *Follower) Restart() { f.start(0) }

func (f *Follower) start(after time.Duration) {
	f.running.Lock()
	defer f.running.Unlock()
	f.stop()
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	f.stop = func() {
		cancel()
		watching.Wait()
	}
	watching.Go(func() {
		select {
		case <-time.After(after):
		case <-ctx.Done():
			return
		}
		if f.history.machines != nil {
			watching.Go(func() { f.followMachines(ctx) })
		}
		if err := f.watch(ctx); err != nil {
			f.sync(ctx, f.history)
			f.change(func(*SyncState) { f.problems[""] = "Changes can't be followed: " + err.Error() })
		}
	})
}

// watch looks only at the agents whose files have changed.
func (f *Follower) watch(ctx context.Context) error {
	var byAgent map[string][]transcript.Pattern
	patterns := func() (all []transcript.Pattern) {
		byAgent = f.history.patterns(ctx)
		for _, id := range slices.Sorted(maps.Keys(byAgent)) {
			all = append(all, byAgent[id]...)
		}
		return all
	}
	return transcript.Watch(ctx, patterns, func(touched []transcript.Pattern) {
		isTouched := func(pattern transcript.Pattern) bool { return slices.Contains(touched, pattern) }
		h := f.history
		if touched != nil {
			h.only = slices.DeleteFunc(slices.Collect(maps.Keys(byAgent)), func(id string) bool {
				return !slices.ContainsFunc(byAgent[id], isTouched)
			})
		}
		f.sync(ctx, h)
	})
}

func (f *Follower) sync(ctx context.Context, h History) {
	update, err := h.Sync(ctx, f.noteProgress)
	f.change(func(s *SyncState) {
		s.Version++ // Another Paddock may have imported the change.
		s.Progress = nil
		f.problems[""] = update.Warning
		if err != nil && ctx.Err() == nil {
			f.problems[""] = problem.Advise(err).Error()
		}
	})
}

func (f *Follower) noteProgress(progress store.Progress) {
	f.change(func(s *SyncState) {
		s.Version++
		s.Progress = &progress
	})
}

func (f *Follower) change(edit func(*SyncState)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.state
	edit(&f.state)
	f.state.Problem = ""
	for _, machine := range slices.Sorted(maps.Keys(f.problems)) {
		f.state.Problem = cmp.Or(f.state.Problem, f.problems[machine])
	}
	if f.state != before {
		f.notify(f.state)
	}
}

// State returns the latest state.
func (f *Follower) State() SyncState {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

// Close returns when the Follower has stopped.
func (f *Follower) Close() {
	f.running.Lock()
	defer f.running.Unlock()
	f.stop()
}
