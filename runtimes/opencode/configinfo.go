package opencode

import (
	"cmp"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/configinfo"
)

var _ configinfo.SettingsOwner = adapter{}

func (a adapter) SettingsFiles(home string, getenv func(string) string) (paths []string) {
	dir := filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), a.Agent.Command)
	for _, name := range a.brand.Files {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
