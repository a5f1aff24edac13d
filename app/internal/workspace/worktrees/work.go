package worktrees

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// work is all that a worktree holds.
type work struct {
	// tip is its HEAD. Parents has that, and the other side of a merge in progress.
	tip     string
	parents []string
	// all is the tree of its files. Own is that without the uncommitted work that it was started with.
	all, own string
	// entangled is set where it has built on that work, so that no commit can hold its own alone.
	entangled bool
	// uncommitted is what takes tip to all.
	uncommitted []change
	notes       []string
}

// operation names the one that waits for the user in the checkout of a git folder, or returns "".
func (c checkout) operation(ctx context.Context, gitDir string) string {
	if exists(filepath.Join(gitDir, "rebase-merge")) || exists(filepath.Join(gitDir, "rebase-apply")) {
		return "rebase"
	}
	if exists(filepath.Join(gitDir, "MERGE_HEAD")) {
		return "merge"
	}
	// These two are refs, so they need not be files. Git answers with a line for each.
	out, _ := c.Feed(ctx, "CHERRY_PICK_HEAD\nREVERT_HEAD\n", "cat-file", "--batch-check=%(objecttype)")
	switch slices.Index(strings.Split(out, "\n"), "commit") {
	case 0:
		return "cherry-pick"
	case 1:
		return "revert"
	default:
		return ""
	}
}

// collect changes nothing but git's store of objects.
func (r *repository) collect(ctx context.Context, record *record) (work, error) {
	w, err := gather(ctx, r.checkout(record.path()), record)
	if err != nil {
		return w, err
	}
	return w, r.originOf(record).checkIncluded(ctx, record, w.parents)
}

func gather(ctx context.Context, files checkout, record *record) (w work, err error) {
	if operation := files.operation(ctx, record.admin()); operation != "" && operation != "merge" {
		return w, fmt.Errorf("a %s is in progress in %s: finish or abort it first", operation, files.dir)
	}
	if w.tip, err = files.head(ctx); err != nil {
		return w, err
	}
	merging, _ := os.ReadFile(filepath.Join(record.admin(), "MERGE_HEAD"))
	w.parents = append([]string{w.tip}, strings.Fields(string(merging))...)
	changes, err := files.changes(ctx)
	if err != nil {
		return w, err
	}
	if err := files.checkSubmodules(ctx, changes); err != nil {
		return w, err
	}
	included := setOf(record.Included)
	suspects, err := files.stagedConflicts(ctx)
	if err != nil {
		return w, err
	}
	suspects = append(suspects, record.Resolving...)
	for _, change := range changes {
		switch {
		case change.nested:
			w.notes = append(w.notes, change.path+" is a repository of its own, so it stays in the worktree.")
		case !included[change.path]:
			w.uncommitted = append(w.uncommitted, change)
		}
		if change.unmerged {
			suspects = append(suspects, change.path)
		}
	}
	slices.Sort(suspects)
	if marked := slices.DeleteFunc(slices.Compact(suspects), files.lacksMarkers); len(marked) > 0 {
		return w, &ConflictError{Name: record.Name, Files: marked, Unresolved: true}
	}
	if w.all, err = files.overlay(ctx, w.tip, w.uncommitted); err != nil {
		return w, err
	}
	w.own = w.all
	if record.Start != "" {
		err = w.separate(ctx, files, record)
	}
	return w, err
}

// separate tells the worktree's own work from the uncommitted work that it was started with.
func (w *work) separate(ctx context.Context, files checkout, record *record) error {
	brought, broughtErr := files.diff(ctx, record.StartOn, record.Start)
	edited, editedErr := files.diff(ctx, record.Start, w.all)
	committed, committedErr := files.diff(ctx, record.StartOn, w.tip)
	err := errors.Join(broughtErr, editedErr, committedErr)
	w.entangled = len(common(pathsOf(brought), pathsOf(slices.Concat(edited, committed)))) > 0
	if err != nil || w.entangled {
		return err
	}
	isBrought := setOf(pathsOf(brought))
	own := slices.DeleteFunc(slices.Clone(w.uncommitted), func(c change) bool { return isBrought[c.path] })
	w.own, err = files.overlay(ctx, w.tip, own)
	return err
}

func (w work) submodules() (paths []string) {
	for _, change := range w.uncommitted {
		if change.submodule {
			paths = append(paths, change.path)
		}
	}
	return paths
}

// stagedConflicts lists the files that had a conflict in git's last merge or rebase, and were then
// staged. Git takes that for resolving them, whatever they hold, and remembers them past the commit.
func (c checkout) stagedConflicts(ctx context.Context) (paths []string, _ error) {
	entries, err := c.List(ctx, "ls-files", "-z", "--resolve-undo")
	for _, entry := range entries {
		_, path, _ := strings.Cut(entry, "\t")
		paths = append(paths, path)
	}
	return paths, err
}

var conflictMarker = lazyregexp.New(`(?m)^(<{7,}|>{7,}) `)

func hasMarkers(text []byte) bool {
	return bytes.IndexByte(text, 0) < 0 && conflictMarker().Match(text)
}

func (c checkout) lacksMarkers(path string) bool {
	if info, err := os.Lstat(c.abs(path)); err != nil || !info.Mode().IsRegular() {
		return true
	}
	text, _ := os.ReadFile(c.abs(path))
	return !hasMarkers(text)
}

// setStart records which uncommitted work of the worktree is the origin's.
func (r *repository) setStart(ctx context.Context, record *record, commit, tree string) error {
	refs := fmt.Sprintf("update %s %s\nupdate %s %s\n", record.ref("start"), tree, record.ref("start-on"), commit)
	if _, err := r.git.Feed(ctx, refs, "update-ref", "--stdin"); err != nil {
		return err
	}
	record.StartOn, record.Start = commit, tree
	return record.save()
}
