package opencode

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// newFailures returns a warning for each MCP server that did not start, of which ACP says
// nothing. Only a process's first run gets them. It waits for the servers, as its prompt would.
func (s *server) newFailures(ctx context.Context) (warnings []runtimes.Notice) {
	if s.checkedMCP || len(s.mcpServers) == 0 {
		return nil
	}
	s.checkedMCP = true
	var servers map[string]struct{ Status, Error string }
	_ = s.call(ctx, http.MethodGet, "/mcp", nil, &servers) // The run can do without the warnings.
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		switch server := servers[name]; server.Status {
		case "failed", "needs_auth", "needs_client_registration":
			warnings = append(warnings, agentcli.ServerFailed(name, cmp.Or(server.Error, "it needs you to sign in")))
		}
	}
	return warnings
}
