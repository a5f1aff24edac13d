package desktop

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/runs"
)

// remotes are the other machines whose chats the window follows.
type remotes struct {
	// listing is held while the list is read and sent, so that an older one never comes last.
	listing sync.Mutex

	mu     sync.Mutex
	byName map[string]*remote
	closed bool
}

func (r *remotes) all() []*remote {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.byName))
}

// each works on all machines at once, so that the slow ones cost no more than one of them.
func (r *remotes) each(work func(*remote)) {
	var working sync.WaitGroup
	for _, far := range r.all() {
		working.Go(func() { work(far) })
	}
	working.Wait()
}

func (r *remotes) close(stopRuns bool) {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.each(func(far *remote) { far.end(stopRuns) })
}

// followMachines follows those that were added, and lets go of those that were removed. It
// waits for none.
func (a *API) followMachines(ctx context.Context) ([]machines.Info, error) {
	r := &a.remotes
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, wire.ErrClosed
	}
	saved, err := a.services.Machines.All(ctx)
	if err != nil {
		return nil, err
	}
	infos := []machines.Info{}
	current := map[string]*remote{}
	for _, machine := range saved {
		far := r.byName[machine.Name]
		if far == nil || far.Machine != machine {
			far = a.follow(machine)
		}
		current[machine.Name] = far
		infos = append(infos, machine.Info())
	}
	for name, far := range r.byName {
		if current[name] != far {
			far.drop()
		}
	}
	r.byName = current
	return infos, nil
}

// pushMachines sends the page the list as it is now.
func (a *API) pushMachines(ctx context.Context) error {
	a.remotes.listing.Lock()
	defer a.remotes.listing.Unlock()
	infos, err := a.followMachines(ctx)
	if err == nil {
		a.machinesChanged(infos)
	}
	return err
}

// farFor returns the machine of a session or, with no session, the one that is named. It is
// nil for this computer.
func (a *API) farFor(ctx context.Context, sessionID, name string) (*remote, error) {
	if sessionID != "" {
		var err error
		name, err = a.machineOf(ctx, sessionID)
		if err != nil {
			return nil, err
		}
	}
	if name == "" {
		return nil, nil
	}
	if far := a.remotes.named(name); far != nil {
		return far, nil
	}
	if err := a.pushMachines(ctx); err != nil { // The command may have added it.
		return nil, err
	}
	if far := a.remotes.named(name); far != nil {
		return far, nil
	}
	return nil, unknownMachineError(name)
}

type unknownMachineError string

func (e unknownMachineError) Error() string {
	return "the machine " + string(e) + " is not among your machines: add it under Set up, Machines"
}

func (r *remotes) named(name string) *remote {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byName[name]
}

// machineOf also knows a session whose id another machine has too, before a sync has brought it.
func (a *API) machineOf(ctx context.Context, sessionID string) (string, error) {
	location, err := a.services.History.MachineOf(ctx, sessionID)
	suffix := sessionID[strings.LastIndex(sessionID, "@")+1:]
	if location.Machine == "" && suffix != sessionID && a.remotes.named(suffix) != nil {
		return suffix, err
	}
	return location.Machine, err
}

// chatsOf returns the chats that have a session or, with no session, those of the named machine.
func (a *API) chatsOf(ctx context.Context, sessionID, machine string) (runs.Conversations, error) {
	far, err := a.farFor(ctx, sessionID, machine)
	if err != nil {
		return nil, err
	}
	if far != nil {
		return far.chats, nil
	}
	return a.chats, nil
}

// states returns what is known of the live sessions of every machine.
func (a *API) states() []runs.Update {
	states := a.chats.States()
	for _, far := range a.remotes.all() {
		for _, update := range far.chats.States() {
			states = append(states, far.checked(update))
		}
	}
	return states
}

// busy counts the sessions that quitting could stop, here and on other machines.
func (a *API) busy() (here, elsewhere int) {
	var counting sync.Mutex
	a.remotes.each(func(far *remote) {
		// A machine is asked only if it is known to have a run, so an idle one can't delay quitting.
		if !slices.ContainsFunc(far.chats.States(), func(u runs.Update) bool { return u.State.Busy() }) {
			return
		}
		count := far.chats.Busy()
		counting.Lock()
		defer counting.Unlock()
		elsewhere += max(0, count)
	})
	return a.chats.Busy(), elsewhere
}
