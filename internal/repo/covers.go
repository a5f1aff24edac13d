package repo

import "path/filepath"

// Covers reports whether a decision about a folder, such as trust, holds in dir.
//
// It holds in the folder and below it, but not in another repository down there.
// A worktree counts as its main checkout. The home folder and the folders above it
// cover only themselves, since every download lands below them.
func Covers(folder, dir, home string) bool {
	checkout := Checkout(dir)
	if reaches(folder, dir, checkout, home) {
		return true
	}
	if checkout == "" {
		return false
	}
	main := mainCheckout(checkout)
	relative, _ := filepath.Rel(checkout, dir)
	return main != checkout && reaches(folder, filepath.Join(main, relative), main, home)
}

func reaches(folder, dir, checkout, home string) bool {
	switch {
	case !Holds(folder, dir):
		return false
	case Holds(dir, folder):
		return true
	case CoversOnlyItself(folder, home):
		return false
	default:
		return checkout == "" || Holds(checkout, folder)
	}
}

// CoversOnlyItself reports whether a folder is the root, the home folder or above that.
func CoversOnlyItself(folder, home string) bool {
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	return folder == filepath.Dir(folder) || Holds(folder, home)
}

// Holds reports whether path is the folder, or lies inside it.
func Holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
