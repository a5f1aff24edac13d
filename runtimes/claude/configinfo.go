package claude

import (
	"cmp"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var _ configinfo.SettingsOwner = adapter{}

func (adapter) SettingsFiles(home string, getenv func(string) string) []string {
	dir := getenv("CLAUDE_CONFIG_DIR")
	return []string{
		filepath.Join(cmp.Or(dir, filepath.Join(home, ".claude")), "settings.json"),
		filepath.Join(cmp.Or(dir, home), ".claude.json"),
	}
}
