package agentcli

import (
	"slices"

	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// AddModels adds models of which only the ids are known, and the one that the agent's
// settings choose, if any. With none at all, the list stays unknown.
func (f *Findings) AddModels(chosen string, ids ...string) {
	for _, id := range append(slices.Clone(ids), chosen) {
		if id != "" && !slices.ContainsFunc(f.Models.Items, func(m doctor.Model) bool { return m.ID == id }) {
			model := doctor.Model{ID: id, Name: id, Efforts: []string{}, Default: id == chosen}
			f.Models = doctor.Known(append(f.Models.Items, model)...)
		}
	}
}

// AddServerFile adds the MCP servers of a JSON file that has them as "mcpServers".
func (f *Findings) AddServerFile(scope doctor.Scope, path ...string) {
	f.AddServers(scope, jsonc.As[struct{ MCPServers map[string]ServerEntry }](f.Read(path...)).MCPServers)
}
