package runs

import (
	"context"

	"github.com/paddock-app/paddock/runtimes"
)

// Conversations is what a window needs of [Chats], which those of another machine have too.
type Conversations interface {
	Follow()
	States() []Update
	Busy() int
	Leave()
	Close()

	Snapshot(ctx context.Context, id string) (Snapshot, error)
	Forget(id string)
	Send(ctx context.Context, id string, settings Settings, input runtimes.UserInput) (string, error)
	SendHeld(ctx context.Context, id, inputID string, settings Settings) (string, error)
	SendInWorktree(ctx context.Context, settings Settings, wanted NewWorktree, input runtimes.UserInput) (string, error)
	Fork(ctx context.Context, id, turnID string, settings Settings, input runtimes.UserInput) (string, error)
	HandOver(ctx context.Context, fromID string, settings Settings, digest string) (string, error)
	ResolveConflicts(ctx context.Context, dir, name string) (string, error)
	WaitForReset(ctx context.Context, id string) error
	Configure(ctx context.Context, id string, settings Settings) error
	Stop(ctx context.Context, id string) error
	Answer(id, requestID string, decision runtimes.Decision) error
	Unqueue(id, inputID string) error

	Commands(ctx context.Context, settings Settings) ([]runtimes.Command, error)
	Defaults(ctx context.Context, settings Settings) (ChatDefaults, error)
	InspectFolder(ctx context.Context, settings Settings) (Folder, error)
}

var _ Conversations = (*Chats)(nil)

// Defaults is [Launcher.Defaults].
func (c *Chats) Defaults(ctx context.Context, settings Settings) (ChatDefaults, error) {
	return c.launcher.Defaults(ctx, settings)
}

// InspectFolder is [Launcher.InspectFolder].
func (c *Chats) InspectFolder(ctx context.Context, settings Settings) (Folder, error) {
	return c.launcher.InspectFolder(ctx, settings)
}
