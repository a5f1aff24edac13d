package worktrees

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// fromDisk lets git read another repository on this disk, and reach no other.
const fromDisk = "GIT_ALLOW_PROTOCOL=file"

// cloneSubmodules gives a new checkout the submodules that another has, from that one's objects.
// Prefix is the path of both in their superproject.
func (r *repository) cloneSubmodules(ctx context.Context, from, to checkout, prefix string) (notes []string, _ error) {
	if !exists(to.abs(".gitmodules")) {
		return nil, nil
	}
	entries, err := to.List(ctx, "ls-tree", "-r", "-z", "HEAD")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		facts, name, _ := strings.Cut(entry, "\t")
		commit, isSubmodule := strings.CutPrefix(facts, submoduleMode+" commit ")
		if !isSubmodule || !isRealFolder(to.abs(name)) {
			continue
		}
		source, clone := r.foreign(from.abs(name)), r.foreign(to.abs(name))
		if !source.has(ctx, commit) {
			notes = append(notes, fmt.Sprintf(
				`The submodule %s is empty, because your checkout lacks it: run "git submodule update --init".`,
				path.Join(prefix, name)))
			continue
		}
		if err := clone.cloneAt(ctx, source, commit); err != nil {
			return nil, fmt.Errorf("copy the submodule %s: %w", path.Join(prefix, name), err)
		}
		inner, err := r.cloneSubmodules(ctx, source, clone, path.Join(prefix, name))
		if err != nil {
			return nil, err
		}
		notes = append(notes, inner...)
	}
	return notes, nil
}

func (c checkout) has(ctx context.Context, commit string) bool {
	if !exists(c.abs(".git")) {
		return false
	}
	_, err := c.Run(ctx, "cat-file", "-e", commit)
	return err == nil
}

// cloneAt keeps the clone's git folder inside it, so that it can be moved.
func (c checkout) cloneAt(ctx context.Context, source checkout, commit string) error {
	_, err := c.WithEnv(fromDisk).Run(ctx,
		"clone", "--quiet", "--no-checkout", "--origin=origin", "--", source.dir, ".")
	if err != nil {
		return err
	}
	if url, err := source.Line(ctx, "config", "remote.origin.url"); err == nil {
		if _, err := c.Run(ctx, "config", "--", "remote.origin.url", url); err != nil {
			return err
		}
	}
	_, err = c.Run(ctx, "checkout", "--quiet", "--detach", "--no-recurse-submodules", commit)
	return err
}

// checkSubmodules refuses a submodule that lacks the commit which the index has for it. A merge or
// a rebase leaves it so, and committing it would take back somebody's update.
func (c checkout) checkSubmodules(ctx context.Context, changes []change) error {
	for _, change := range changes {
		if change.stagedMode != submoduleMode || change.onlyStaged || !isRealFolder(c.abs(change.path)) {
			continue
		}
		inner := checkout{Git: c.In(c.abs(change.path))}
		if !change.submodule || !inner.isAncestor(ctx, change.stagedID, "HEAD") {
			return fmt.Errorf(`the submodule %s lacks the commit %.12s that is recorded for it: in %s, `+
				`run "git submodule update", or "git add" it to record the commit that it is at`,
				change.path, change.stagedID, c.dir)
		}
	}
	return nil
}

// commitSubmodules commits inside each, and returns the worktree's work after that.
func (r *repository) commitSubmodules(ctx context.Context, record *record, w work, message string) (work, error) {
	if len(w.submodules()) == 0 {
		return w, nil
	}
	files := r.checkout(record.path())
	who, err := files.identity(ctx)
	if err != nil {
		return w, err
	}
	for _, name := range w.submodules() {
		if err := r.commitSubmodule(ctx, files.abs(name), who, r.messageFor(ctx, record, message)); err != nil {
			return w, fmt.Errorf("commit the work in the submodule %s: %w", name, err)
		}
	}
	return r.collect(ctx, record)
}

func (r *repository) commitSubmodule(ctx context.Context, dir string, who identity, message string) error {
	c := r.foreign(dir)
	c.withPrograms = c.WithEnv(who.env()...)
	changes, err := c.changes(ctx)
	if err != nil {
		return err
	}
	if err := c.checkSubmodules(ctx, changes); err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(change change) bool { return change.nested })
	for _, change := range changes {
		if change.submodule {
			err = errors.Join(err, r.commitSubmodule(ctx, c.abs(change.path), who, message))
		}
	}
	if err != nil {
		return err
	}
	before, beforeErr := c.treeOf(ctx, "HEAD")
	tree, err := c.overlay(ctx, "HEAD", changes)
	if err := errors.Join(beforeErr, err); err != nil || tree == before {
		return err
	}
	return c.commit(ctx, tree, message)
}

// mergeSubmodules copies the commits that a merge refers to from one checkout's submodules into the
// other's, on a branch, and moves each submodule forward where that overwrites nothing.
func (r *repository) mergeSubmodules(
	ctx context.Context, from, to checkout, differences []difference, branch string,
) (notes []string) {
	for _, d := range differences {
		source, target := r.foreign(from.abs(d.path)), r.foreign(to.abs(d.path))
		if d.newMode != submoduleMode || !source.has(ctx, d.newID) {
			continue
		}
		if err := target.advance(ctx, source, d.newID, branch); err != nil {
			notes = append(notes, fmt.Sprintf("The submodule %s was not moved to %.12s: %v", target.dir, d.newID, err))
			continue
		}
		notes = append(notes, fmt.Sprintf("The submodule %s is now at %.12s: push it if that commit is new.",
			d.path, d.newID))
		inner, _ := target.diff(ctx, d.oldID, d.newID) // A new submodule has no old commit.
		notes = append(notes, r.mergeSubmodules(ctx, source, target, inner, branch)...)
	}
	return notes
}

func (c checkout) advance(ctx context.Context, source checkout, commit, branch string) error {
	if !exists(c.abs(".git")) {
		if err := os.MkdirAll(c.dir, 0o777); err != nil { //nolint:gosec // As git makes folders.
			return err
		}
		return c.cloneAt(ctx, source, commit)
	}
	_, err := c.WithEnv(fromDisk).Run(ctx,
		"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", source.dir, commit+":refs/heads/"+branch)
	if err == nil {
		_, err = c.Run(ctx, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
	}
	return err
}
