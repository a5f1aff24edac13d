package desktop

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/notify"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

const (
	farSession      = "window.session"
	farAnnouncement = "window.announcement"
	// mostUnsynced bounds what a machine can add to the sidebar by itself.
	mostUnsynced = 200
)

// A remote is another machine, as the window follows it.
type remote struct {
	*machines.Machine
	api     *API
	chats   *machines.Chats
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup
	// changed has the sessions that have started or ended a run.
	changed chan string

	mu sync.Mutex
	// running has the sessions that are busy.
	running map[string]bool
	// unsynced describes sessions that the history may lack, since it takes in only runs that have ended.
	unsynced map[string]history.Session
}

func (a *API) follow(machine *machines.Machine) *remote {
	far := &remote{
		Machine: machine, api: a, changed: make(chan string, mostUnsynced),
		running: map[string]bool{}, unsynced: map[string]history.Session{},
	}
	far.ctx, far.cancel = context.WithCancel(context.Background())
	far.chats = machine.Chats(far.receive)
	far.chats.Follow()
	far.working.Go(far.describeSessions)
	return far
}

func (r *remote) end(stopRuns bool) {
	if stopRuns {
		r.chats.Close()
	} else {
		r.chats.Leave()
	}
	r.cancel()
	r.working.Wait()
}

// drop is for a machine that was removed, whose sessions would otherwise seem to run for ever.
func (r *remote) drop() {
	r.cancel()
	r.chats.Leave()
	for _, update := range r.chats.States() {
		update.State = &runs.State{}
		r.api.notify(r.checked(update))
	}
}

func (r *remote) receive(update runs.Update) {
	r.api.notify(r.checked(update))
	if update.State == nil {
		return
	}
	id, busy := update.SessionID, update.State.Busy()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running[id] == busy {
		return
	}
	delete(r.running, id)
	if busy {
		r.running[id] = true
	}
	select {
	case r.changed <- id:
	default: // The next sync brings it.
	}
}

// checked makes an update safe for the page.
func (r *remote) checked(update runs.Update) runs.Update {
	if update.State != nil {
		update.State = new(withLists(*update.State))
	}
	if update.Event != nil {
		update.Event = new(r.ownEvent(*update.Event))
	}
	return update
}

// withLists fills in the lists that the page counts on.
func withLists(state runs.State) runs.State {
	state.Pending = append([]runtimes.PermissionRequest{}, state.Pending...)
	state.Queue = append([]runs.QueuedInput{}, state.Queue...)
	return state
}

// ownEvent keeps an event from naming another machine's run, whose changes the page would offer to undo.
func (r *remote) ownEvent(event runtimes.Event) runtimes.Event {
	at := strings.LastIndex(event.RunID, ":run")
	if at < 0 {
		return event
	}
	id, _ := r.NoteSession(r.ctx, event.RunID[:at]) // An id that is refused names no session.
	event.RunID = id + event.RunID[at:]
	return event
}

func (r *remote) describeSessions() {
	for {
		select {
		case id := <-r.changed:
			r.describe(id)
		case <-r.ctx.Done():
			return
		}
	}
}

func (r *remote) describe(id string) {
	r.api.follower.SyncMachine(r.Name)
	var session history.Session
	err := r.Await(r.ctx, farSession, &session, r.FarID(id))
	// A session counts as running a moment before it is stored.
	for errors.Is(err, store.ErrNotFound) && r.isRunning(id) && wait.Sleep(r.ctx, 200*time.Millisecond) {
		err = r.Await(r.ctx, farSession, &session, r.FarID(id))
	}
	if err != nil {
		return
	}
	session.ID, session.Machine = id, r.Name
	// The states say whether it runs, and only a stored session can be marked as read.
	session.Unread = false
	if session.Status == store.StatusRunning {
		session.Status = runtimes.StatusCompleted
	}
	r.mu.Lock()
	if _, known := r.unsynced[id]; known || len(r.unsynced) < mostUnsynced {
		r.unsynced[id] = session
	}
	r.mu.Unlock()
	_ = r.api.pushMachines(r.ctx) // The page then lists the sessions again.
}

func (r *remote) isRunning(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.running[id]
}

// unsyncedSessions returns those that the history lacks, and does not wait for the machine.
func (r *remote) unsyncedSessions(ctx context.Context) []history.Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.unsynced, func(id string, _ history.Session) bool {
		_, err := r.api.services.History.Find(ctx, id)
		return err == nil
	})
	return slices.Collect(maps.Values(r.unsynced))
}

// snapshot gives the history's copy of a session while the machine is out of reach. The page
// asks again once it is back.
func (r *remote) snapshot(ctx context.Context, id string) (runs.Snapshot, error) {
	if r.Info().State != wire.Connected {
		if stored, err := r.api.storedChat(ctx, id, r.Name); err == nil {
			return stored, nil
		}
	}
	snapshot, err := r.chats.Snapshot(ctx, id)
	if err != nil {
		if stored, notStored := r.api.storedChat(ctx, id, r.Name); notStored == nil {
			stored.State.Problem = err.Error()
			return stored, nil
		}
		return runs.Snapshot{}, err
	}
	snapshot.Session.Machine = r.Name
	snapshot.State = withLists(snapshot.State)
	for i, event := range snapshot.Events {
		snapshot.Events[i] = r.ownEvent(event)
	}
	return snapshot, nil
}

func (r *remote) announcement(ctx context.Context, n news) (notify.Message, error) {
	message, err := machines.Ask[notify.Message](ctx, r.Machine, farAnnouncement, r.FarID(n.sessionID), n.what)
	return notify.Message{Heading: r.Name + ": " + message.Heading, Detail: message.Detail, SessionID: n.sessionID}, err
}
