package acpclient

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// configure goes from mode to effort, since each choice may change the next one's values.
func (c *client) configure(state *sessionState) error {
	if c.Mode != nil {
		claimed := state.setting(categoryMode).current
		modes := []string{c.Mode(claimed)}
		if c.HidesMode { // It may be in the wanted mode already, and refuse to enter that again.
			modes = slices.Compact([]string{claimed, modes[0]})
		}
		for _, mode := range modes {
			if err := c.choose(state, categoryMode, "agent or mode", mode); err != nil {
				return err
			}
		}
	}
	for category, value := range c.Fixed {
		if state.setting(category).id == "" {
			continue
		}
		if err := c.choose(state, category, category, value); err != nil {
			return err
		}
	}
	// A resumed session may keep its own model, whatever the launch says.
	model, setting := agentcli.Model(c.turn.Request), state.setting(categoryModel)
	if !c.ModelGiven || setting.id != "" && slices.Contains(setting.values(), setting.resolve(model)) {
		if err := c.choose(state, categoryModel, "model", model); err != nil {
			return err
		}
	}
	if c.EffortGiven {
		return nil
	}
	return c.choose(state, categoryEffort, "effort", c.turn.Effort)
}

// resolve returns the value that the user means. An agent's own may be an address that
// ends in "#plan", or an internal id of which only the name is ever shown.
func (s setting) resolve(wanted string) string {
	if wanted == "" || slices.Contains(s.values(), wanted) {
		return wanted
	}
	matches := slices.DeleteFunc(slices.Clone(s.choices), func(c choice) bool {
		return !strings.HasSuffix(c.Value, "#"+wanted) && !strings.EqualFold(c.Name, wanted)
	})
	if len(matches) != 1 {
		return wanted
	}
	return matches[0].Value
}

// choose checks the value first, since agents ignore one that they don't know.
func (c *client) choose(state *sessionState, category, what, wanted string) error {
	setting := state.setting(category)
	value := setting.resolve(wanted)
	isKnown := category != categoryMode || !c.HidesMode
	switch {
	case value == "" || value == setting.current && isKnown:
		return nil
	case len(setting.choices) == 0:
		return fmt.Errorf("%s offers no choice of %s here, so it does not take %q", c.agent.Name, what, value)
	}
	if err := suggest.Check(what, value, setting.values()); err != nil {
		return err
	}
	if setting.id == "" {
		return c.rpc.Call("session/set_"+category, agentcli.Object{"sessionId": state.ID, category + "Id": value}, nil)
	}
	var changed sessionState
	params := agentcli.Object{"sessionId": state.ID, "configId": setting.id, "value": value}
	err := c.rpc.Call("session/set_config_option", params, &changed)
	if len(changed.Options) > 0 {
		state.Options = changed.Options
	}
	return err
}
