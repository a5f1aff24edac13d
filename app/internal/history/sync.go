package history

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// An Update is the outcome of an import.
type Update struct {
	// Changed counts the transcripts that had changed.
	Changed int `json:"changed"`
	// Warning says what the import could not do, although it has not failed.
	Warning string `json:"warning,omitempty"`
}

// Import takes in what is new in the agents' transcripts. After it, lists and usage
// are complete. Where the store is read-only it only warns. Progress may be nil.
func (h History) Import(ctx context.Context, progress func(store.Progress)) (update Update, _ error) {
	if h.store.ReadOnly() {
		return Update{Warning: "The data folder is read-only here, so this shows only what is stored already."}, nil
	}
	sources, err := h.sources(ctx)
	if err != nil {
		return update, err
	}
	if err := h.vault.CatchUp(ctx); err != nil {
		update.Warning = err.Error()
	}
	update.Changed, err = h.store.Import(ctx, sources, progress)
	return update, err
}

// Sync is Import, after which searches are fast too.
func (h History) Sync(ctx context.Context, progress func(store.Progress)) (Update, error) {
	update, err := h.Import(ctx, progress)
	if err != nil || h.store.ReadOnly() {
		return update, err
	}
	return update, h.store.Index(ctx, progress)
}

// SyncFully is Sync for a user who has asked for it. It waits for the keyring if it
// must, and fails if it can't write or can't finish taking a key out of the history.
func (h History) SyncFully(ctx context.Context, progress func(store.Progress)) (Update, error) {
	if h.store.ReadOnly() {
		return Update{}, store.ErrReadOnly
	}
	unread := h.vault.ReadAll(ctx)
	update, err := h.Sync(ctx, progress)
	if unread != nil {
		update.Warning = unread.Error()
	}
	if err != nil {
		return update, err
	}
	return update, h.store.Scrub(ctx)
}

func (h History) sources(ctx context.Context) (store.Sources, error) {
	choice, err := h.choice(ctx)
	if err != nil {
		return store.Sources{}, err
	}
	sources := store.Sources{
		Runtimes: slices.DeleteFunc(h.registry.Runtimes(), func(r runtimes.Runtime) bool { return slices.Contains(choice.Runtimes, r.Describe().ID) }),
		Environ:  os.Environ(), Homes: choice.Homes, ConfigFolders: choice.ConfigFolders, Excluded: choice.Folders,
	}
	projects, err := h.projects.List(ctx)
	for _, project := range projects {
		sources.Projects = append(sources.Projects, project.Dir)
	}
	return sources, err
}

// irreplaceable counts those of the sessions that no import could bring back whole.
func (h History) irreplaceable(ctx context.Context, sessions []store.Session) (int, error) {
	sources, err := h.sources(ctx)
	if err != nil {
		return 0, err
	}
	sources.Runtimes = h.registry.Runtimes() // An excluded agent may have its files still.
	return h.store.Irreplaceable(ctx, sources, sessions)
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
	update, err := f.history.Sync(ctx, func(progress store.Progress) {
		f.change(func(s *SyncState) { s.Version, s.Progress = s.Version+1, &progress })
	})
	f.change(func(s *SyncState) {
		s.Version, s.Progress, s.Problem = s.Version+1, nil, update.Warning // Another Paddock may have imported the change.
		if err != nil && ctx.Err() == nil {
			s.Problem = problem.Advise(err).Error()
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
