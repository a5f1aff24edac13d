package copilot

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// addServers passes the MCP servers that are commands in a file, since Copilot 1.0 drops them
// from ACP in silence. Their variables may be secrets, so the file only refers to those.
func addServers(servers map[string]runtimes.MCPServer, dialect *acpclient.Dialect) error {
	local := agentcli.Object{}
	variables := 0
	for name, server := range servers {
		if server.URL != "" {
			continue
		}
		env := map[string]string{}
		for key, value := range server.Env {
			variables++
			carrier := "PADDOCK_MCP_" + strconv.Itoa(variables)
			dialect.Launch.Env[carrier] = &value
			env[key] = "${" + carrier + "}"
		}
		local[name] = agentcli.Object{
			"type": "stdio", "command": server.Command, "args": append([]string{}, server.Args...),
			"env": env, "tools": []string{"*"},
		}
	}
	if len(local) == 0 {
		return nil
	}
	doc, err := json.Marshal(agentcli.Object{"mcpServers": local})
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "paddock-copilot-")
	if err != nil {
		return err
	}
	dialect.Cleanups = append(dialect.Cleanups, func() { _ = os.RemoveAll(scratch) })
	file := filepath.Join(scratch, "mcp.json")
	dialect.Launch.Args = append(dialect.Launch.Args, "--additional-mcp-config=@"+file)
	return os.WriteFile(file, doc, 0o600)
}
