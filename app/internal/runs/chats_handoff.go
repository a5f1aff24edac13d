package runs

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// HandOver starts a new chat with a session's digest, and returns its id. Unless the
// settings choose a mode, it gets none that is wider than the session's. An empty fromID
// stands for a session of another machine, whose mode counts as asking.
func (c *Chats) HandOver(ctx context.Context, fromID string, settings Settings, digest string) (string, error) {
	if settings.PermissionMode == "" {
		var err error
		if settings.PermissionMode, err = c.narrowed(ctx, c.modeOf(ctx, fromID), settings); err != nil {
			return "", err
		}
	}
	spec := c.specFor(settings, false)
	spec.Origin = Origin{SessionID: fromID, Kind: store.Handoff}
	return c.send(ctx, "", spec, runtimes.UserInput{Text: digest})
}

// modeOf returns the mode that a session's next run would have. It is empty for a session
// that Paddock has not run, or whose agent has no modes.
func (c *Chats) modeOf(ctx context.Context, id string) runtimes.PermissionMode {
	session, err := c.launcher.store.Session(ctx, id)
	if id == "" || session.Machine != "" {
		return runtimes.ModeAsk
	}
	if err != nil || session.Status == "" {
		return ""
	}
	chat := c.get(session.ID)
	chat.mu.Lock()
	settings, err := chat.chosenSettings(ctx, session.Runtime, session.Account, session.Dir)
	chat.mu.Unlock()
	if err != nil || settings.PermissionMode != "" {
		return settings.PermissionMode
	}
	defaults, _ := c.launcher.Defaults(ctx, settings) // Its folder or saved agent may be gone.
	return defaults.Mode
}

// narrowed returns "" where the target's own default is no wider than the given mode.
func (c *Chats) narrowed(
	ctx context.Context, widest runtimes.PermissionMode, target Settings,
) (runtimes.PermissionMode, error) {
	plan, err := c.planFor(ctx, target)
	if err != nil || widest == "" || slices.Index(byWidth, plan.Mode) <= slices.Index(byWidth, widest) {
		return "", err
	}
	mode, err := noWiderMode(widest, plan)
	if err != nil {
		return "", problem.Invalidf("%s %w", target.Target(), err)
	}
	return mode, nil
}

// HandOverTo starts a new chat of the target with a session's digest, and returns its id. It
// works in the same folder, and in a mode no wider than that of the settings.
func (c *Chats) HandOverTo(ctx context.Context, fromID string, from Settings, target string) (string, error) {
	l := c.launcher
	current, err := c.planFor(ctx, from)
	if err != nil {
		return fromID, err
	}
	t, err := l.target(ctx, target)
	if err != nil {
		return fromID, err
	}
	settings := Settings{Runtime: t.id, Agent: t.agent, Dir: from.Dir, APIs: from.APIs, History: from.History}
	next, err := c.planFor(ctx, settings)
	if err != nil {
		return fromID, err
	}
	settings.PermissionMode, err = noWiderMode(current.Mode, next)
	if err != nil {
		return fromID, problem.Invalidf("%s %w", target, err)
	}
	handoff, err := l.history.Handoff(ctx, fromID)
	if err != nil {
		return fromID, err
	}
	return c.HandOver(ctx, fromID, settings, handoff.Digest+"\n\n"+handoff.Instruction)
}
