package aider

import (
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var _ configinfo.SettingsOwner = adapter{}

func (adapter) SettingsFiles(home string, _ func(string) string) []string {
	return []string{filepath.Join(home, ".aider.conf.yml")}
}
