package copilot

import (
	"cmp"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var _ configinfo.SettingsOwner = adapter{}

func (adapter) SettingsFiles(home string, getenv func(string) string) []string {
	dir := cmp.Or(getenv("COPILOT_HOME"), filepath.Join(home, ".copilot"))
	return []string{filepath.Join(dir, "mcp-config.json")}
}
