package changes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// A Status says what happened to a file.
type Status string

// The statuses.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
)

// A File is one file's change. Its path is relative to the repository's root.
type File struct {
	Path    string `json:"path"`
	Status  Status `json:"status"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary"`
	// Mixed is set where edits made between a session's runs can't be told from its own.
	Mixed bool `json:"mixed,omitzero"`

	// Old and New are for [snapshots.Snapshots.Read]. They are not redacted.
	Old snapshots.Version `json:"-"`
	New snapshots.Version `json:"-"`
}

// Change returns the file's change.
func (f File) Change() snapshots.Change {
	return snapshots.Change{Path: f.Path, Old: f.Old, New: f.New}
}

// A Diff is the changes of a run or a session.
type Diff struct {
	// Root is the folder to which paths are relative.
	Root  string `json:"root"`
	Files []File `json:"files"`
	// Skipped lists what seems to have changed, but is not in the snapshots.
	Skipped []snapshots.Skipped `json:"skipped"`
	// Missing has a sentence for each run whose changes are left out, or not complete.
	Missing []string `json:"missing"`
	Totals  Totals   `json:"totals"`
}

// RunDiff returns what one run changed, whether or not that has been undone.
func (c Changes) RunDiff(ctx context.Context, runID string) (Diff, error) {
	run, err := c.Run(ctx, runID)
	if err != nil {
		return Diff{}, err
	}
	if run.Problem != "" {
		return Diff{}, fmt.Errorf("the changes of run %d are not known: %s", run.Number, run.Problem)
	}
	return c.diffOf(ctx, run)
}

func (c Changes) diffOf(ctx context.Context, run Run) (Diff, error) {
	diff, err := c.snapshots.Diff(run.Before, run.After)
	if err != nil {
		return Diff{}, err
	}
	described, err := c.describe(ctx, run.After.Top, diff)
	described.Missing = append(described.Missing, run.describeOthers("Left out")...)
	return described, err
}

func (c Changes) describe(ctx context.Context, root string, diff snapshots.Diff) (Diff, error) {
	counts, err := c.snapshots.CountLines(ctx, diff.Changes)
	described := Diff{
		Root: root, Files: []File{}, Skipped: append([]snapshots.Skipped{}, diff.Skipped...), Missing: []string{},
	}
	for _, change := range diff.Changes {
		count := counts[change.Path]
		described.Files = append(described.Files, File{
			Path: change.Path, Status: statusOf(change), Old: change.Old, New: change.New,
			Added: count.Added, Removed: count.Removed, Binary: count.Binary,
		})
		described.Totals.Files++
		described.Totals.Added += count.Added
		described.Totals.Removed += count.Removed
	}
	return described, err
}

func statusOf(change snapshots.Change) Status {
	switch {
	case !change.Old.Exists():
		return Added
	case !change.New.Exists():
		return Deleted
	default:
		return Modified
	}
}

// SessionDiff returns the sum of a session's runs, less what was undone or reverted. What
// others changed between the runs is left out: it is on both sides of the diff.
func (c Changes) SessionDiff(ctx context.Context, sessionID string) (Diff, error) {
	runs, err := c.runs(ctx, sessionID)
	if err != nil {
		return Diff{}, err
	}
	sum, err := c.sum(ctx, sessionID, runs)
	if err != nil {
		return Diff{}, err
	}
	diff, err := c.describe(ctx, sum.root, sum.diff())
	for i := range diff.Files {
		diff.Files[i].Mixed = sum.mixed[diff.Files[i].Path]
	}
	for _, run := range runs {
		if run.Problem != "" {
			diff.Missing = append(diff.Missing, fmt.Sprintf("Run %d is left out: %s.", run.Number, run.Problem))
		} else if run.Live {
			diff.Missing = append(diff.Missing, fmt.Sprintf("Run %d is still going on.", run.Number))
		}
		diff.Missing = append(diff.Missing, run.describeOthers("Left out")...)
	}
	return diff, err
}

// A sum is a row of changes, as one.
type sum struct {
	root    string
	files   map[string]snapshots.Change
	mixed   map[string]bool
	skipped map[string]snapshots.Skipped
}

func (c Changes) sum(ctx context.Context, sessionID string, runs []Run) (sum, error) {
	s := sum{files: map[string]snapshots.Change{}, mixed: map[string]bool{}, skipped: map[string]snapshots.Skipped{}}
	steps, err := c.steps(sessionID)
	if err != nil {
		return s, err
	}
	type part struct {
		at      time.Time
		changes []snapshots.Change
	}
	var parts []part
	var counted []string
	for _, run := range runs {
		if run.Problem != "" {
			continue
		}
		diff, err := c.snapshots.Diff(run.Before, run.After)
		if err != nil {
			return s, err
		}
		s.root = run.After.Top
		counted = append(counted, run.ID)
		parts = append(parts, part{at: run.record.At, changes: diff.Changes})
		for _, file := range diff.Skipped {
			s.skipped[file.Path] = file
		}
	}
	for _, step := range steps.effective(counted) {
		parts = append(parts, part{at: step.record.At, changes: step.record.Changes})
	}
	slices.SortStableFunc(parts, func(a, b part) int { return a.at.Compare(b.at) })
	for _, part := range parts {
		for _, change := range part.changes {
			if err := s.add(ctx, c.snapshots, change); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// add makes to the sum's old side whatever was done to the file since its last change.
func (s sum) add(ctx context.Context, snaps snapshots.Snapshots, next snapshots.Change) error {
	sofar, seen := s.files[next.Path]
	if !seen {
		s.files[next.Path] = next
		return nil
	}
	between := snapshots.Change{Path: next.Path, Old: sofar.New, New: next.Old}
	old, clean, err := snaps.Merge(ctx, between, sofar.Old)
	if !clean {
		old = sofar.Old
		s.mixed[next.Path] = true
	}
	s.files[next.Path] = snapshots.Change{Path: next.Path, Old: old, New: next.New}
	return err
}

func (s sum) diff() (diff snapshots.Diff) {
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		if change := s.files[path]; !change.Old.Same(change.New) {
			diff.Changes = append(diff.Changes, change)
		}
	}
	diff.Skipped = slices.SortedFunc(maps.Values(s.skipped), func(a, b snapshots.Skipped) int {
		return strings.Compare(a.Path, b.Path)
	})
	return diff
}

// Paths returns the absolute paths of the files that a session has changed, with what its
// edit tools wrote unseen. Covered lists the runs whose changes are known.
func (c Changes) Paths(ctx context.Context, sessionID string) (paths []string, covered []string) {
	runs, err := c.runs(ctx, sessionID)
	if err != nil {
		return nil, nil
	}
	sum, err := c.sum(ctx, sessionID, runs)
	if err != nil {
		return nil, nil
	}
	paths = c.filesChanged(Run{After: snapshots.Snapshot{Top: sum.root}}, sum.diff())
	for _, run := range runs {
		if run.Problem == "" {
			paths = append(paths, c.filesChanged(run, snapshots.Diff{})...)
			covered = append(covered, run.ID)
		}
	}
	return paths, covered
}
