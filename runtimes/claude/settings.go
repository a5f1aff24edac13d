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

type settings struct {
	Env         map[string]string `json:"env"`
	KeptDays    int               `json:"cleanupPeriodDays"`
	Plugins     map[string]bool   `json:"enabledPlugins"`
	Permissions struct {
		DefaultMode string   `json:"defaultMode"`
		Deny        []string `json:"deny"`
		Ask         []string `json:"ask"`
	} `json:"permissions"`
}
