package runs

import (
	"cmp"
	"context"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// What is here goes by the spec given to [Chats.Use] as well as by the settings.

// A Description is what a chat's settings stand for.
type Description struct {
	// Name is the saved agent's, else the runtime's.
	Name string
	Can  runtimes.Capabilities
	// Mode, Model and Effort are in force while none is chosen. The last two are empty
	// where they are left to the agent.
	Mode          runtimes.PermissionMode
	Model, Effort string
	// Account is empty for the agent's default one.
	Account string
}

func (c *Chats) planFor(ctx context.Context, settings Settings) (Plan, error) {
	return c.launcher.Prepare(ctx, c.specFor(settings, false))
}

// DropOrigin takes out of the spec what was meant for the first session alone, such as its
// name or what it is a fork of.
func (c *Chats) DropOrigin() {
	c.mu.Lock()
	settings := c.base.Settings()
	c.mu.Unlock()
	c.Use(c.specFor(settings, false))
}

// Describe fails if a chat with these settings can't start.
func (c *Chats) Describe(ctx context.Context, settings Settings) (Description, error) {
	settings.PermissionMode = ""
	settings.Model = ""
	settings.Effort = ""
	plan, err := c.planFor(ctx, settings)
	if err != nil {
		return Description{}, err
	}
	runtime, _ := c.launcher.registry.Lookup(plan.RuntimeID) // Prepare has found it.
	model := configinfo.Model(plan.Options.Config)
	return Description{
		Name: cmp.Or(plan.Agent, runtime.Describe().Name), Can: plan.can,
		Mode: plan.Mode, Model: cmp.Or(plan.Options.Model, model), Effort: plan.Options.Effort,
		Account: plan.Options.Account.Name,
	}, nil
}

// Commands lists the agent's commands and skills.
func (c *Chats) Commands(ctx context.Context, settings Settings) ([]runtimes.Command, error) {
	return c.launcher.commandsOf(ctx, c.specFor(settings, false))
}

// Models lists the agent's models, if it tells them.
func (c *Chats) Models(ctx context.Context, settings Settings) ([]doctor.Model, error) {
	plan, err := c.planFor(ctx, settings)
	if err != nil {
		return nil, err
	}
	plan.Options.Dir = ""
	report, err := doctor.Examine(ctx, c.launcher.registry, plan.RuntimeID, doctor.Options{Run: plan.Options})
	if err != nil || report.Inspection == nil {
		return nil, err
	}
	return report.Inspection.Models.Items, nil
}
