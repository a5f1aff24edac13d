package cli

import (
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/app/internal/instance"
	"github.com/paddock-app/paddock/internal/locate"
)

// installedWindow finds the window beside this program or on PATH, if there is a
// display to open it on.
func installedWindow() (path string, ok bool) {
	const name = "paddock-desktop"
	self, _ := os.Executable()
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), name), name} {
		if program, err := locate.Find(candidate, os.Environ()); err == nil {
			return program.Path, instance.HasDisplay()
		}
	}
	return "", false
}
