package gemini

import (
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// Gemini CLI's settings are only ever read.

const maxSettings = 16 << 20

type settings struct {
	MCPServers map[string]agentcli.ServerEntry
	Security   struct {
		Auth        struct{ SelectedType string }
		FolderTrust struct{ Enabled *bool }
	}
	Model struct {
		Name            string
		MaxSessionTurns *int
	}
	Hooks       struct{ AfterAgent []struct{} }
	PolicyPaths []string
	Tools       struct{ Exclude, ConfirmationRequired []string }
	General     struct {
		DefaultApprovalMode string
		SessionRetention    struct {
			Enabled *bool
			MaxAge  string
		}
	}
}

func homeDir(setup runtimes.Setup) string { return agentcli.ConfigDir(setup, "GEMINI_CLI_HOME", "") }

func configDir(setup runtimes.Setup) string { return filepath.Join(homeDir(setup), ".gemini") }

func settingsFile(setup runtimes.Setup) string {
	return filepath.Join(configDir(setup), "settings.json")
}

func userSettings(setup runtimes.Setup) settings {
	return jsonc.As[settings](agentcli.ReadText(settingsFile(setup), maxSettings))
}

func isHome(setup runtimes.Setup, dir string) bool {
	return agentcli.SamePath(dir, homeDir(setup)) || agentcli.SamePath(dir, proc.Home(setup.Environ))
}
