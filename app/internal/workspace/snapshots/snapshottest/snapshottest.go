// Package snapshottest makes and reads the folders that tests take snapshots of.
package snapshottest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/git"
)

// Files has contents by path. One that starts with [Link] is a link's target, and one that
// starts with "#!" is a program.
type Files map[string]string

// Link starts a link's content, and Gone is the content that deletes a path.
const (
	Link = "-> "
	Gone = "\x00gone"
)

// A Folder is a working folder.
type Folder struct {
	T   testing.TB
	Dir string
}

// NewFolder makes an empty one.
func NewFolder(t testing.TB) Folder {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return Folder{T: t, Dir: dir}
}

// Sub returns a folder inside this one.
func (f Folder) Sub(name string) Folder { return Folder{T: f.T, Dir: f.Path(name)} }

// Path returns a name's absolute path.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// Write replaces whatever is at each path.
func (f Folder) Write(files Files) Folder {
	for name := range files {
		_ = os.RemoveAll(f.Path(name)) // It fails below a file, where there is nothing.
	}
	for name, content := range files {
		if content == Gone {
			continue
		}
		require.NoError(f.T, os.MkdirAll(filepath.Dir(f.Path(name)), 0o700))
		mode := fs.FileMode(0o600)
		if strings.HasPrefix(content, "#!") {
			mode = 0o700
		}
		if target, ok := strings.CutPrefix(content, Link); ok {
			require.NoError(f.T, os.Symlink(target, f.Path(name)))
		} else {
			require.NoError(f.T, os.WriteFile(f.Path(name), []byte(content), mode))
		}
	}
	return f
}

// Read returns every file and link, but for those in a .git.
func (f Folder) Read() Files {
	files := Files{}
	require.NoError(f.T, filepath.WalkDir(f.Dir, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(f.Dir, path)
		switch {
		case err != nil:
		case entry.Name() == ".git" && entry.IsDir() && path != f.Dir:
			return filepath.SkipDir
		case entry.Name() == ".git":
		case entry.Type() == fs.ModeSymlink:
			var target string
			target, err = os.Readlink(path)
			files[filepath.ToSlash(name)] = Link + target
		case entry.Type().IsRegular():
			var content []byte
			content, err = os.ReadFile(path) //nolint:gosec // The test's own folder.
			files[filepath.ToSlash(name)] = string(content)
		}
		return err
	}))
	return files
}

// Git runs a command as the user would, and returns its output.
func (f Folder) Git(args ...string) string {
	g, err := git.Find(os.Environ())
	require.NoError(f.T, err)
	options := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}
	out, err := g.In(f.Dir).AsUser().Line(f.T.Context(), append(options, args...)...)
	require.NoError(f.T, err)
	return out
}

// Commit commits all files, in a new repository if need be.
func (f Folder) Commit() Folder {
	if _, err := os.Lstat(f.Path(".git")); err != nil {
		f.Git("init", "-q", "--template=")
	}
	f.Git("add", "-A")
	f.Git("commit", "-q", "--allow-empty", "-m", "Save")
	return f
}
