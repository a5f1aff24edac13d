// Package kilo runs Kilo, over "kilo acp". It is built on opencode 1, and shares its adapter.
package kilo

import (
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/opencode"
)

// New returns the runtime "kilo".
func New() runtimes.Runtime {
	return opencode.Brand{
		Agent: agent, Aliases: []string{"kilocode"}, DefaultAgent: "code", Scope: "@kilocode",
		Files:       []string{"kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"},
		Folders:     []string{".kilocode", ".kilo"},
		Unstoppable: serverFiles, BeforeStart: skipMigration,
	}.Runtime()
}

var agent = agentcli.Agent{
	Name: "Kilo", Command: "kilo", Override: "KILO_BIN", Aliases: []string{"kilocode"}, Places: []string{".kilo/bin"},
	Package: "@kilocode/cli", Tested: "7.7",
	Install: "npm install -g @kilocode/cli",
	SignIn:  "Run `paddock login kilo`, or set a valid key for the model's provider.",
	Login:   doctor.LoginFlow{Args: []string{"auth", "login"}, Kind: doctor.InTerminal},
	Keys:    []string{"KILO_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"},
}

// serverFiles lists the project's files of MCP servers, which no switch of Kilo's keeps off.
func serverFiles(setup runtimes.Setup) (found []string) {
	for _, dir := range agentcli.UpToRoot(setup.Dir) {
		if !agentcli.SamePath(dir, proc.Home(setup.Environ)) {
			found = append(found, agentcli.Existing(setup.Dir, dir, ".kilo/mcp.json", ".kilocode/mcp.json")...)
		}
	}
	return found
}

// skipMigration keeps Kilo from writing a rule that allows every command into the user's
// settings. It does that once, at any moment of a process's life, unless it finds its marker.
func skipMigration(configDir string) {
	marker := filepath.Join(configDir, ".bash-permission-migrated")
	// An error means that it has migrated already, or has no settings that it could change.
	if file, err := os.OpenFile(marker, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
}
