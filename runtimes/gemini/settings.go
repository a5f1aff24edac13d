package gemini

import (
	"cmp"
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
	General struct {
		SessionRetention struct {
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

// projectFiles lists what only trust loads. Variables come from any folder above, too.
func projectFiles(setup runtimes.Setup) (files []string) {
	for dir := range agentcli.Ancestors(setup.Dir) {
		switch {
		case isHome(setup, dir):
		case dir == setup.Dir:
			files = agentcli.Existing(dir, dir, ".gemini", ".agents/skills", ".env")
		default:
			files = append(files, agentcli.Existing(setup.Dir, dir, ".gemini/.env", ".env")...)
		}
	}
	return files
}

// trustOf returns what the user has told Gemini CLI of the folder, if anything.
func trustOf(setup runtimes.Setup) (trusted, decided bool) {
	if given := proc.Getenv(setup.Environ, "GEMINI_CLI_TRUST_WORKSPACE"); given == "true" || given == "false" {
		return given == "true", true
	}
	if enabled := userSettings(setup).Security.FolderTrust.Enabled; enabled != nil && !*enabled {
		return true, true
	}
	file := cmp.Or(proc.Getenv(setup.Environ, "GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(configDir(setup), "trustedFolders.json"))
	longest := 0
	for rule, level := range jsonc.As[map[string]string](agentcli.ReadText(file, maxSettings)) {
		covered := rule
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(rule)
		}
		for dir := range agentcli.Ancestors(setup.Dir) {
			if len(rule) > longest && agentcli.SamePath(dir, covered) {
				longest, trusted = len(rule), level == "TRUST_FOLDER" || level == "TRUST_PARENT"
			}
		}
	}
	return trusted, longest > 0
}

func (adapter) Project(setup runtimes.Setup) runtimes.Project {
	trusted, _ := trustOf(setup)
	return runtimes.Project{Files: projectFiles(setup), Trusted: trusted}
}
