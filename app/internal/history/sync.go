package history

import (
	"context"
	"os"
	"slices"

	"github.com/paddock-app/paddock/runtimes/transcript"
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

// Index makes searches fast in what [History.SyncMachine] has taken in.
func (h History) Index(ctx context.Context, progress func(store.Progress)) (Update, error) {
	return Update{}, h.store.Index(ctx, progress)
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
	agents, err := h.allAgents(ctx)
	if err != nil {
		return store.Sources{}, err
	}
	isExcluded := func(agent transcript.Agent) bool {
		return slices.Contains(choice.Runtimes, agent.ID) || h.only != nil && !slices.Contains(h.only, agent.ID)
	}
	sources := store.Sources{
		Agents:   slices.DeleteFunc(agents, isExcluded),
		Homes:    transcript.Homes{Environ: os.Environ(), Others: choice.Homes, ConfigFolders: choice.ConfigFolders},
		Excluded: choice.Folders,

		NewestFirst: h.isWatched,
	}
	if sources.Accounts, err = h.accountPlaces(ctx); err != nil {
		return sources, err
	}
	projects, err := h.projects.List(ctx)
	for _, project := range projects {
		sources.Projects = append(sources.Projects, project.Dir)
	}
	return sources, err
}

// patterns returns the files to watch, by agent. A sync reports the errors that it meets.
func (h History) patterns(ctx context.Context) map[string][]transcript.Pattern {
	sources, _ := h.sources(ctx)
	places, _ := h.store.Places(ctx, sources)
	byAgent := map[string][]transcript.Pattern{}
	for _, agent := range sources.Agents {
		byAgent[agent.ID] = agent.PatternsIn(places)
	}
	return byAgent
}

// irreplaceable counts those of the sessions that no import could bring back whole.
func (h History) irreplaceable(ctx context.Context, sessions []store.Session) (int, error) {
	sources, err := h.sources(ctx)
	if err != nil {
		return 0, err
	}
	if sources.Agents, err = h.allAgents(ctx); err != nil { // An excluded agent may have its files still.
		return 0, err
	}
	return h.store.Irreplaceable(ctx, sources, sessions)
}
