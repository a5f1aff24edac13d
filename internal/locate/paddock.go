package locate

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Paddock finds the paddock command beside this program or on PATH, for work that this
// program was built without. So it never returns this program itself. It returns "" if
// there is no other.
func Paddock() string {
	self, _ := os.Executable()
	own, _ := os.Stat(self)
	for _, dir := range append([]string{filepath.Dir(self)}, filepath.SplitList(os.Getenv("PATH"))...) {
		path, err := exec.LookPath(filepath.Join(dir, "paddock"))
		if info, _ := os.Stat(path); err == nil && filepath.IsAbs(dir) && !os.SameFile(info, own) {
			return path
		}
	}
	return ""
}
