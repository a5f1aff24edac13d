package acpclient

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const protocolVersion = 1

// greet opens the protocol. It never calls "authenticate", which agents answer by
// rewriting their settings.
func greet(rpc *agentcli.RPC) (g greeting, _ error) {
	err := rpc.Call("initialize", agentcli.Object{
		"protocolVersion": protocolVersion,
		"clientInfo":      agentcli.Object{"name": "paddock", "title": "Paddock", "version": "1"},
		"clientCapabilities": agentcli.Object{
			"fs": agentcli.Object{"readTextFile": false, "writeTextFile": false}, "terminal": false,
		},
	}, &g)
	return g, err
}

// openSession starts or resumes the session, and sets it up for the run.
func (c *client) openSession(ctx context.Context) error {
	greeting, err := greet(c.rpc)
	if err != nil {
		return c.failure("", err)
	}
	if err := c.followFolder(ctx); err != nil {
		return err
	}
	if lacks := c.lacks(greeting); lacks != "" {
		return fmt.Errorf("%s does not take %s", c.agent.Name, lacks)
	}

	method, doing := "session/new", ""
	params := agentcli.Object{"cwd": c.turn.Dir, "mcpServers": serversOf(c.turn.MCPServers)}
	if len(c.turn.ExtraDirs) > 0 && !c.DirsGiven {
		params["additionalDirectories"] = c.turn.ExtraDirs
	}
	id, fork := c.turn.NativeID, c.turn.Fork
	if fork && !c.turn.ForkBefore.IsZero() {
		if id, err = c.ForkBefore(ctx, id, c.turn.ForkBefore); err != nil {
			return fmt.Errorf("fork session %s: %w", c.turn.NativeID, err)
		}
		fork = false
	}
	if id != "" {
		method = "session/load"
		doing = "Session " + id + " could not be resumed: "
		params["sessionId"] = id
		if fork {
			method = "session/fork"
		} else if greeting.Can.Session.Resume != nil {
			method = "session/resume" // It replays nothing.
		}
	}
	var state sessionState
	if err := c.rpc.Call(method, params, &state); err != nil {
		return c.failure(doing, err)
	}
	state.ID = cmp.Or(state.ID, id)
	if state.ID == "" {
		return fmt.Errorf("%s gave its session no id", c.agent.Name)
	}
	if err := c.configure(&state); err != nil {
		return c.failure("", err)
	}
	model := cmp.Or(agentcli.Model(c.turn.Request), state.setting(categoryModel).current)
	c.locked(func() { c.session = runtimes.SessionStarted{NativeID: state.ID, Model: model} })
	return nil
}

// followFolder starts a new session from the earlier messages, where the agent
// can't resume its own because that began in another folder.
func (c *client) followFolder(ctx context.Context) error {
	if c.turn.NativeID == "" || c.SessionDir == nil {
		return nil
	}
	began := cmp.Or(c.SessionDir(ctx, c.turn.NativeID), c.turn.LastDir)
	if began == "" || agentcli.SamePath(began, c.turn.Dir) {
		return nil
	}
	earlier, err := c.turn.Earlier(ctx)
	if err != nil {
		return fmt.Errorf("read the earlier messages: %w", err)
	}
	limit := fmt.Sprintf("%s can resume this session only in %s", c.agent.Name, began)
	if len(earlier) == 0 || c.turn.Fork && !c.turn.ForkBefore.IsZero() {
		return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: limit + ".", Fix: "Resume it in that folder."}
	}
	c.turn.NativeID, c.turn.Fork = "", false
	c.turn.History = earlier
	c.turn.Emit(runtimes.Notice{Code: "folder_changed", Message: limit + ", so it goes on from the earlier messages."})
	return nil
}

// lacks names the input that the agent has not declared that it takes.
func (c *client) lacks(g greeting) string {
	switch {
	case g.Version != protocolVersion:
		return fmt.Sprintf("version %d of ACP", protocolVersion)
	case len(c.turn.Input.Images) > 0 && !g.Can.Prompt.Image:
		return "images"
	case c.turn.NativeID != "" && !g.Can.Load && g.Can.Session.Resume == nil:
		return "a session to resume"
	case c.turn.Fork && g.Can.Session.Fork == nil:
		return "a session to fork"
	case len(c.turn.ExtraDirs) > 0 && !c.DirsGiven && g.Can.Session.Dirs == nil:
		return "extra folders"
	}
	for _, server := range c.turn.MCPServers {
		if transport := cmp.Or(server.Type, "http"); server.URL != "" && !g.Can.MCP[transport] {
			return "MCP servers over " + transport
		}
	}
	return ""
}

// configure goes from mode to effort, since each choice may change the next one's values.
func (c *client) configure(state *sessionState) error {
	if c.Mode != nil {
		mode := c.Mode(state.setting(categoryMode).current)
		if err := c.choose(state, categoryMode, "agent or mode", mode); err != nil {
			return err
		}
	}
	if !c.ModelGiven {
		if err := c.choose(state, categoryModel, "model", agentcli.Model(c.turn.Request)); err != nil {
			return err
		}
	}
	return c.choose(state, categoryEffort, "effort", c.turn.Effort)
}

// choose checks the value first, since agents ignore one that they don't know.
func (c *client) choose(state *sessionState, category, what, value string) error {
	setting := state.setting(category)
	switch {
	case value == "" || value == setting.current:
		return nil
	case len(setting.values) == 0:
		return fmt.Errorf("%s offers no choice of %s here, so it does not take %q", c.agent.Name, what, value)
	}
	if err := suggest.Check(what, value, setting.values); err != nil {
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

func serversOf(servers map[string]runtimes.MCPServer) []agentcli.Object {
	list := []agentcli.Object{}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if s := servers[name]; s.URL != "" {
			list = append(list, agentcli.Object{
				"name": name, "type": cmp.Or(s.Type, "http"), "url": s.URL, "headers": pairs(s.Headers),
			})
		} else {
			list = append(list, agentcli.Object{
				"name": name, "command": s.Command, "args": append([]string{}, s.Args...), "env": pairs(s.Env),
			})
		}
	}
	return list
}

func pairs(values map[string]string) []agentcli.Object {
	list := []agentcli.Object{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, agentcli.Object{"name": name, "value": values[name]})
	}
	return list
}

func contentOf(input runtimes.Input) (blocks []agentcli.Object) {
	if input.Text != "" {
		blocks = append(blocks, agentcli.Object{"type": "text", "text": input.Text})
	}
	for _, image := range input.Images {
		data := base64.StdEncoding.EncodeToString(image.Data)
		blocks = append(blocks, agentcli.Object{"type": "image", "mimeType": image.MediaType, "data": data})
	}
	return blocks
}
