package kimi

import (
	"cmp"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var _ configinfo.SettingsOwner = adapter{}

func (adapter) SettingsFiles(home string, getenv func(string) string) []string {
	dir := cmp.Or(getenv("KIMI_CODE_HOME"), filepath.Join(home, ".kimi-code"))
	return []string{filepath.Join(dir, "mcp.json")}
}
