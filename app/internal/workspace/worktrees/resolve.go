package worktrees

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/git"
)

// PrepareResolution brings the origin's side of a conflict into the worktree, with markers, and
// returns the message that asks an agent to resolve them. The origin does not change.
func (w Worktrees) PrepareResolution(ctx context.Context, dir, name string) (string, error) {
	r, record, err := w.lockLive(ctx, dir, name)
	if err != nil {
		return "", err
	}
	defer r.unlock()
	work, p, err := r.tryMerge(ctx, record)
	conflict, ok := errors.AsType[*ConflictError](err)
	switch {
	case !ok:
		return "", cmp.Or(err, fmt.Errorf("the worktree %s has no conflict: merge it", record.Name))
	case conflict.Unresolved:
		return resolutionPrompt(conflict.Files), nil
	case conflict.Uncommitted || record.Start != "":
		err = r.markFiles(ctx, record, work, p.head)
	default:
		record.Resolving = conflict.Files
		err = r.startMerge(ctx, record, work, p.head)
	}
	return resolutionPrompt(record.Resolving), err
}

// startMerge leaves the worktree as "git merge" does at a conflict.
func (r *repository) startMerge(ctx context.Context, record *record, w work, head string) error {
	if _, err := r.commitWork(ctx, record, w, "", false); err != nil {
		return err
	}
	if err := record.save(); err != nil {
		return err
	}
	files, ctx := r.checkout(record.path()), context.WithoutCancel(ctx)
	_, err := files.withPrograms.Run(ctx,
		"merge", "--no-commit", "--no-ff", "--no-autostash", "--no-overwrite-ignore", head)
	isConflict := git.ExitCode(err) == 1 && files.operation(ctx, record.admin()) == "merge"
	if err != nil && !isConflict {
		return err
	}
	// Git moves no submodule. The next merge names any that stays behind.
	fork, err := files.Line(ctx, "merge-base", "HEAD", head)
	if err != nil {
		return err
	}
	arrived, err := files.diff(ctx, fork, head)
	r.mergeSubmodules(ctx, r.originOf(record), files, arrived, "paddock-merge")
	return err
}

// markFiles is for a conflict that involves uncommitted work of the origin. The worktree gets
// the origin's files, and counts as started with them from then on.
func (r *repository) markFiles(ctx context.Context, record *record, w work, head string) (err error) {
	origin := r.originOf(record)
	startOn, base := record.StartOn, record.Start
	if base == "" {
		if startOn, err = origin.Line(ctx, append([]string{"merge-base", head}, w.parents...)...); err != nil {
			return err
		}
		if base, err = origin.treeOf(ctx, startOn); err != nil {
			return err
		}
	}
	differences, err := origin.diff(ctx, base, w.all)
	if err != nil {
		return err
	}
	theirs, err := origin.filesAt(ctx, base, differences)
	if err != nil {
		return err
	}
	marked, conflicts, err := origin.mergeTrees(ctx, base, w.all, theirs)
	if err != nil {
		return err
	}
	for _, path := range conflicts {
		// Nothing would show that it was left unresolved, and the next merge would overwrite it.
		if text, _ := origin.Run(ctx, "cat-file", "blob", marked+":"+path); !hasMarkers([]byte(text)) {
			return fmt.Errorf("the conflict in %s is not one of lines, so an agent can't resolve it: "+
				"make that file the same in your checkout and in %s", path, record.path())
		}
	}
	ctx = context.WithoutCancel(ctx)
	record.Resolving = conflicts
	if err := r.checkout(record.path()).write(ctx, update{From: w.all, To: marked}, record.save); err != nil {
		return err
	}
	return r.setStart(ctx, record, startOn, theirs)
}

func resolutionPrompt(files []string) string {
	var list strings.Builder
	for _, file := range files {
		// In a chat, " @" would make the rest of a name a mention.
		list.WriteString("- " + strings.ReplaceAll(strconv.Quote(file), " @", ` \x40`) + "\n")
	}
	return "The work in this worktree conflicts with changes in the checkout that it is to be merged into. " +
		"Those changes have now been merged into this worktree, with conflicts in these files " +
		"(paths are from the top of the worktree):\n\n" + list.String() + "\n" +
		"In each conflict the first side is this worktree's, and the second is the other checkout's. " +
		"Edit the files so that they keep the intent of both sides, and remove the conflict markers. " +
		"If a file has no markers, one side deleted it or it is binary: leave the right version in place. " +
		"Do not commit, and do not abort the merge."
}
