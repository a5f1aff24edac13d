package claude

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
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

type servers struct {
	Servers map[string]agentcli.ServerEntry `json:"mcpServers"`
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

// managedDir is where an administrator puts settings for every user.
func managedDir(setup runtimes.Setup) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(proc.Getenv(setup.Environ, "ProgramFiles"), "ClaudeCode")
	}
	return proc.Getenv(setup.Environ, "PADDOCK_SYSROOT") + "/etc/claude-code"
}

// managedSettings returns the files of those settings.
func managedSettings(setup runtimes.Setup) []string {
	dir := managedDir(setup)
	return append(agentcli.Glob(dir, "managed-settings.d/*.json"), filepath.Join(dir, "managed-settings.json"))
}

// flagSettings returns those of --settings, which is JSON or a file.
func flagSettings(setup runtimes.Setup) settings {
	given := agentcli.ConfigOf(setup).FlagValue("--settings")
	switch {
	case given == "" || strings.HasPrefix(strings.TrimSpace(given), "{"):
		return agentcli.As[settings]([]byte(given))
	case filepath.IsAbs(given):
		return readJSON[settings](given)
	default:
		return readJSON[settings](setup.Dir, given)
	}
}

// transcriptOf returns the file of a session, or "" if there is none.
func transcriptOf(setup runtimes.Setup, sessionID string) string {
	return agentcli.SavedFile(configDir(setup), "projects/*/"+sessionID+".jsonl")
}

// settingsFiles returns the files and folders that a run takes its settings from.
func settingsFiles(setup runtimes.Setup, trusted bool) []string {
	paths := []string{managedDir(setup), filepath.Join(configDir(setup), "settings.json")}
	if trusted {
		paths = append(paths, projectSettings(setup)...)
	}
	for _, path := range agentcli.ConfigOf(setup).FlagValues(fileFlags...) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(setup.Dir, path)
		}
		paths = append(paths, path)
	}
	return paths
}

var fileFlags = []string{
	"--settings", "--mcp-config", "--plugin-dir", "--system-prompt-file", "--append-system-prompt-file",
}

// ownFolders returns the .claude folders that a run reads.
func ownFolders(setup runtimes.Setup, trusted bool) []string {
	folders := []string{configDir(setup)}
	if trusted {
		for _, dir := range agentcli.UpToRoot(setup.Dir) {
			folders = append(folders, filepath.Join(dir, ".claude"))
		}
	}
	return folders
}

func within(dir string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
