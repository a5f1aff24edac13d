package pi

import (
	"cmp"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var _ configinfo.SettingsOwner = adapter{}

func (adapter) SettingsFiles(home string, getenv func(string) string) []string {
	dir := cmp.Or(getenv("PI_CODING_AGENT_DIR"), filepath.Join(home, ".pi", "agent"))
	return []string{filepath.Join(dir, "models.json"), filepath.Join(dir, "mcp.json")}
}
