package worktrees

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/repo"
)

// exists does not follow a link.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isRealFolder is false for a link or a junction to one.
func isRealFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == fs.ModeDir
}

// writeAtomically always uses the same temporary name, so that a step which is retried
// after a kill leaves no stray file in the user's worktree.
func writeAtomically(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return robustio.Rename(file.Name(), path)
}

// move renames, and makes the destination's folder. It does nothing if there is no source.
func move(from, to string) error {
	if !exists(from) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return robustio.Rename(from, to)
}

// moveMissing moves into a folder whatever it lacks of another.
func moveMissing(from, to string) error {
	if !exists(to) {
		return move(from, to)
	}
	if !isRealFolder(from) || !isRealFolder(to) {
		return nil
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		err = errors.Join(err, moveMissing(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

// copyInto copies a file or a link, with its permissions, to the same path below another folder.
func copyInto(to *os.Root, from, path string) error {
	source := filepath.Join(from, path)
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if err := errors.Join(to.RemoveAll(path), to.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return to.Symlink(target, path)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := to.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// leave takes this process out of a folder, which Windows would not rename while it is in there.
func leave(folder, refuge string) {
	if repo.Holds(folder, workspace.Resolve(".")) {
		_ = os.Chdir(refuge) // If it fails, the rename says so.
	}
}
