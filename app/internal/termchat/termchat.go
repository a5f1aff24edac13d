package termchat

import (
	"context"
	"errors"
	"os"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Chats is the part of [runs.Chats] that a conversation uses.
type Chats interface {
	Snapshot(ctx context.Context, id string) (runs.Snapshot, error)
	Forget(id string)
	DropOrigin()
	Send(ctx context.Context, id string, settings runs.Settings, input runtimes.UserInput) (string, error)
	SendHeld(ctx context.Context, id, inputID string, settings runs.Settings) (string, error)
	Fork(ctx context.Context, id, runID string, settings runs.Settings, input runtimes.UserInput) (string, error)
	Configure(ctx context.Context, id string, settings runs.Settings) error
	Answer(id, requestID string, decision runtimes.Decision) error
	Unqueue(id, inputID string) error
	Stop(ctx context.Context, id string) error
	WaitForReset(ctx context.Context, id string) error
	HandOverTo(ctx context.Context, fromID string, from runs.Settings, target string) (string, error)
	Describe(ctx context.Context, settings runs.Settings) (runs.Description, error)
	Commands(ctx context.Context, settings runs.Settings) ([]runtimes.Command, error)
	Models(ctx context.Context, settings runs.Settings) ([]doctor.Model, error)
}

// A Library has what a conversation offers from outside itself.
type Library interface {
	Targets(ctx context.Context) ([]Target, error)
	Sessions(ctx context.Context, runtimeID, dir string) ([]history.Session, error)
	Find(ctx context.Context, ref string) (history.Session, error)
	// Prompts lists what the user has lately sent in a folder, newest last.
	Prompts(ctx context.Context, dir string) ([]string, error)
	MarkRead(ctx context.Context, id string) error
	Quota(ctx context.Context, runtimeID, account string) (runtimes.Quota, error)
}

// Files completes the paths in a folder.
type Files interface {
	Search(ctx context.Context, dir, query string, limit int) ([]string, error)
}

// Options say where a conversation starts.
type Options struct {
	Keyboard, Screen *os.File
	Chats            Chats
	Library          Library
	Changes          Changes
	// Files defaults to this machine's.
	Files Files
	// Machine is empty for this one. For another, Offline reports whether it is out of reach.
	Machine string
	Offline func() bool
	// Inbox gets the updates of Chats.
	Inbox *Inbox
	// SessionID is empty for a new session.
	SessionID string
	Settings  runs.Settings
	// Input is sent at once. Images without a text wait for the first message.
	Input      runtimes.UserInput
	FormatCost func(runtimes.Usage) string
}

// An Ending is how the user left.
type Ending struct {
	// SessionID is empty if nothing was sent.
	SessionID string
	// Busy is set if the session has a run that is to go on.
	Busy bool
}

// Run holds a conversation until the user leaves or ctx ends.
func Run(ctx context.Context, options Options) (Ending, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, options)
	agent, err := options.Chats.Describe(ctx, options.Settings)
	if err != nil {
		return Ending{}, err
	}
	m.setAgent(agent)
	_, err = newProgram(ctx, m, options.Keyboard, options.Screen).Run()
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		err = ctx.Err()
	}
	return Ending{SessionID: m.sessionID, Busy: m.state.Busy() && !m.stopped}, err
}

// An Inbox takes updates without blocking, and hands them on in batches.
type Inbox struct {
	mu      sync.Mutex
	updates []runs.Update
	ready   chan struct{}
}

// NewInbox returns an empty one.
func NewInbox() *Inbox { return &Inbox{ready: make(chan struct{}, 1)} }

// Put adds an update.
func (b *Inbox) Put(update runs.Update) {
	b.mu.Lock()
	b.updates = append(b.updates, update)
	b.mu.Unlock()
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

func (b *Inbox) take(ctx context.Context) []runs.Update {
	select {
	case <-b.ready:
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	updates := b.updates
	b.updates = nil
	return updates
}
