package changes

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
)

// warnings says what an intent can't take back, and whose work it may take with it.
func (c Changes) warnings(ctx context.Context, in intent) []string {
	warnings := []string{}
	if in.resumes {
		warnings = append(warnings, "The last undo or redo was stopped half-way. This completes the files.")
	}
	isMerged := worktrees.MergedWork(in.step.Top)
	if slices.ContainsFunc(in.runs, func(run Run) bool { return isMerged(run.record.At) }) {
		warnings = append(warnings, "This work has been merged. Only the worktree changes, until you merge it again.")
	}
	touched := map[string]bool{}
	for _, change := range in.changes {
		touched[change.Path] = true
	}
	isLeft := func(change snapshots.Change) bool { return !touched[change.Path] }
	for _, run := range in.runs {
		diff, _ := c.snapshots.Diff(run.Before, run.After) // The intent has read the same.
		diff.Changes = slices.DeleteFunc(diff.All(), isLeft)
		warnings = slices.Concat(warnings, c.whatStays(run, diff), c.whoElse(ctx, run, diff))
	}
	if slices.ContainsFunc(in.runs, func(run Run) bool { return run.notes.RanCommands || run.Interrupted }) {
		warnings = append(warnings, "Whatever commands did to ignored files or outside the folder is not taken back.")
	}
	return warnings
}

func (c Changes) whatStays(run Run, diff snapshots.Diff) (warnings []string) {
	outside, edited := c.unseenEdits(run)
	warnings = DescribeSkipped("Not taken back", slices.Concat(edited, diff.Skipped))
	warnings = append(warnings, run.describeOthers("Not taken back")...)
	if len(outside) > 0 {
		warnings = append(warnings, fmt.Sprintf("Not taken back (outside the folder): %s.", plural.List(outside)))
	}
	if movedIn := slices.Sorted(maps.Keys(run.movedIn())); len(movedIn) > 0 {
		const format = "Not deleted (moved here from an ignored path or from outside, so it may be the only copy): %s."
		warnings = append(warnings, fmt.Sprintf(format, plural.List(movedIn)))
	}
	if before, after := run.Before.Head, run.After.Head; before != after {
		const format = "Run %d moved HEAD from %s to %s. Commits and branches stay: only the working files go back."
		warnings = append(warnings, fmt.Sprintf(format, run.Number, shortCommit(before), shortCommit(after)))
	}
	return warnings
}

// describeOthers returns a sentence that starts with lead, if others changed files during the run.
func (r Run) describeOthers(lead string) []string {
	if len(r.notes.ByOthers) == 0 {
		return nil
	}
	const format = "%s (changes that you or another program made during run %d): %s."
	return []string{fmt.Sprintf(format, lead, r.Number, plural.List(r.notes.ByOthers))}
}

// DescribeSkipped returns a sentence for each reason, which starts with lead.
func DescribeSkipped(lead string, files []snapshots.Skipped) (sentences []string) {
	byReason := map[snapshots.Reason][]string{}
	listed := map[string]bool{}
	for _, file := range files {
		if !listed[file.Path] {
			listed[file.Path] = true
			byReason[file.Reason] = append(byReason[file.Reason], file.Path)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		sentences = append(sentences, fmt.Sprintf("%s (%s): %s.", lead, reason, plural.List(byReason[reason])))
	}
	return sentences
}

func shortCommit(hash string) string {
	if hash == "" {
		return "no commit"
	}
	return hash[:min(len(hash), 7)]
}

// namesOf returns the start of each session's title, with that of its id.
func (c Changes) namesOf(ctx context.Context, sessionIDs []string) (names []string) {
	for _, id := range sessionIDs {
		session, _ := c.store.Session(ctx, id) // The id is enough.
		names = append(names, fmt.Sprintf("%.40q (%.8s)", session.Title, id))
	}
	return names
}

func (c Changes) whoElse(ctx context.Context, run Run, diff snapshots.Diff) (warnings []string) {
	others, _ := c.store.RunsDuring(ctx, run.ID) // A warning is not worth failing for.
	var sessions []string
	for _, other := range others {
		if reaches(other, run.After.Top, diff.Changes) && !slices.Contains(sessions, other.SessionID) {
			sessions = append(sessions, other.SessionID)
		}
	}
	if len(sessions) > 0 {
		const format = "Another session ran in this folder during run %d, and may have made some of these changes: %s."
		warnings = append(warnings, fmt.Sprintf(format, run.Number, plural.List(c.namesOf(ctx, sessions))))
	}
	if run.Interrupted {
		const format = "Run %d was interrupted, and its changes were recorded later. Some of them may be yours."
		return append(warnings, fmt.Sprintf(format, run.Number))
	}
	var unexplained, mixed []string
	for _, change := range diff.Changes {
		if slices.Contains(run.notes.Mixed, change.Path) {
			mixed = append(mixed, change.Path)
		}
		if _, edited := slices.BinarySearch(run.notes.Edited, filepath.Join(run.After.Top, change.Path)); !edited {
			unexplained = append(unexplained, change.Path)
		}
	}
	if len(mixed) > 0 {
		const format = "You or another program changed these during run %d in the same lines, " +
			"and that is taken back too: %s."
		warnings = append(warnings, fmt.Sprintf(format, run.Number, plural.List(mixed)))
	}
	if len(unexplained) > 0 {
		format := "No edit tool or command of run %d wrote these, so they may be changes of yours: %s."
		if run.notes.RanCommands {
			format = "Changed by a command of run %d, or by you while it ran: %s."
		}
		warnings = append(warnings, fmt.Sprintf(format, run.Number, plural.List(unexplained)))
	}
	return warnings
}
