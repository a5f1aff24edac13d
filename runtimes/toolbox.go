package runtimes

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
)

// A Toolbox holds tools that Paddock runs itself, so that their secrets never reach
// the agent. Package tools/mcp makes one of a catalogue.
type Toolbox interface {
	Tools(ctx context.Context) []Tool
	// Secrets returns what the tools send, by name. A session keeps these names out
	// of its children's environment, and the values out of its events.
	Secrets(ctx context.Context) (map[string]string, error)
	// Call is a [ToolFunc] that asks nobody.
	Call(ctx context.Context, name string, args json.RawMessage) (output string, ok bool)
	// MCP returns a handler that serves the tools until ctx ends, and carries out
	// each call with call.
	MCP(ctx context.Context, call ToolFunc) http.Handler
}

// A ToolFunc calls a tool. Its output is the JSON of a tools.Response.
type ToolFunc func(ctx context.Context, name string, args json.RawMessage) (output string, ok bool)

// A Tool describes one of a [Toolbox]'s tools.
type Tool struct {
	Name, Description string
	InputSchema       json.RawMessage
	// ReadOnly lets it run without asking.
	ReadOnly bool
	// TargetArgument, if set, names the argument that says what a call does, so that
	// "always" covers only calls with the same value.
	TargetArgument string
}

// An agent knows a Toolbox as this MCP server, and its tools under this prefix.
const (
	toolServer = "paddock"
	toolPrefix = "mcp__" + toolServer + "__"
)

// CallTool calls one of [Request.Tools], and emits the events for that. It asks
// first unless the tool is read-only. The id must be new in the run.
func (t *Turn) CallTool(ctx context.Context, id, name string, args json.RawMessage) (output string, ok bool) {
	t.Emit(ToolStarted{ID: id, Name: name, Input: args})
	output, ok = t.run.callTool(ctx, PermissionRequest{ToolID: id, ToolName: name, Input: args}, name)
	t.Emit(ToolFinished{ID: id, Output: output, Error: !ok})
	return output, ok
}

// WithTools returns the capabilities of a session that has [Options.Tools]. A runtime
// that calls its tools directly has permissions only then.
func (c Capabilities) WithTools() Capabilities {
	if c.CallsTools {
		c.Permissions = true
		c.PermissionModes = []PermissionMode{ModeAsk, ModeAcceptEdits, ModePlan, ModeBypass}
	}
	return c
}

// attach takes the toolbox's secrets out of the setup, and returns their values.
func attach(ctx context.Context, setup *Setup, opts Options) (map[string]string, error) {
	if opts.Tools == nil {
		return nil, nil
	}
	if _, taken := opts.MCPServers[toolServer]; taken {
		err := fmt.Errorf("the MCP server name %q is needed for the attached tools: rename yours", toolServer)
		return nil, invalid(err)
	}
	secrets, err := opts.Tools.Secrets(ctx)
	if err != nil {
		return nil, invalid(err)
	}
	layer := Env{}
	for name := range secrets {
		layer[name] = nil
	}
	// The agent must reach the tools directly, and not by way of a proxy.
	lower := proc.Getenv(setup.Environ, "no_proxy")
	upper := proc.Getenv(setup.Environ, "NO_PROXY")
	for name, direct := range map[string]string{"no_proxy": cmp.Or(lower, upper), "NO_PROXY": cmp.Or(upper, lower)} {
		if direct != "*" {
			layer[name] = new(strings.TrimPrefix(direct+","+loopback, ","))
		}
	}
	setup.Environ = proc.Layer(setup.Environ, layer)
	return secrets, nil
}

// withServer returns the request's MCP servers, and among them the toolbox's.
func (r Request) withServer(server MCPServer) map[string]MCPServer {
	servers := map[string]MCPServer{}
	maps.Copy(servers, r.MCPServers)
	servers[toolServer] = server
	return servers
}
