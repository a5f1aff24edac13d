package acpclient

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const protocolVersion = 1

// greet opens the protocol, and may offer to read and write the agent's files.
func greet(rpc *agentcli.RPC, files bool) (g greeting, _ error) {
	err := rpc.Call("initialize", agentcli.Object{
		"protocolVersion": protocolVersion,
		"clientInfo":      agentcli.Object{"name": "paddock", "title": "Paddock", "version": "1"},
		"clientCapabilities": agentcli.Object{
			"fs": agentcli.Object{"readTextFile": files, "writeTextFile": files}, "terminal": false,
		},
	}, &g)
	return g, err
}

// openSession starts or resumes the session, and sets it up for the run.
func (c *client) openSession(ctx context.Context) error {
	greeting, err := greet(c.rpc, c.ClientWrites)
	if err != nil {
		return c.failure("", err)
	}
	if c.quirksOf != nil {
		c.locked(func() { c.Quirks = c.quirksOf(greeting.Info.Name) })
	}
	if err := c.checkResume(ctx, greeting); err != nil {
		return err
	}
	if lacks := c.lacks(greeting); lacks != "" {
		return fmt.Errorf("%s does not take %s", c.agent.Name, lacks)
	}

	method, doing := "session/new", ""
	params := agentcli.Object{"cwd": c.turn.Dir, "mcpServers": c.servers()}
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
	open := func() error { return c.rpc.Call(method, params, &state) }
	if err := c.callSignedIn(ctx, greeting.AuthMethods, open); err != nil {
		return c.failure(doing, err)
	}
	state.ID = cmp.Or(state.ID, id)
	if state.ID == "" {
		return fmt.Errorf("%s gave its session no id", c.agent.Name)
	}
	if err := c.configure(&state); err != nil {
		return c.failure("", err)
	}
	model := state.setting(categoryModel).current
	if c.ModelName != nil {
		model = c.ModelName(model)
	}
	c.locked(func() {
		c.session = runtimes.SessionStarted{NativeID: state.ID, Model: cmp.Or(agentcli.Model(c.turn.Request), model)}
		c.agentMode = state.setting(categoryMode).current
		c.banner = state.Meta.Pi.StartupInfo
	})
	return nil
}

// checkResume turns to the earlier messages where the agent can't go on from its own session.
func (c *client) checkResume(ctx context.Context, g greeting) error {
	const code, fix = "session_rebuilt", "Start a new session."
	switch {
	case c.turn.NativeID == "":
		return nil
	case c.turn.Fork && g.Can.Session.Fork == nil:
		return c.startOver(ctx, code, c.agent.Name+" can't fork a session", fix)
	case !c.turn.Fork && !g.Can.Load && g.Can.Session.Resume == nil:
		return c.startOver(ctx, code, c.agent.Name+" can't resume a session", fix)
	case c.SessionDir == nil:
		return nil
	}
	began := cmp.Or(c.SessionDir(ctx, c.turn.NativeID), c.turn.LastDir)
	if began == "" || agentcli.SamePath(began, c.turn.Dir) {
		return nil
	}
	limit := fmt.Sprintf("%s can resume this session only in %s", c.agent.Name, began)
	return c.startOver(ctx, "folder_changed", limit, "Resume it in that folder.")
}

// startOver makes the run begin a new session with the earlier messages, if there are any.
func (c *client) startOver(ctx context.Context, code, limit, fix string) error {
	earlier, err := c.turn.Earlier(ctx)
	if err != nil {
		return fmt.Errorf("read the earlier messages: %w", err)
	}
	if len(earlier) == 0 || c.turn.Fork && !c.turn.ForkBefore.IsZero() {
		return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: limit + ".", Fix: fix}
	}
	c.turn.NativeID, c.turn.Fork = "", false
	c.turn.History = earlier
	c.turn.Emit(runtimes.Notice{Code: code, Message: limit + ", so it goes on from the earlier messages."})
	return nil
}

// lacks names the input that the agent has not declared that it takes.
func (c *client) lacks(g greeting) string {
	switch {
	case g.Version != protocolVersion:
		return fmt.Sprintf("version %d of ACP", protocolVersion)
	case len(c.turn.Input.Images) > 0 && !g.Can.Prompt.Image:
		return "images"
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

func (c *client) servers() []agentcli.Object {
	servers := c.turn.MCPServers
	list := []agentcli.Object{}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if s := servers[name]; s.URL != "" {
			list = append(list, agentcli.Object{
				"name": name, "type": cmp.Or(s.Type, "http"), "url": s.URL, "headers": c.pairs(s.Headers),
			})
		} else if !c.LocalServersGiven {
			list = append(list, agentcli.Object{
				"name": name, "command": s.Command, "args": append([]string{}, s.Args...), "env": c.pairs(s.Env),
			})
		}
	}
	return list
}

func (c *client) pairs(values map[string]string) []agentcli.Object {
	list := []agentcli.Object{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if c.Literal != nil {
			value = c.Literal(value)
		}
		list = append(list, agentcli.Object{"name": name, "value": value})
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
