package compare

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/store"
)

// Picked is what became of a comparison's worktrees.
type Picked struct {
	// Summary says what was merged, and where.
	Summary string `json:"summary"`
	// Kept says why any worktree was not put away.
	Kept []string `json:"kept"`
}

func (c Comparisons) entryOf(ctx context.Context, ref, entryRef string) (Comparison, Entry, error) {
	comparison, err := c.Get(ctx, ref)
	if err != nil {
		return comparison, Entry{}, err
	}
	entry, err := comparison.Entry(entryRef)
	if err == nil && entry.Path == "" {
		err = problem.Invalidf("entry %d has no worktree", entry.Number)
	}
	return comparison, entry, err
}

// PreviewPick returns what [Comparisons.Pick] would merge: the entry's worktree as it is now.
func (c Comparisons) PreviewPick(ctx context.Context, ref, entryRef string) (worktrees.Merged, error) {
	comparison, entry, err := c.entryOf(ctx, ref, entryRef)
	switch {
	case err != nil:
		return worktrees.Merged{}, err
	case entry.Status == store.StatusRunning:
		return worktrees.Merged{}, fmt.Errorf("entry %d is still running: wait for it, or stop it", entry.Number)
	case entry.Machine != "":
		var merged worktrees.Merged
		err := c.callFar(ctx, entry, previewMethod, &merged)
		merged.Into += " on " + entry.Machine
		return merged, onMachine(entry, err)
	case entry.PutAway:
		return worktrees.Merged{}, fmt.Errorf(`entry %d is put away: first run "paddock worktrees restore %s"`,
			entry.Number, entry.Worktree)
	}
	merged, err := c.launcher.Worktrees().PreviewMerge(ctx, comparison.Root, entry.Worktree)
	if _, conflicts := errors.AsType[*worktrees.ConflictError](err); conflicts {
		err = fmt.Errorf("%w\nTo let its agent resolve that: paddock worktrees merge %s --resolve", err, entry.Worktree)
	}
	return merged, err
}

// Pick stops the comparison, merges one entry, and puts all worktrees away. A conflict
// changes nothing, and stops nothing.
func (c Comparisons) Pick(ctx context.Context, ref, entryRef string) (Picked, error) {
	if _, err := c.PreviewPick(ctx, ref, entryRef); err != nil {
		return Picked{}, err
	}
	if _, err := c.stopOwner(ctx, ref); err != nil {
		return Picked{}, err
	}
	comparison, entry, err := c.entryOf(ctx, ref, entryRef)
	if err != nil {
		return Picked{}, err
	}
	summary, err := c.merge(ctx, comparison, entry)
	if err != nil {
		return Picked{}, err
	}
	entry.Picked = true
	if err := c.save(ctx, comparison.ID, entry); err != nil {
		return Picked{}, fmt.Errorf("the entry is merged, but: %w", err)
	}
	return Picked{Summary: summary, Kept: c.putAway(ctx, comparison)}, nil
}

// merge merges an entry into the checkout on the entry's own machine.
func (c Comparisons) merge(ctx context.Context, comparison Comparison, entry Entry) (summary string, _ error) {
	if entry.Machine != "" {
		var picked Picked
		if err := c.callFar(ctx, entry, pickMethod, &picked); err != nil {
			return "", onMachine(entry, err)
		}
		return "On " + entry.Machine + ": " + picked.Summary, nil
	}
	merged, err := c.launcher.Worktrees().Merge(ctx, comparison.Root, entry.Worktree, subjectOf(comparison.Prompt))
	if err != nil {
		return "", err
	}
	return strings.Join(append([]string{summaryOf(merged)}, merged.Notes...), " "), nil
}

func onMachine(entry Entry, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("on %s: %w", entry.Machine, err)
}

// subjectOf makes a commit's subject of a prompt.
func subjectOf(prompt string) string {
	const longest = 72
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	if runes := []rune(line); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return line
}

func summaryOf(merged worktrees.Merged) string {
	files := plural.Count(len(merged.Files), "file")
	switch {
	case len(merged.Files) == 0:
		return "There was nothing to merge."
	case merged.Uncommitted:
		return "Merged " + files + " into your working files, beside your uncommitted changes. Nothing was committed."
	default:
		return "Merged " + files + " into " + merged.Into + "."
	}
}

// putAway returns why any worktree has stayed.
func (c Comparisons) putAway(ctx context.Context, comparison Comparison) []string {
	kept := []string{}
	for _, entry := range comparison.Entries {
		var err error
		switch {
		case entry.Path == "" && !entry.runsFar(), entry.PutAway:
		case entry.Machine != "":
			err = onMachine(entry, c.refresh(ctx, comparison.ID, &entry, putAwayMethod))
		default:
			_, err = c.launcher.Worktrees().Remove(ctx, comparison.Root, entry.Worktree)
		}
		if err != nil {
			kept = append(kept, fmt.Sprintf("Entry %d was not put away: %v.", entry.Number, err))
		}
	}
	_ = c.changes.Snapshots().Release(ctx, snapshotOwner(comparison.ID)) // Only a kill leaves any.
	return kept
}

// Discard stops a comparison and puts its worktrees away. It returns why any has stayed.
func (c Comparisons) Discard(ctx context.Context, ref string) (kept []string, _ error) {
	comparison, err := c.stopOwner(ctx, ref)
	if err != nil {
		return nil, err
	}
	return c.putAway(ctx, comparison), nil
}

// Delete is [Comparisons.Discard], and then forgets the results. The sessions stay.
func (c Comparisons) Delete(ctx context.Context, ref string) (kept []string, _ error) {
	comparison, err := c.stopOwner(ctx, ref)
	if err != nil {
		return nil, err
	}
	return c.putAway(ctx, comparison), c.store.DeleteComparison(ctx, comparison.ID)
}

// Restore brings back an entry's worktree that was put away.
func (c Comparisons) Restore(ctx context.Context, ref, entryRef string) error {
	comparison, entry, err := c.entryOf(ctx, ref, entryRef)
	if err != nil {
		return err
	}
	if entry.Machine != "" {
		return onMachine(entry, c.refresh(ctx, comparison.ID, &entry, restoreMethod))
	}
	_, err = c.launcher.Worktrees().Restore(ctx, comparison.Root, entry.Worktree)
	return err
}
