// Package desktop is the window: the calls that the frontend can make, and the
// Wails shell around them. Only the shell is behind build tags, so the calls and
// their TypeScript types are tested without GTK.
package desktop

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/filesearch"
	"github.com/paddock-app/paddock/store"
)

// API is what the frontend can call. Each exported method takes a context and one
// JSON value, and returns a result and an error.
type API struct {
	program runs.Program
	system  system
	notify  func(runs.Update)
	synced  func(history.SyncState)
	// machinesChanged gets the whole list.
	machinesChanged func([]machines.Info)
	// isFar is set where this serves the window of another machine, and has no system.
	isFar bool

	// Start sets these, and the frontend makes no other call until it has.
	starting sync.Mutex
	services *service.Services
	chats    *runs.Chats
	reader   *history.Reader
	follower *history.Follower
	remotes  remotes

	// files keeps the listings of the folders whose files were last completed.
	files filesearch.Finder
	// trial ends the latest TryTransform.
	trial atomic.Pointer[context.CancelFunc]
	// committing ends the latest Commit.
	committing atomic.Pointer[context.CancelCauseFunc]
	// documents has that of each [OpenedAPI].
	documents documents
	// newChatOn is the machine of the latest new chat, which Stop can't find by a session.
	newChatOn atomic.Pointer[string]
	// lastSentTo is the session of the latest message, until the page remembers another route.
	lastSentTo atomic.Pointer[string]
	// tasks are the installs and sign-ins that are under way.
	tasks tasks
	// edited is set while a form has edits that are not saved.
	edited atomic.Bool
}

// system is what only the shell can do.
type system interface {
	chooseFolder(start string) (string, error)
	// chooseFile asks for a file to read or, given a name, to write.
	chooseFile(name string) (string, error)
	openLink(url string)
	copy(text string) error
	showWaiting(count int)
}

// None stands for no parameters, or no result.
type None struct{}

// memoryPrefix sets the frontend's values apart in the store.
const memoryPrefix = "window."

// Startup is all that the frontend needs for its first screen.
type Startup struct {
	Version string `json:"version"`
	Home    string `json:"home"`
	// Dir is the folder in which the user started Paddock, if they chose one.
	Dir      string              `json:"dir"`
	Runtimes []saved.RuntimeInfo `json:"runtimes"`
	// Sources are the agents whose history is read, of which some can't be run.
	Sources   []history.Agent            `json:"sources"`
	Memory    map[string]json.RawMessage `json:"memory"`
	Templates []saved.Definition         `json:"templates"`
	Chats     []runs.Update              `json:"chats"`
	Machines  []machines.Info            `json:"machines"`
}

// Start is the frontend's first call, and the only one while it fails.
func (a *API) Start(ctx context.Context, _ None) (Startup, error) {
	if err := a.open(ctx); err != nil {
		return Startup{}, problem.AdviseOpening(err)
	}
	others, err := a.followMachines(ctx)
	if err != nil {
		return Startup{}, err
	}
	home, _ := os.UserHomeDir()
	memory, err := a.services.Memory.Recall(ctx, memoryPrefix)
	return Startup{
		Version:   a.program.Version,
		Home:      home,
		Dir:       workspace.StartFolder(),
		Runtimes:  a.services.Catalog.List(ctx, a.services.RuntimesInUse(ctx)...),
		Sources:   a.services.History.Agents(),
		Memory:    memory,
		Templates: a.services.Catalog.Templates(),
		Chats:     a.states(),
		Machines:  others,
	}, err
}

func (a *API) open(ctx context.Context) error {
	a.starting.Lock()
	defer a.starting.Unlock()
	if a.services == nil || a.services.StoreErr != nil {
		a.services = service.Open(ctx, a.program)
		a.chats = runs.NewChats(a.services.Launcher, a.notify)
		if a.services.StoreErr == nil {
			a.chats.Follow()
			a.reader = a.services.History.NewReader()
			a.follower = a.services.History.Follow(a.synced)
			a.services.Machines.OnChange(func(machines.Info) { _ = a.pushMachines(ctx) }) // Only quitting fails it.
		}
	}
	return a.services.StoreErr
}

// close leaves the runs going, unless stopRuns is set.
func (a *API) close(stopRuns bool) {
	a.starting.Lock()
	defer a.starting.Unlock()
	a.remotes.close(stopRuns)
	if a.follower != nil {
		a.follower.Close()
	}
	if a.services == nil {
		return
	}
	if stopRuns {
		a.chats.Close()
	} else {
		a.chats.Leave()
	}
	a.services.Close()
}

// Remember keeps a value for the next Start, or forgets it if it is null.
func (a *API) Remember(ctx context.Context, p struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
}) (None, error) {
	if p.Name == routeName {
		defer a.lastSentTo.Store(nil)
	}
	return None{}, a.services.Memory.Keep(ctx, memoryPrefix+p.Name, p.Value)
}

// Sessions lists the latest sessions.
func (a *API) Sessions(ctx context.Context, limit int) ([]history.Session, error) {
	return a.services.History.List(ctx, store.Filter{Limit: limit})
}
