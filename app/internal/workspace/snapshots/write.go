package snapshots

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// pendingName is that of a file which is being written, beside its place.
const pendingName = ".paddock-pending"

// An Editor writes to a folder's working files, while no snapshot of them is taken.
type Editor struct {
	snapshots Snapshots
	top       string
	name      string
	store     *objects.Store
}

// Edit lends the editor of the files in top.
func (s Snapshots) Edit(ctx context.Context, top string, edit func(Editor) error) error {
	name := storeFor(top)
	return s.withStore(ctx, name, true, func(store *objects.Store) error {
		return edit(Editor{snapshots: s, top: top, name: name, store: store})
	})
}

// Keep stores the content of a record's changes, and then the record, so that both survive a
// power cut. It returns the record as it is stored.
func (e Editor) Keep(ctx context.Context, record Record) (Record, error) {
	record.Changes = slices.Clone(record.Changes)
	var foreign []Version
	for i := range record.Changes {
		for _, version := range []*Version{&record.Changes[i].Old, &record.Changes[i].New} {
			if version.Exists() && version.Store != e.name {
				foreign = append(foreign, *version)
				*version = Version{Mode: version.Mode, Hash: version.Hash, Store: e.name}
			}
		}
	}
	err := e.snapshots.ReadEach(ctx, foreign, func(i int, content []byte) error {
		return e.store.Put(foreign[i].Hash, content)
	})
	if err != nil {
		return record, err
	}
	if err := e.snapshots.Put(record); err != nil {
		return record, err
	}
	return record, e.snapshots.sync(ctx, record)
}

// Write carries out a plan's changes. Each file is replaced whole, and only if it still
// holds what the plan saw. Nothing is written through a link.
func (e Editor) Write(ctx context.Context, changes []Change) error {
	if err := os.MkdirAll(e.top, 0o777); err != nil { //nolint:gosec // The user's folder, with their umask.
		return err
	}
	root, err := os.OpenRoot(e.top)
	if err != nil {
		return err
	}
	defer root.Close()
	w := writer{root}
	versions := make([]Version, len(changes))
	for i, change := range changes {
		versions[i] = change.New
		if change.New.Exists() {
			continue
		}
		if err := cmp.Or(w.remove(change), ctx.Err()); err != nil {
			return fmt.Errorf("delete %s: %w", change.Path, causeOf(err))
		}
	}
	return e.snapshots.ReadEach(ctx, versions, func(i int, content []byte) error {
		if err := w.write(changes[i], content); err != nil {
			return fmt.Errorf("write %s: %w", changes[i].Path, causeOf(err))
		}
		return nil
	})
}

// Tidy removes the half-written file that a kill may have left while changes were written.
func (e Editor) Tidy(changes []Change) {
	root, err := os.OpenRoot(e.top)
	if err != nil {
		return
	}
	defer root.Close()
	for _, change := range changes {
		_ = root.Remove(path.Join(path.Dir(change.Path), pendingName))
	}
}

