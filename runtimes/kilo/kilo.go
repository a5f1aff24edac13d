// Package kilo runs Kilo, over "kilo acp". It is built on opencode 1, and shares its adapter.
package kilo

import (
	"os"
	"path/filepath"
	"sync"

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
		Unstoppable: serverFiles, BeforeStart: postponeMigration,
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

// postponeMigration keeps Kilo, at its first start, from writing a rule that allows every
// command into the user's settings. It skips that where it finds its marker.
func postponeMigration(configDir string) (undo func()) {
	marker := filepath.Join(configDir, ".bash-permission-migrated")
	file, err := os.OpenFile(marker, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil { // It has migrated already, or has no settings to migrate.
		return func() {}
	}
	_ = file.Close()
	return sync.OnceFunc(func() { _ = os.Remove(marker) })
}
