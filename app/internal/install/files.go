package install

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// linkedSize is the size from which a file is linked rather than copied.
const linkedSize = 1 << 20

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func makeParent(path string) error {
	return os.MkdirAll(filepath.Dir(path), 0o755) //nolint:gosec // As package managers make them.
}

// copyTree copies a file, link or folder. Large files are hard-linked where that is possible,
// except for the program itself, which an installer may overwrite in place.
func copyTree(ctx context.Context, from, to, program string) error {
	own, _ := os.Stat(program)
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		relative, _ := filepath.Rel(from, path)
		copied := filepath.Join(to, relative)
		switch {
		case info.IsDir():
			return os.Mkdir(copied, info.Mode().Perm()|0o700)
		case !info.Mode().IsRegular(): // A link, or a junction on Windows.
			link, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return makeLink(link, copied, info.Mode())
		case info.Size() >= linkedSize && !os.SameFile(info, own) &&
			os.Link(path, copied) == nil: //nolint:gosec // The folder is the user's own.
			return nil
		default:
			return copyFile(path, copied, info.Mode().Perm())
		}
	})
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

// replace moves from to to. What was there is left at from, or is gone.
func replace(from, to string) error {
	if err := makeParent(to); err != nil {
		return err
	}
	if info, err := os.Lstat(to); err != nil || !info.IsDir() {
		return robustio.Rename(from, to)
	}
	if exchange(from, to) == nil {
		return nil
	}
	aside := from + ".replaced"
	if err := errors.Join(os.RemoveAll(aside), robustio.Rename(to, aside)); err != nil {
		return err
	}
	if err := robustio.Rename(from, to); err != nil {
		return errors.Join(err, robustio.Rename(aside, to))
	}
	_ = os.RemoveAll(aside)
	return nil
}
