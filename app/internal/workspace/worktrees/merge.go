package worktrees

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/plural"
)

// Merged is what a merge did, or would do.
type Merged struct {
	// Into is the origin's branch, or its path if it has none.
	Into string `json:"into"`
	// Files is empty if the origin has all of the work already.
	Files []string `json:"files"`
	// Uncommitted is set where the work builds on uncommitted changes of the origin. It then
	// joins those in the working files, and nothing is committed.
	Uncommitted bool     `json:"uncommitted"`
	Notes       []string `json:"notes"`
}

// A ConflictError is a merge that changed nothing. [Worktrees.PrepareResolution] is the way on.
type ConflictError struct {
	Name  string   `json:"name"`
	Files []string `json:"files"`
	// Uncommitted is set where the other side is in the origin's working files.
	Uncommitted bool `json:"uncommitted"`
	// Unresolved is set where the worktree's files still have conflict markers.
	Unresolved bool `json:"unresolved"`
}

func (e *ConflictError) Error() string {
	what := "conflicts with newer commits"
	switch {
	case e.Unresolved:
		what = "still has conflict markers"
	case e.Uncommitted:
		what = "conflicts with the files in your checkout"
	}
	return fmt.Sprintf("nothing was merged, because the worktree %s %s: %s", e.Name, what, plural.List(e.Files))
}

// A plan is a merge that has been worked out, and has no conflict.
type plan struct {
	// head is the origin's commit, and tree what its next commit holds, if there is one.
	head, tree string
	// differences is the work that arrives.
	differences []difference
	files       update
}

// PreviewMerge returns what Merge would, and changes nothing.
func (w Worktrees) PreviewMerge(ctx context.Context, dir, name string) (Merged, error) {
	r, record, err := w.lockLive(ctx, dir, name)
	if err != nil {
		return Merged{}, err
	}
	defer r.unlock()
	work, p, err := r.tryMerge(ctx, record)
	if err != nil {
		return Merged{}, err
	}
	return r.summarize(ctx, record, work, p), nil
}

// Merge brings a worktree's committed, uncommitted and untracked work into its origin, whose own
// uncommitted changes stay. The message is for the commit of the uncommitted work, and may be
// empty. The worktree stays.
func (w Worktrees) Merge(ctx context.Context, dir, name, message string) (Merged, error) {
	r, record, err := w.lockLive(ctx, dir, name)
	if err != nil {
		return Merged{}, err
	}
	defer r.unlock()
	work, _, err := r.tryMerge(ctx, record)
	if err != nil {
		return Merged{}, err
	}
	if work.entangled {
		work, err = r.commitSubmodules(ctx, record, work, message)
	} else {
		work, err = r.commitWork(ctx, record, work, message, false)
	}
	if err != nil {
		return Merged{}, err
	}
	p, err := r.plan(ctx, record, work) // A hook may have changed what was committed.
	if err != nil {
		return Merged{}, err
	}
	merged := r.summarize(ctx, record, work, p)
	notes, err := r.apply(context.WithoutCancel(ctx), record, work, p)
	merged.Notes = append(merged.Notes, notes...)
	if err != nil {
		return merged, err
	}
	record.MergedAt = time.Now()
	_ = record.save() // Without it, blame is only less sure.
	return merged, nil
}

// MergedWork returns a test for whether what was done at some time, in the worktree at a path, has
// been merged into its origin by [Worktrees.Merge]. Several worktrees may have had that path.
func MergedWork(path string) func(at time.Time) bool {
	records, _ := readRecords(filepath.Dir(path)) // Listing them reports a damaged one.
	return func(at time.Time) bool {
		return slices.ContainsFunc(records, func(r *record) bool {
			return r.path() == path && !at.Before(r.CreatedAt.Truncate(time.Millisecond)) && at.Before(r.MergedAt)
		})
	}
}

func (r *repository) finishWriting(ctx context.Context, record *record) error {
	if record.Writing == nil {
		return nil
	}
	if err := r.originOf(record).rewriteLost(ctx, *record.Writing); err != nil {
		return err
	}
	record.Writing = nil
	return record.save()
}

func (r *repository) tryMerge(ctx context.Context, record *record) (w work, p plan, err error) {
	if err := r.checkIdle(ctx, record, false); err != nil {
		return w, p, err
	}
	origin := r.originOf(record)
	gitDir, err := origin.gitDir(ctx)
	if err != nil {
		return w, p, err
	}
	if operation := origin.operation(ctx, gitDir); operation != "" {
		return w, p, fmt.Errorf("a %s is in progress in %s: finish or abort it first", operation, origin.dir)
	}
	if lock := filepath.Join(gitDir, "index.lock"); exists(lock) {
		return w, p, fmt.Errorf("git is busy in %s: try again, or delete %s if no git is running", origin.dir, lock)
	}
	if err := r.finishWriting(ctx, record); err != nil {
		return w, p, err
	}
	if w, err = r.collect(ctx, record); err != nil {
		return w, p, err
	}
	p, err = r.plan(ctx, record, w)
	return w, p, err
}

