package qwen

import (
	"cmp"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var _ configinfo.SettingsOwner = adapter{}

func (adapter) SettingsFiles(home string, getenv func(string) string) []string {
	dir := cmp.Or(getenv("QWEN_HOME"), filepath.Join(home, ".qwen"))
	return []string{filepath.Join(dir, "settings.json"), filepath.Join(dir, ".env")}
}
