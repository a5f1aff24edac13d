package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A Pattern matches files below a folder. Glob has slashes, and the syntax of
// [filepath.Match] between them.
type Pattern struct{ Dir, Glob string }

// Files returns a source for each ordinary file that matches, with its path and
// stamp. A folder that is missing is no error, but one that can't be read is.
func Files(patterns ...Pattern) (sources []Source, err error) {
	for _, pattern := range patterns {
		err = errors.Join(err, pattern.Walk(func(string) {}, func(path string) {
			if source, ok := File(path); ok {
				sources = append(sources, source)
			}
		}))
	}
	return sources, err
}

// File returns the source at a path, if that is an ordinary file.
func File(path string) (_ Source, ok bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Source{}, false
	}
	return Source{Path: path, Stamp: Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}}, true
}

// Walk reports each folder that a match could be in or under, and each match.
func (p Pattern) Walk(folder, match func(path string)) error {
	if !filepath.IsAbs(p.Dir) {
		return nil // There is no home folder.
	}
	name, rest, deeper := strings.Cut(p.Glob, "/")
	entries, err := readDir(p.Dir, name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	folder(p.Dir)
	for _, entry := range entries {
		if ok, _ := filepath.Match(name, entry.Name()); ok && !deeper {
			match(filepath.Join(p.Dir, entry.Name()))
		} else if ok && !entry.Type().IsRegular() {
			err = errors.Join(err, Pattern{filepath.Join(p.Dir, entry.Name()), rest}.Walk(folder, match))
		}
	}
	return err
}

// readDir does not list a folder for a name that has no wildcard.
func readDir(dir, name string) ([]fs.DirEntry, error) {
	if strings.ContainsAny(name, "*?[") {
		return os.ReadDir(dir)
	}
	info, err := os.Lstat(filepath.Join(dir, name))
	if err == nil {
		return []fs.DirEntry{fs.FileInfoToDirEntry(info)}, nil
	} else if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(dir)
	}
	return nil, err
}

// Leads reports whether a path matches, or is a folder on the way to a match.
func (p Pattern) Leads(path string) bool {
	if up, err := filepath.Rel(path, p.Dir); err == nil && filepath.IsLocal(up) {
		return true
	}
	down, err := filepath.Rel(p.Dir, path)
	globs, depth := strings.Split(p.Glob, "/"), strings.Count(down, string(filepath.Separator))+1
	if err != nil || !filepath.IsLocal(down) || depth > len(globs) {
		return false
	}
	ok, _ := filepath.Match(filepath.Join(globs[:depth]...), down)
	return ok
}

// Began tells which of two sources is the older, and so owns what they share. It
// is its creation, else the first time in the file, else the time of its last change.
func (s Source) Began() time.Time {
	modified := time.Unix(0, s.Stamp.Modified)
	if !s.Created.IsZero() {
		return s.Created
	}
	if s.FindCreated != nil {
		return time.UnixMilli(cmp.Or(s.FindCreated(), modified.UnixMilli()))
	}
	file, err := os.Open(s.Path)
	if err != nil {
		return modified
	}
	defer file.Close()
	head := make([]byte, 16<<10)
	n, _ := file.Read(head)
	_, value, _ := bytes.Cut(head[:n], []byte(`"timestamp":`))
	value, _, _ = bytes.Cut(bytes.TrimLeft(value, ` "`), []byte(`"`))
	if moment, err := time.Parse(time.RFC3339, string(value)); err == nil {
		return moment
	}
	return modified
}

// Distinct keeps one source of each name: the largest, and of equal ones the first.
func Distinct(sources []Source) (distinct []Source) {
	index := make(map[string]int, len(sources))
	for _, source := range sources {
		if i, seen := index[source.Name]; !seen {
			index[source.Name] = len(distinct)
			distinct = append(distinct, source)
		} else if source.Stamp.Size > distinct[i].Stamp.Size {
			distinct[i] = source
		}
	}
	return distinct
}
