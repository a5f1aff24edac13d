package codex

import (
	"os"
	"path/filepath"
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

func TestNoServerChangesCodexsOwnVariables(t *testing.T) {
	home := t.TempDir()
	settings := "[model_providers.gateway]\nenv_key = 'GATEWAY_KEY'\n"
	require.NoError(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(settings), 0o600))
	setup := runtimes.Setup{
		Config:  runtimes.Config{"extra_args": []string{"--oss"}},
		Environ: []string{"CODEX_HOME=" + home, "GITHUB_TOKEN=own-value", "SAME=server-value"},
	}
	for variable, refused := range map[string]bool{
		"CODEX_API_KEY": true, "OPENAI_BASE_URL": true, "https_proxy": true, "GATEWAY_KEY": true,
		"GITHUB_TOKEN": true, "SAME": false, "SHOP_TOKEN": false,
	} {
		server := runtimes.MCPServer{Command: "shop", Env: map[string]string{variable: "server-value"}}
		err := adapter{}.Validate(runtimes.Request{
			Setup: setup, Input: runtimes.Input{Text: "hello"}, MCPServers: map[string]runtimes.MCPServer{"shop": server},
		})
		if refused {
			require.ErrorContains(t, err, "different values of "+variable)
			require.NotContains(t, err.Error(), "-value")
		} else {
			require.NoError(t, err, variable)
		}
	}
}
