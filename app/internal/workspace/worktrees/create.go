package worktrees

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// Start says which files a new worktree has. By default they are those of the checkout's last
// commit, since what is uncommitted may be another agent's half-done work, or private.
type Start struct {
	// Changes adds the checkout's uncommitted and untracked files.
	Changes bool
	// Snapshot gives it the files of a snapshot of the checkout, on the commit of that time.
	Snapshot snapshots.ID
}

// Check fails unless a worktree can be made for a folder.
func (w Worktrees) Check(ctx context.Context, dir string) error {
	r, err := w.locate(ctx, dir)
	if err == nil {
		_, err = r.startCommit(ctx)
	}
	return err
}

func (r *repository) startCommit(ctx context.Context) (string, error) {
	head, err := r.checkout(r.top).head(ctx)
	if err != nil && ctx.Err() == nil {
		err = problem.Invalidf("%s has no commit yet, and a worktree starts from one: commit first", r.top)
	}
	return head, err
}

// Open returns the worktree of this name, which it makes if there is none.
func (w Worktrees) Open(ctx context.Context, dir, name string, start Start) (Worktree, error) {
	if err := CheckName(name); err != nil {
		return Worktree{}, err
	}
	r, err := w.lock(ctx, dir)
	if err != nil {
		return Worktree{}, err
	}
	defer r.unlock()
	var notes []string
	record := named(r.records, name)
	if record == nil || record.State == removed {
		record, notes, err = r.create(ctx, name, start)
	} else {
		err = record.checkOwned()
		if start != (Start{}) {
			notes = []string{"The worktree " + record.Name + " exists already, so it keeps its own files."}
		}
	}
	if err != nil {
		return Worktree{}, err
	}
	tree := record.worktree()
	tree.Notes = notes
	subfolder, err := filepath.Rel(r.top, r.dir)
	if err != nil {
		return tree, err
	}
	tree.Dir = filepath.Join(tree.Path, subfolder)
	return tree, os.MkdirAll(tree.Dir, 0o777) //nolint:gosec // As git makes folders. This one may have no tracked file.
}

// create fills a folder out of sight, so that a worktree appears whole or not at all.
func (r *repository) create(ctx context.Context, name string, start Start) (_ *record, notes []string, err error) {
	head, err := r.startCommit(ctx)
	if err != nil {
		return nil, nil, err
	}
	if start.Snapshot != "" {
		head = r.commitOf(ctx, start.Snapshot, head)
	}
	made := &record{
		ID: strings.ToLower(rand.Text()[:8]), Name: name, State: creating, Origin: r.top, GitDir: r.gitDir,
		CreatedAt: time.Now(), Head: head, home: r.home,
	}
	if exists(made.path()) {
		return nil, nil, fmt.Errorf("%s exists, and Paddock did not make it: choose another name", made.path())
	}
	if made.Branch, err = r.freeBranch(ctx, name); err != nil {
		return nil, nil, err
	}
	if made.Port, err = freePort(ctx, filepath.Dir(r.home)); err != nil {
		return nil, nil, err
	}
	if err := made.save(); err != nil {
		return nil, nil, err
	}
	if notes, err = r.fill(ctx, made, start); err == nil {
		err = made.link(made.staging())
	}
	if err == nil {
		err = robustio.Rename(made.staging(), made.path())
	}
	if err != nil {
		undoErr := r.abandon(context.WithoutCancel(ctx), made)
		return nil, nil, fmt.Errorf("make the worktree %s: %w", name, errors.Join(err, undoErr))
	}
	if err := made.enter(ready); err != nil {
		return nil, nil, err
	}
	noCommit := strings.Repeat("0", len(head))
	return made, append(notes, r.runHook(ctx, r.checkout(made.path()), "post-checkout", noCommit, head, "1")...), nil
}