// causeOf takes the system call and its path out of an error.
func causeOf(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

type writer struct{ root *os.Root }

var errChangedMeanwhile = errors.New("it changed meanwhile")

// check fails unless a path holds the change's old version, below real folders.
func (w writer) check(change Change) error {
	for dir := path.Dir(change.Path); dir != "."; dir = path.Dir(dir) {
		if info, err := w.root.Lstat(dir); err == nil && !info.IsDir() {
			return errChangedMeanwhile
		}
	}
	info, err := w.root.Lstat(change.Path)
	switch {
	case !change.Old.Exists() && (errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir()):
		return nil
	case err != nil:
		return err
	case !change.Old.Exists():
		return errChangedMeanwhile
	}
	var content bytes.Buffer
	if err := readContent(filepath.Join(w.root.Name(), change.Path), change.Old.Mode, &content); err != nil {
		return err
	}
	if objects.HashOf(content.Bytes()) != change.Old.Hash {
		return errChangedMeanwhile
	}
	return nil
}

// remove also removes the folders that it empties, unless the new version has them.
func (w writer) remove(change Change) error {
	if err := w.check(change); err != nil {
		return err
	}
	if err := w.root.Remove(change.Path); err != nil {
		return err
	}
	dir := path.Dir(change.Path)
	_ = w.root.Remove(path.Join(dir, pendingName)) // A kill may have left one.
	for depth := strings.Count(change.Path, "/"); depth > change.New.Folders && w.root.Remove(dir) == nil; depth-- {
		dir = path.Dir(dir)
	}
	return nil
}

func (w writer) write(change Change, content []byte) error {
	dir := path.Dir(change.Path)
	pending := path.Join(dir, pendingName)
	if err := w.check(change); err != nil {
		return err
	}
	if change.Old.Same(change.New) { // Unlike a new file, this works in a read-only folder.
		return w.root.Chmod(change.Path, fs.FileMode(change.New.Mode).Perm())
	}
	if err := cmp.Or(w.removeEmptyFolders(change.Path), w.root.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	_ = w.root.Remove(pending) // A kill may have left one.
	err := w.create(pending, change.New.Mode, content)
	if err == nil {
		err = w.check(change) // Again, since a large file takes a while to write.
	}
	if err == nil {
		err = w.root.Rename(pending, change.Path)
	}
	if err != nil {
		_ = w.root.Remove(pending)
	}
	return err
}

func (w writer) create(name string, mode objects.Mode, content []byte) error {
	if mode == objects.Link {
		return w.root.Symlink(filepath.FromSlash(string(content)), name)
	}
	file, err := w.root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	_ = file.Chmod(fs.FileMode(mode).Perm()) // Some file systems have no such bits.
	return errors.Join(err, file.Close())
}

// removeEmptyFolders makes way for a file. It fails at a folder that holds one.
func (w writer) removeEmptyFolders(name string) error {
	if info, err := w.root.Lstat(name); err != nil || !info.IsDir() {
		return nil
	}
	_ = w.root.Remove(path.Join(name, pendingName))
	items, _ := readFolder(filepath.Join(w.root.Name(), name))
	for _, it := range items {
		if err := w.removeEmptyFolders(name + "/" + it.name); err != nil {
			return err
		}
	}
	return w.root.Remove(name)
}

// A ConflictError says that nothing was written, because later changes were in the way.
type ConflictError struct{ Conflicts []Conflict }

func (e *ConflictError) Error() string {
	first := e.Conflicts[0]
	text := fmt.Sprintf("no file was changed, because of a conflict in %s: %s", first.Path, first.Reason)
	if more := len(e.Conflicts) - 1; more > 0 {
		text += fmt.Sprintf(" (and %d more)", more)
	}
	return text
}

// Apply plans changes and writes them, or fails with a [*ConflictError]. It keeps no
// record, so it is for folders that are Paddock's own.
func (s Snapshots) Apply(ctx context.Context, top string, changes []Change) error {
	return s.Edit(ctx, top, func(e Editor) error {
		plan, err := s.Plan(ctx, top, changes)
		switch {
		case err != nil:
			return err
		case len(plan.Conflicts) > 0:
			return &ConflictError{Conflicts: plan.Conflicts}
		}
		return e.Write(ctx, plan.Changes)
	})
}

// WriteOut makes the files in top those of a snapshot, within the snapshot's folders. It
// also deletes. What is skipped on either side stays as it is, and is returned.
func (s Snapshots) WriteOut(ctx context.Context, snapshot Snapshot, top string) ([]Skipped, error) {
	owner := "writing:" + rand.Text()
	// As the base, it makes ignored files count where it has them.
	base := snapshot
	base.Top = top
	present, err := s.Capture(ctx, Scope{Base: base}, func(taken Snapshot) error {
		return s.Put(Record{Owner: owner, Name: "present", Busy: true, Snapshots: []ID{taken.ID}})
	})
	defer func() { _ = robustio.RemoveAll(s.ownerDir(owner)) }()
	if err != nil {
		return nil, err
	}
	diff, err := s.Diff(present, snapshot)
	if err != nil {
		return nil, err
	}
	return diff.Skipped, s.Apply(ctx, top, diff.Changes)
}
