package agentcli

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
)

// ConfigDir returns the folder that variable names, else name in the home folder.
func ConfigDir(setup runtimes.Setup, variable, name string) string {
	return cmp.Or(proc.Getenv(setup.Environ, variable), filepath.Join(proc.Home(setup.Environ), name))
}

// Ancestors yields dir and each folder above it.
func Ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

// UpToRoot returns the folders from dir up to the root of its repository, or dir
// alone if it is in none.
func UpToRoot(dir string) (dirs []string) {
	for ancestor := range Ancestors(dir) {
		dirs = append(dirs, ancestor)
		if IsCheckout(ancestor) {
			return dirs
		}
	}
	return dirs[:1]
}

// IsCheckout reports whether dir is the top of a git working tree. An empty .git
// folder is only a mount point of Codex's sandbox.
func IsCheckout(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil && (!info.IsDir() || len(Existing(dir, dir, ".git/HEAD")) > 0)
}

// SamePath reports whether two paths lead to one existing file or folder.
func SamePath(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Existing returns those of the names that exist in dir, relative to base.
func Existing(base, dir string, names ...string) []string {
	var found []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			relative, _ := filepath.Rel(base, path)
			found = append(found, filepath.ToSlash(relative))
		}
	}
	return found
}

// ReadText returns the text of an ordinary file of up to limit bytes, or "".
func ReadText(path string, limit int) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, err := userfile.Text(file, limit)
	if err != nil {
		return ""
	}
	return text
}
