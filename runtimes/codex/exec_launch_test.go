package codex

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestNoServerGetsAnotherServersKey(t *testing.T) {
	request := runtimes.Request{
		Setup: runtimes.Setup{Config: runtimes.Config{"extra_args": []string{"--oss"}}},
		Input: runtimes.Input{Text: "hello"},
		MCPServers: map[string]runtimes.MCPServer{
			"mail": {Command: "mail", Env: map[string]string{"TOKEN": "first-value", "DEBUG": "1"}},
			"shop": {Command: "shop", Env: map[string]string{"TOKEN": "second-value", "DEBUG": "1"}},
		},
	}
	err := adapter{}.Validate(request)
	require.ErrorContains(t, err, `"mail" and "shop" give TOKEN different values`)
	require.NotContains(t, err.Error(), "-value")

	request.Config = nil // The app server gives each its own.
	require.NoError(t, adapter{}.Validate(request))
}
