package snapshots

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/git"
)

// IsBinary tells as git does.
func IsBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }

// Patch returns changes as a patch that git can apply, with so many lines of context. It
// is not redacted.
func (s Snapshots) Patch(ctx context.Context, changes []Change, contextLines int) (string, error) {
	return s.diffTree(ctx, changes, "--patch", "--binary", "--unified="+strconv.Itoa(contextLines))
}

// A LineCount is the size of one file's change.
type LineCount struct {
	Added, Removed int
	Binary         bool
}

// CountLines returns a count for each change, by its path.
func (s Snapshots) CountLines(ctx context.Context, changes []Change) (map[string]LineCount, error) {
	out, err := s.diffTree(ctx, changes, "--numstat", "-z")
	counts := map[string]LineCount{}
	for row := range strings.SplitSeq(out, "\x00") {
		if fields := strings.SplitN(row, "\t", 3); len(fields) == 3 {
			count := LineCount{Binary: fields[0] == "-"}
			count.Added, _ = strconv.Atoi(fields[0])
			count.Removed, _ = strconv.Atoi(fields[1])
			counts[fields[2]] = count
		}
	}
	return counts, err
}

// withScratch lends an empty store.
func (s Snapshots) withScratch(use func(*objects.Store, git.Git) error) error {
	if err := os.MkdirAll(s.path("scratch"), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(s.path("scratch"), "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scratch := &objects.Store{Dir: dir}
	g, err := scratch.Git()
	if err := cmp.Or(err, scratch.Create()); err != nil {
		return err
	}
	return use(scratch, g)
}

// diffTree has git compare two trees that hold only the changed files.
func (s Snapshots) diffTree(ctx context.Context, changes []Change, flags ...string) (out string, err error) {
	if len(changes) == 0 {
		return "", nil
	}
	err = s.withScratch(func(scratch *objects.Store, g git.Git) error {
		before, after := map[string]Version{}, map[string]Version{}
		stores := map[string]bool{}
		for _, change := range changes {
			before[change.Path], after[change.Path] = change.Old, change.New
			stores[change.Old.Store], stores[change.New.Store] = true, true
		}
		delete(stores, "")
		var alternates []byte
		for name := range stores {
			alternates = append(alternates, "../../../stores/"+name+"/objects\n"...)
		}
		from, fromErr := putGitTree(scratch, before)
		to, toErr := putGitTree(scratch, after)
		err := objects.Replace(filepath.Join(scratch.ObjectsDir(), "info", "alternates"), alternates)
		if err := cmp.Or(fromErr, toErr, err); err != nil {
			return err
		}
		args := append([]string{"diff-tree", "-r", "--no-renames"}, flags...)
		out, err = g.Run(ctx, append(args, from.String(), to.String())...)
		return err
	})
	return out, err
}

func putGitTree(store *objects.Store, versions map[string]Version) (objects.Hash, error) {
	var entries []objects.Entry
	var err error
	folders := map[string]map[string]Version{}
	for path, version := range versions {
		name, rest, isBelow := strings.Cut(path, "/")
		switch {
		case !version.Exists():
		case isBelow && folders[name] == nil:
			folders[name] = map[string]Version{rest: version}
		case isBelow:
			folders[name][rest] = version
		default:
			entries = append(entries, objects.Entry{Name: name, Mode: version.Mode.Git(), Hash: version.Hash})
			if version.Store == "" {
				err = errors.Join(err, store.Put(version.Hash, version.content))
			}
		}
	}
	for name, inner := range folders {
		hash, innerErr := putGitTree(store, inner)
		err = errors.Join(err, innerErr)
		entries = append(entries, objects.Entry{Name: name, Mode: objects.Folder, Hash: hash})
	}
	hash, treeErr := store.PutTree(entries)
	return hash, cmp.Or(err, treeErr)
}

// Merge makes a change to a version that may itself have changed since, by a three-way
// merge. It reports false for a conflict.
func (s Snapshots) Merge(ctx context.Context, change Change, current Version) (Version, bool, error) {
	base, target := change.Old, change.New
	switch {
	case base.Same(target) && current.Mode == base.Mode: // At most the permission bits change.
		current.Mode = target.Mode
		return current, true, nil
	case current.Same(target) || base.Same(target):
		return current, true, nil
	case current.Same(base):
		return withBitsOf(current, base, target), true, nil
	case base.Mode.Type() != objects.File || target.Mode.Type() != objects.File || current.Mode.Type() != objects.File:
		return Version{}, false, nil
	case current.Hash == base.Hash || current.Hash == target.Hash:
		return withBitsOf(current, base, target), true, nil
	case base.Hash == target.Hash:
		current.Mode = withBitsOf(current, base, target).Mode
		return current, true, nil
	}
	text, clean, err := s.mergeText(ctx, current, base, target)
	return NewVersion(withBitsOf(current, base, target).Mode, text), clean, err
}

// withBitsOf gives the target the permission bits that a file has been given since base, unless the
// change is about the run bit.
func withBitsOf(current, base, target Version) Version {
	if current.Mode.Type() == objects.File && current.Mode != base.Mode && base.Mode.Git() == target.Mode.Git() {
		target.Mode = current.Mode
	}
	return target
}

func (s Snapshots) mergeText(ctx context.Context, current, base, target Version) (text []byte, clean bool, err error) {
	err = s.withScratch(func(scratch *objects.Store, g git.Git) error {
		binary := false
		err := s.ReadEach(ctx, []Version{current, base, target}, func(i int, content []byte) error {
			binary = binary || IsBinary(content)
			return os.WriteFile(filepath.Join(scratch.Dir, strconv.Itoa(i)), content, 0o600)
		})
		if err != nil || binary {
			return err
		}
		out, err := g.Run(ctx, "merge-file", "--stdout", "--quiet", "0", "1", "2")
		if conflicts := git.ExitCode(err); conflicts > 0 && conflicts < 128 {
			return nil
		}
		text, clean = []byte(out), err == nil
		return err
	})
	return text, clean, err
}
