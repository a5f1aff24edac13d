package agentcli

import (
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
)

// Covers reports whether trust in a folder, as an agent's settings spell it, holds
// in the working folder.
func Covers(folder string, setup runtimes.Setup) bool {
	folder = filepath.FromSlash(folder)
	if !filepath.IsAbs(folder) {
		return false
	}
	return repo.Covers(filepath.Clean(folder), setup.Dir, proc.Home(setup.Environ))
}
