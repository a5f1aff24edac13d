package claude

import (
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Claude Code's settings are only ever read.

func configDir(setup runtimes.Setup) string {
	return agentcli.ConfigDir(setup, "CLAUDE_CONFIG_DIR", ".claude")
}

func readJSON[T any](path ...string) T {
	return agentcli.As[T]([]byte(agentcli.ReadText(filepath.Join(path...), 64<<20)))
}

// state is .claude.json, which lies beside the config folder unless that is moved.
type state struct {
	servers
	Projects map[string]struct {
		servers
		Trusted bool `json:"hasTrustDialogAccepted"`
	} `json:"projects"`
}

type servers struct {
	Servers map[string]agentcli.ServerEntry `json:"mcpServers"`
}

func statePath(setup runtimes.Setup) string {
	return filepath.Join(agentcli.ConfigDir(setup, "CLAUDE_CONFIG_DIR", ""), ".claude.json")
}

func (adapter) Project(setup runtimes.Setup) runtimes.Project {
	known := readJSON[state](statePath(setup)).Projects
	var project runtimes.Project
	for dir := range agentcli.Ancestors(setup.Dir) {
		project.Trusted = project.Trusted || known[filepath.ToSlash(dir)].Trusted || known[dir].Trusted
		project.Files = append(project.Files, agentcli.Existing(setup.Dir, dir, ".mcp.json", "CLAUDE.md", "CLAUDE.local.md")...)
	}
	if own := filepath.Join(setup.Dir, ".claude"); !agentcli.SamePath(own, configDir(setup)) {
		project.Files = append(project.Files, agentcli.Existing(setup.Dir, own,
			"settings.json", "settings.local.json", "CLAUDE.md", "rules", "agents", "commands", "skills")...)
	}
	return project
}

type settings struct {
	Env         map[string]string `json:"env"`
	KeptDays    int               `json:"cleanupPeriodDays"`
	Plugins     map[string]bool   `json:"enabledPlugins"`
	Permissions struct {
		DefaultMode string `json:"defaultMode"`
	} `json:"permissions"`
}

// hasDefaultMode reports whether the settings that the run loads choose a mode.
func hasDefaultMode(request runtimes.Request) bool {
	chooses := func(path ...string) bool { return readJSON[settings](path...).Permissions.DefaultMode != "" }
	return chooses(configDir(request.Setup), "settings.json") ||
		request.Trusted && (chooses(request.Dir, ".claude", "settings.json") || chooses(request.Dir, ".claude", "settings.local.json"))
}