func (r *repository) fill(ctx context.Context, record *record, start Start) ([]string, error) {
	origin, files := r.checkout(r.top), r.checkout(record.staging())
	if _, err := r.git.Run(ctx, "branch", "--no-track", "--", record.Branch, record.Head); err != nil {
		return nil, err
	}
	notes, err := r.checkOut(ctx, record)
	if err != nil {
		return nil, err
	}
	var more []string
	if start.Snapshot != "" {
		more, err = r.copySnapshot(ctx, start.Snapshot, files)
	} else {
		more, err = copyChanges(ctx, origin, files, start.Changes)
	}
	if err != nil {
		return nil, err
	}
	notes = append(notes, more...)
	if err := includeIgnored(ctx, origin, files, record); err != nil || start == (Start{}) {
		return notes, err
	}
	started, err := gather(ctx, files, record)
	if err != nil || len(started.uncommitted) == 0 {
		return notes, err
	}
	return notes, r.setStart(ctx, record, record.Head, started.all)
}

// register makes git's folder for a worktree, and an empty working folder in staging.
func (r *repository) register(ctx context.Context, record *record) error {
	_, err := r.git.Run(ctx, "worktree", "add", "--quiet", "--no-checkout", "--", record.staging(), record.Branch)
	return err
}

// checkOut writes the branch's files and submodules into staging.
func (r *repository) checkOut(ctx context.Context, record *record) ([]string, error) {
	if err := r.register(ctx, record); err != nil {
		return nil, err
	}
	files := r.checkout(record.staging())
	if _, err := files.withPrograms.Run(ctx, "reset", "--hard", "--quiet", "--no-recurse-submodules"); err != nil {
		return nil, err
	}
	return r.cloneSubmodules(ctx, r.originOf(record), files, "")
}

// copyChanges copies the uncommitted files if they are wanted, and says what stays behind.
func copyChanges(ctx context.Context, from, to checkout, wanted bool) (notes []string, _ error) {
	changes, err := from.changes(ctx)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	if !wanted {
		count := plural.Count(len(changes), "uncommitted file")
		return []string{"It starts without the " + count + " of your checkout (see --with-changes)."}, nil
	}
	changes = slices.DeleteFunc(changes, func(c change) bool {
		if c.submodule || c.nested {
			notes = append(notes, c.path+" is a repository of its own, so its changes were not copied.")
		}
		return c.submodule || c.nested
	})
	return notes, copyFiles(from, to, changes)
}

// includeIgnored leaves the files that a snapshot has brought as they are.
func includeIgnored(ctx context.Context, from, to checkout, record *record) (err error) {
	if record.Included, err = from.ignoredToCopy(ctx); err != nil {
		return err
	}
	var missing []change
	for _, path := range record.Included {
		if !exists(to.abs(path)) {
			missing = append(missing, change{path: path})
		}
	}
	return copyFiles(from, to, missing)
}

// abandon takes back a creation that did not finish. Nobody has worked in its folder.
func (r *repository) abandon(ctx context.Context, record *record) error {
	if err := errors.Join(os.RemoveAll(record.staging()), os.RemoveAll(record.admin())); err != nil {
		return err
	}
	// It fails, as it should, unless the branch is still where it was made.
	_, _ = r.git.Run(ctx, "update-ref", "-d", "refs/heads/"+record.Branch, record.Head)
	return r.forget(ctx, record)
}

// forget deletes a record and its refs.
func (r *repository) forget(ctx context.Context, record *record) error {
	commands, err := r.git.Run(ctx, "for-each-ref", "--format=delete %(refname)", record.ref(""))
	if err != nil {
		return err
	}
	if _, err := r.git.Feed(ctx, commands, "update-ref", "--stdin"); err != nil {
		return err
	}
	return os.Remove(record.file())
}

// freePort returns one that nothing listens on, and that no worktree has. It is below the ports
// that systems hand out to connections, so it stays free.
func freePort(ctx context.Context, allHomes string) (int, error) {
	const first, last = 21000, 29999
	taken := map[int]bool{}
	homes, _ := os.ReadDir(allHomes)
	for _, home := range homes {
		records, _ := readRecords(filepath.Join(allHomes, home.Name())) // Another repository's trouble stops nothing.
		for _, record := range records {
			taken[record.Port] = true
		}
	}
	for port := first; port <= last; port++ {
		if taken[port] {
			continue
		}
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf(`no port from %d to %d is free: see "paddock worktrees purge"`, first, last)
}