func (r *repository) plan(ctx context.Context, record *record, w work) (p plan, err error) {
	origin := r.originOf(record)
	if p.head, err = origin.head(ctx); err != nil {
		return p, err
	}
	base, result := record.Start, w.all
	if !w.entangled {
		if p.tree, err = mergedTree(ctx, origin, record, w, p.head); err != nil {
			return p, err
		}
		if base, err = origin.treeOf(ctx, p.head); err != nil {
			return p, err
		}
		result = p.tree
	}
	if p.differences, err = origin.diff(ctx, base, result); err != nil {
		return p, err
	}
	if err := r.checkFilters(ctx, origin, pathsOf(p.differences)); err != nil {
		return p, err
	}
	if p.files.From, err = origin.filesAt(ctx, base, p.differences); err != nil {
		return p, err
	}
	var conflicts []string
	if p.files.To, conflicts, err = origin.mergeTrees(ctx, base, p.files.From, result); err != nil {
		return p, err
	}
	if len(conflicts) > 0 {
		return p, &ConflictError{Name: record.Name, Files: conflicts, Uncommitted: true}
	}
	if w.entangled {
		return p, nil
	}
	staged, err := origin.onlyStaged(ctx, pathsOf(p.differences), base, p.files.From, p.tree)
	if staged != "" {
		err = fmt.Errorf("nothing was merged, because it would replace the staged version of %s: commit or unstage it",
			staged)
	}
	return p, err
}

// mergedTree merges the worktree's own work with a commit.
func mergedTree(ctx context.Context, origin checkout, record *record, w work, head string) (string, error) {
	theirs, err := origin.draft(ctx, w.own, w.parents...)
	if err != nil {
		return "", err
	}
	tree, conflicts, err := origin.mergeCommits(ctx, head, theirs)
	if len(conflicts) > 0 {
		return "", &ConflictError{Name: record.Name, Files: conflicts}
	}
	return tree, err
}

// filesAt returns a tree with the working files that these differences concern put over it.
func (c checkout) filesAt(ctx context.Context, base string, differences []difference) (string, error) {
	affected, err := c.inTheWay(differences)
	if err != nil {
		return "", err
	}
	return c.overlay(ctx, base, affected)
}

func (r *repository) summarize(ctx context.Context, record *record, w work, p plan) Merged {
	origin := r.originOf(record)
	merged := Merged{
		Into: cmp.Or(origin.branch(ctx), origin.dir), Uncommitted: w.entangled,
		Files: append(pathsOf(p.differences), w.submodules()...), Notes: append([]string{}, w.notes...),
	}
	slices.Sort(merged.Files)
	merged.Files = slices.Compact(merged.Files)
	if !w.entangled && len(merged.Files) > 0 {
		merged.Notes = append(merged.Notes, r.noteSkippedPrograms(ctx, origin)...)
	}
	return merged
}

// branch is empty for a detached HEAD.
func (c checkout) branch(ctx context.Context) string {
	ref, _ := c.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// apply moves the branch last, so that merging again finishes a merge that was interrupted.
func (r *repository) apply(ctx context.Context, record *record, w work, p plan) (notes []string, _ error) {
	origin := r.originOf(record)
	commit, err := r.nextCommit(ctx, record, w, p)
	if err != nil {
		return nil, err
	}
	err = origin.write(ctx, p.files, func() error {
		record.Writing = &p.files
		return record.save()
	})
	if err != nil {
		return nil, err
	}
	notes = r.mergeSubmodules(ctx, r.foreign(record.path()), origin, p.differences, record.Branch)
	if commit != p.head {
		if err := origin.setIndex(ctx, p.differences); err != nil {
			return notes, err
		}
		if _, err := origin.Run(ctx, "update-ref", "-m", "merge "+record.Branch, "HEAD", commit, p.head); err != nil {
			return notes, err
		}
		_, _ = origin.Run(ctx, "update-ref", "ORIG_HEAD", p.head) // The reflog has it too.
		notes = append(notes, r.runHook(ctx, origin, "post-merge", "0")...)
	}
	record.Writing, record.Resolving = nil, nil
	switch {
	case w.entangled:
		return notes, r.setStart(ctx, record, record.StartOn, w.all)
	case record.Start != "":
		return notes, r.setStart(ctx, record, w.tip, w.all)
	}
	return notes, record.save()
}

// nextCommit returns the commit that the origin is to be at.
func (r *repository) nextCommit(ctx context.Context, record *record, w work, p plan) (string, error) {
	origin := r.originOf(record)
	if w.entangled {
		return p.head, nil
	}
	if committed, err := origin.treeOf(ctx, w.tip); err != nil || committed != w.own {
		changed := fmt.Errorf("files in the worktree %s changed while they were committed: merge again", record.Name)
		return "", cmp.Or(err, changed)
	}
	if origin.isAncestor(ctx, w.tip, p.head) {
		return p.head, nil
	}
	if origin.isAncestor(ctx, p.head, w.tip) {
		return w.tip, nil
	}
	if _, err := origin.identity(ctx); err != nil {
		return "", err
	}
	message := fmt.Sprintf("Merge branch '%s'", cmp.Or(branchIn(record.admin()), record.Branch))
	args := []string{"commit-tree", "-m", message, "-p", p.head, "-p", w.tip, p.tree}
	if r.trusted && origin.signs(ctx) {
		args = append(args, "-S")
	}
	return origin.withPrograms.Line(ctx, args...)
}
