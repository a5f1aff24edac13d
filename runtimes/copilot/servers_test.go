package copilot

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func TestALocalServerGoesInAFileWithoutItsSecrets(t *testing.T) {
	dialect := acpclient.Dialect{Launch: agentcli.Launch{Env: runtimes.Env{}}}
	require.NoError(t, addServers(map[string]runtimes.MCPServer{
		"local":  {Command: "serve", Env: map[string]string{"TOKEN": "secret"}},
		"remote": {URL: "https://example.com/mcp"},
	}, &dialect))
	file := strings.TrimPrefix(dialect.Launch.Args[0], "--additional-mcp-config=@")
	doc, err := os.ReadFile(file)
	require.NoError(t, err)
	require.JSONEq(t, `{"mcpServers":{"local":{"type":"stdio","command":"serve","args":[],"tools":["*"],
		"env":{"TOKEN":"${PADDOCK_MCP_1}"}}}}`, string(doc))
	require.Equal(t, "secret", *dialect.Launch.Env["PADDOCK_MCP_1"])

	dialect.Cleanups[0]()
	require.NoFileExists(t, file)
}
