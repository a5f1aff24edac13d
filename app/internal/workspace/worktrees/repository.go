package worktrees

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/git"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// A repository is one whose worktrees this process has locked.
type repository struct {
	Worktrees
	// dir is the folder that was asked about, top its checkout, and root the main checkout.
	dir, top, root string
	gitDir         string
	// home is the folder of its worktrees.
	home     string
	trusted  bool
	lacksLFS bool
	// git runs in top, and runs none of the repository's programs.
	git     git.Git
	records []*record
	unlock  func()
}

// withoutLFS leaves pointer files as they are, where git would fail for want of git-lfs.
const withoutLFS = "GIT_CONFIG_PARAMETERS='filter.lfs.process=' 'filter.lfs.smudge=' 'filter.lfs.clean=' " +
	"'filter.lfs.required=false'"

func (w Worktrees) locate(ctx context.Context, dir string) (*repository, error) {
	dir = workspace.Resolve(dir)
	place, inWorktree := store.WorktreeAt(dir)
	if inWorktree && !workspace.IsFolder(place.Root) {
		return nil, problem.Invalidf(`the repository of this worktree is no longer at %s. `+
			`If you moved it, run "paddock worktrees list" in its new folder`, place.Root)
	}
	if inWorktree && (!workspace.IsFolder(dir) || !exists(filepath.Join(place.Path, ".git"))) {
		dir = place.Root
	}
	if !workspace.IsFolder(dir) {
		return nil, problem.Invalidf("%s is not a folder", dir)
	}
	program, err := git.Find(os.Environ())
	if err != nil {
		return nil, fmt.Errorf("worktrees need git: %w", err)
	}
	out, err := program.In(dir).Line(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	top, gitDir, _ := strings.Cut(out, "\n")
	switch {
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, problem.Invalidf("%s is not in a git repository, which worktrees need", dir)
	case err != nil:
		return nil, err
	case strings.HasPrefix(top, "--"):
		return nil, errOldGit
	}
	r := &repository{Worktrees: w, dir: dir, top: workspace.Resolve(top), gitDir: workspace.Resolve(gitDir)}
	if home, _ := os.UserHomeDir(); repo.CoversOnlyItself(r.top, home) {
		return nil, problem.Invalidf("the repository of %s is your whole home folder, so it gets no worktrees", dir)
	}
	r.root = store.WorkspaceAt(r.top).Root
	r.home = r.findHome()
	if _, err := locate.Find("git-lfs", os.Environ()); err != nil {
		r.lacksLFS = true
		program = program.WithEnv(withoutLFS)
	}
	r.git = program.In(r.top)
	r.trusted, err = w.trust.Covers(ctx, r.top)
	return r, err
}

var errOldGit = errors.New("worktrees need git 2.38 or later: update git")

// lock waits for other Paddocks, and finishes what a killed one left half done.
func (w Worktrees) lock(ctx context.Context, dir string) (*repository, error) {
	r, err := w.locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(r.home, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(r.home, ".lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock the worktrees of %s: %w", r.root, err)
	}
	r.unlock = func() { _ = lock.Close() }
	if r.findHome() != r.home { // A repository that has moved claimed it meanwhile.
		r.unlock()
		return w.lock(ctx, dir)
	}
	if err := r.load(context.WithoutCancel(ctx)); err != nil {
		r.unlock()
		return nil, err
	}
	return r, nil
}

func (r *repository) load(ctx context.Context) (err error) {
	if r.records, err = readRecords(r.home); err != nil {
		return err
	}
	if err := r.claimHome(); err != nil {
		return err
	}
	for _, record := range r.records {
		if err := r.recover(ctx, record); err != nil {
			return fmt.Errorf("finish the last change to the worktree %s: %w", record.Name, err)
		}
	}
	r.records = slices.DeleteFunc(r.records, func(record *record) bool { return !exists(record.file()) })
	slices.SortFunc(r.records, compareRecords)
	_ = os.RemoveAll(filepath.Join(r.home, stagingFolder)) // The next lock tries again.
	return nil
}

// recover brings a record to a state of rest.
func (r *repository) recover(ctx context.Context, record *record) error {
	hasFolder := exists(record.path())
	switch record.State {
	case creating:
		if hasFolder {
			return record.enter(ready)
		}
		return r.abandon(ctx, record)
	case removing:
		if hasFolder && !exists(record.leftovers()) {
			return r.markReady(ctx, record)
		}
		return r.finishRemoval(ctx, record)
	case restoring:
		return r.finishRestore(ctx, record)
	case purging:
		return r.finishPurge(ctx, record)
	case removed:
		if record.Snapshot == "" && record.checkOwned() == nil { // The user has moved it back.
			return r.markReady(ctx, record)
		}
	case ready:
		if !hasFolder {
			return r.noteDeleted(ctx, record)
		}
		if isRealFolder(record.path()) && !exists(filepath.Join(record.path(), ".git")) && exists(record.admin()) {
			return record.link(record.path())
		}
	}
	return nil
}

// lockLive also finds a worktree, which must be there and be Paddock's.
func (w Worktrees) lockLive(ctx context.Context, dir, name string) (*repository, *record, error) {
	r, err := w.lock(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	record, err := r.find(name)
	switch {
	case err != nil:
	case record.State == removed:
		err = problem.Invalidf(`the worktree %s was removed: bring it back with "paddock worktrees restore %[1]s"`,
			record.Name)
	default:
		err = record.checkOwned()
	}
	if err != nil {
		r.unlock()
		return nil, nil, err
	}
	return r, record, nil
}

// checkout returns one of the repository's.
func (r *repository) checkout(dir string) checkout {
	c := r.foreign(dir)
	if r.trusted {
		c.withPrograms = c.AsUser()
	}
	return c
}

// foreign returns a checkout that the repository's trust does not cover, such as a submodule.
func (r *repository) foreign(dir string) checkout {
	g := r.git.In(dir)
	return checkout{Git: g, withPrograms: g, dir: dir, scratch: filepath.Join(r.home, stagingFolder)}
}

// originOf falls back on the main checkout.
func (r *repository) originOf(record *record) checkout {
	if exists(filepath.Join(record.Origin, ".git")) {
		return r.checkout(record.Origin)
	}
	return r.checkout(r.root)
}

func (w Worktrees) redact(text string) string { return w.store.Known().Redactor().String(text) }

// redacted is for the error of a hook or a remote, which may print a secret.
func (w Worktrees) redacted(err error) error { return errors.New(w.redact(err.Error())) }
