package runs

import (
	"cmp"
	"context"

	"github.com/paddock-app/paddock/runtimes"
)

// The methods here are called with the chat's mu held.

// chosenSettings reads the session's picks at first.
func (c *chat) chosenSettings(ctx context.Context, runtime, account, lastDir string) (Settings, error) {
	if c.settings != nil {
		return *c.settings, nil
	}
	picks, err := c.launcher.store.Picks(ctx, c.id)
	if err != nil {
		return Settings{}, err
	}
	account, err = c.launcher.nameAmongAccounts(ctx, runtime, account)
	if err != nil {
		return Settings{}, err
	}
	c.settings = &Settings{
		Runtime: runtime, Agent: picks.Agent, Account: account, Dir: cmp.Or(picks.Dir, lastDir),
		Model: picks.Model, Effort: picks.Effort, PermissionMode: picks.PermissionMode,
		APIs: picks.APIs, History: picks.History,
	}
	return *c.settings, nil
}

// setChosen takes settings that the user chose in this face.
func (c *chat) setChosen(settings Settings) {
	c.foreignBypass = c.foreignBypass && settings.PermissionMode == runtimes.ModeBypass
	c.settings = &settings
}

// followSettings takes those of a run, which any face may have started.
func (c *chat) followSettings(settings Settings) {
	if c.settings != nil && c.settings.equal(settings) {
		return
	}
	wasBypass := c.settings != nil && c.settings.PermissionMode == runtimes.ModeBypass
	c.foreignBypass = settings.PermissionMode == runtimes.ModeBypass && (c.foreignBypass || !wasBypass)
	c.settings = &settings
	c.publish(Update{Settings: &settings})
}

// setIdle takes the state that a run has left. Another face's bypass ends with its run.
func (c *chat) setIdle(state State) {
	c.idle = state
	c.idle.Foreground = false
	if c.foreignBypass {
		settings := *c.settings
		settings.PermissionMode = ""
		c.followSettings(settings)
	}
}
