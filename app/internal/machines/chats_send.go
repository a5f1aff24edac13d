package machines

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// The exported methods here are those of [runs.Chats].

// askWithAgents makes a call that prepares a run of the targets, so it sends their definitions and keys.
func askWithAgents[T any](
	ctx context.Context, c *Chats, targets []string, name string, args ...any,
) (result T, err error) {
	c.mu.Lock()
	base, need := c.base, c.need
	c.mu.Unlock()
	need.Targets = slices.Concat(need.Targets, targets)
	ctx, err = c.machine.BringFor(ctx, need)
	if err != nil {
		return result, err
	}
	return Ask[T](ctx, c.machine, "chats.with", base, name, args)
}

// start is askWithAgents for a call that returns a session's id.
func (c *Chats) start(ctx context.Context, targets []string, name string, args ...any) (string, error) {
	id, err := askWithAgents[string](ctx, c, targets, name, args...)
	if err != nil {
		return "", err
	}
	return c.machine.NoteSession(ctx, id)
}

func targetOf(settings runs.Settings) []string { return []string{settings.Target()} }

// Send starts a run or adds to one.
func (c *Chats) Send(ctx context.Context, id string, settings runs.Settings, input runtimes.UserInput) (string, error) {
	return c.start(ctx, targetOf(settings), "send", c.machine.FarID(id), settings, input)
}

// SendHeld is Send for a message that is held.
func (c *Chats) SendHeld(ctx context.Context, id, inputID string, settings runs.Settings) (string, error) {
	return c.start(ctx, targetOf(settings), "sendHeld", c.machine.FarID(id), inputID, settings)
}

// SendInWorktree starts a new chat in a worktree of its own.
func (c *Chats) SendInWorktree(
	ctx context.Context, settings runs.Settings, wanted runs.NewWorktree, input runtimes.UserInput,
) (string, error) {
	return c.start(ctx, targetOf(settings), "sendInWorktree", settings, wanted, input)
}

// Fork starts a new chat that has a session up to one of its turns.
func (c *Chats) Fork(
	ctx context.Context, id, turnID string, settings runs.Settings, input runtimes.UserInput,
) (string, error) {
	return c.start(ctx, targetOf(settings), "fork", c.machine.FarID(id), turnID, settings, input)
}

// HandOver starts a new chat with a session's digest.
func (c *Chats) HandOver(ctx context.Context, fromID string, settings runs.Settings, digest string) (string, error) {
	return c.start(ctx, targetOf(settings), "handOver", c.machine.FarID(fromID), settings, digest)
}

// HandOverTo starts a new chat of the target with a session's digest.
func (c *Chats) HandOverTo(ctx context.Context, fromID string, from runs.Settings, target string) (string, error) {
	return c.start(ctx, []string{from.Target(), target}, "handOverTo", c.machine.FarID(fromID), from, target)
}

// ResolveConflicts asks the latest agent of a worktree to resolve its merge's conflicts.
func (c *Chats) ResolveConflicts(ctx context.Context, dir, name string) (string, error) {
	target, err := Ask[string](ctx, c.machine, "chats.resolver", dir, name)
	if err != nil {
		return "", err
	}
	return c.start(ctx, []string{target}, "resolveConflicts", dir, name)
}

// WaitForReset has a session go on by itself after its usage limit resets.
func (c *Chats) WaitForReset(ctx context.Context, id string) error {
	c.mu.Lock()
	settings := c.open[id]
	c.mu.Unlock()
	_, err := askWithAgents[any](ctx, c, targetOf(settings), "waitForReset", c.machine.FarID(id))
	return err
}

// Configure keeps the settings that the user has chosen.
func (c *Chats) Configure(ctx context.Context, id string, settings runs.Settings) error {
	c.mu.Lock()
	if _, isOpen := c.open[id]; isOpen {
		c.open[id] = settings
	}
	c.mu.Unlock()
	return c.machine.Call(ctx, "chats.configure", nil, c.machine.FarID(id), settings)
}

// Stop cancels the session's run.
func (c *Chats) Stop(ctx context.Context, id string) error {
	return c.machine.Call(ctx, "chats.stop", nil, c.machine.FarID(id))
}

// Answer decides a pending request.
func (c *Chats) Answer(id, requestID string, decision runtimes.Decision) error {
	return c.machine.Call(c.ctx, "chats.answer", nil, c.machine.FarID(id), requestID, decision)
}

// Unqueue takes input out of the queue.
func (c *Chats) Unqueue(id, inputID string) error {
	return c.machine.Call(c.ctx, "chats.unqueue", nil, c.machine.FarID(id), inputID)
}

// Describe fails if a chat with these settings can't start.
func (c *Chats) Describe(ctx context.Context, settings runs.Settings) (runs.Description, error) {
	return askWithAgents[runs.Description](ctx, c, targetOf(settings), "describe", settings)
}

// Commands lists the agent's commands and skills.
func (c *Chats) Commands(ctx context.Context, settings runs.Settings) ([]runtimes.Command, error) {
	return askWithAgents[[]runtimes.Command](ctx, c, targetOf(settings), "commands", settings)
}

// Models lists the agent's models.
func (c *Chats) Models(ctx context.Context, settings runs.Settings) ([]doctor.Model, error) {
	return askWithAgents[[]doctor.Model](ctx, c, targetOf(settings), "models", settings)
}

// Defaults returns what a chat gets besides its settings.
func (c *Chats) Defaults(ctx context.Context, settings runs.Settings) (runs.ChatDefaults, error) {
	return askWithAgents[runs.ChatDefaults](ctx, c, targetOf(settings), "defaults", settings)
}

// InspectFolder describes the working folder.
func (c *Chats) InspectFolder(ctx context.Context, settings runs.Settings) (runs.Folder, error) {
	return askWithAgents[runs.Folder](ctx, c, targetOf(settings), "inspectFolder", settings)
}
