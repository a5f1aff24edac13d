package opencode

import (
	"cmp"
	"maps"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// metadata is what opencode says of a tool call, when it asks and when it is done.
type metadata struct {
	Command, Filepath, Diff string
	// SessionID is that of the subagent that a task has started.
	SessionID string
	Exit      int
	Exists    *bool
	Files     []struct{ FilePath, MovePath string }
}

// addFiles prefers a patch's list of files, since its Filepath only joins their names.
func (m metadata) addFiles(dir string, call *acpclient.Call) {
	if len(m.Files) == 0 {
		call.AddPath(dir, m.Filepath)
		return
	}
	call.Paths = nil
	for _, file := range m.Files {
		call.AddPath(dir, file.FilePath)
		call.AddPath(dir, file.MovePath)
	}
}

// serversOf returns the run's MCP servers and, by name alone, those of the settings.
func serversOf(request runtimes.Request, inForce []settings) map[string]runtimes.MCPServer {
	servers := map[string]runtimes.MCPServer{}
	for _, layer := range inForce {
		for name := range layer.MCP {
			servers[name] = runtimes.MCPServer{}
		}
	}
	maps.Copy(servers, request.MCPServers)
	return servers
}

// describe adds what opencode puts in a call's raw input and output.
func describe(dir string, servers map[string]runtimes.MCPServer, call *acpclient.Call) {
	call.Name, _ = acpclient.MCPName(call.Name, "_", servers)
	asked := agentcli.As[metadata](call.Input)
	done := agentcli.As[struct{ Metadata metadata }](call.RawOutput).Metadata
	call.Denied = call.Failed && strings.HasPrefix(call.Output, "The user has specified a rule")
	call.Failed = call.Failed || done.Exit != 0
	if call.Name == "todowrite" {
		call.SetsTodos = true
		call.Todos = agentcli.As[struct{ Todos []acpclient.Todo }](call.Input).Todos
	}
	if call.Kind != acpclient.KindEdit {
		return
	}
	asked.addFiles(dir, call)
	done.addFiles(dir, call)
	call.Diff = cmp.Or(call.Diff, asked.Diff, done.Diff)
	if call.Diff == "" && done.Exists != nil && !*done.Exists {
		call.Diff = agentcli.Diff(call.Summary, "", agentcli.As[struct{ Content string }](call.Input).Content)
	}
}
