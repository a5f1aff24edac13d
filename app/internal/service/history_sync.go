package service

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/runtimes"
)

// Import takes in what is new in the agents' transcripts, and returns how many had
// changed. After it, lists and usage are complete. Progress may be nil.
func (h History) Import(ctx context.Context, progress func(store.Progress)) (int, error) {
	sources, err := h.sources(ctx)
	if err != nil {
		return 0, err
	}
	return h.store.Import(ctx, sources, progress)
}

// Sync is Import, after which searches are fast too.
func (h History) Sync(ctx context.Context, progress func(store.Progress)) (int, error) {
	changed, err := h.Import(ctx, progress)
	if err != nil {
		return changed, err
	}
	return changed, h.store.Index(ctx, progress)
}

func (h History) sources(ctx context.Context) (store.Sources, error) {
	choice, err := h.choice(ctx)
	if err != nil {
		return store.Sources{}, err
	}
	sources := store.Sources{
		Runtimes: slices.DeleteFunc(h.registry.Runtimes(), func(r runtimes.Runtime) bool { return slices.Contains(choice.Runtimes, r.Describe().ID) }),
		Environ:  os.Environ(), Homes: choice.Homes, Excluded: choice.Folders, Secrets: func() []string { return h.storedSecrets(ctx) },
	}
	projects, err := h.projects.shelf().list(ctx)
	for _, project := range projects {
		sources.Projects = append(sources.Projects, project.Dir)
	}
	return sources, err
}

// storedSecrets returns those that can be had soon: a locked keyring must not stop an import.
func (h History) storedSecrets(ctx context.Context) (values []string) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	keys, _ := h.vault.Keys(ctx)
	for _, key := range keys {
		value, _ := h.vault.Secret(ctx, key.Name)
		values = append(values, value, os.Getenv(key.Name))
	}
	return values
}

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
}

// Follow calls notify with each new state. Notify must not block.
func (h History) Follow(notify func(SyncState)) *Follower {
	f := &Follower{history: h, notify: notify, stop: func() {}}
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
	f.stop = func() { cancel(); watching.Wait() }
	watching.Go(func() {
		select {
		case <-time.After(after):
		case <-ctx.Done():
			return
		}
		sources := func() store.Sources {
			sources, _ := f.history.sources(ctx) // The sync reports the same error.
			return sources
		}
		if err := f.history.store.Watch(ctx, sources, func() { f.sync(ctx) }); err != nil {
			f.sync(ctx)
			f.change(func(s *SyncState) { s.Problem = "Changes can't be followed: " + err.Error() })
		}
	})
}

func (f *Follower) sync(ctx context.Context) {
	_, err := f.history.Sync(ctx, func(progress store.Progress) {
		f.change(func(s *SyncState) { s.Version, s.Progress = s.Version+1, &progress })
	})
	f.change(func(s *SyncState) {
		s.Version, s.Progress, s.Problem = s.Version+1, nil, "" // Another Paddock may have imported the change.
		if err != nil && ctx.Err() == nil {
			s.Problem = Advise(err).Error()
		}
	})
}

func (f *Follower) change(edit func(*SyncState)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.state
	if edit(&f.state); f.state != before {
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
