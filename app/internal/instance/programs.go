package instance

import (
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/locate"
)

// Window finds the window beside this program or on PATH. It returns "" if there is
// none, or no display to open it on.
func Window() string {
	const name = "paddock-desktop"
	self, _ := os.Executable()
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), name), name} {
		if program, err := locate.Find(candidate, os.Environ()); err == nil && HasDisplay() {
			return program.Path
		}
	}
	return ""
}

// Command returns the program that runs keepers. The window prefers the command beside
// it, which loads no GTK.
func Command(isWindow bool) string {
	self, _ := os.Executable()
	if !isWindow {
		return self
	}
	if program, err := locate.Find(filepath.Join(filepath.Dir(self), "paddock"), os.Environ()); err == nil {
		return program.Path
	}
	return self
}
