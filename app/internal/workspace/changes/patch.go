package changes

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/redact"
)

// A Patch is changes in the form that git applies.
type Patch struct {
	Text string
	// Redacted is set if Text differs from the files, so that it may not apply.
	Redacted bool
	// LeftOut lists the binary files that hold a secret, and those in which only one changed.
	LeftOut []string
}

const contextLines = 3

// ExactPatch keeps the secrets, so that applying it gives the files as they were.
func (c Changes) ExactPatch(ctx context.Context, files []File) (Patch, error) {
	var changes []snapshots.Change
	for _, file := range files {
		changes = append(changes, snapshots.Change{Path: file.Path, Old: file.Old, New: file.New})
	}
	text, err := c.snapshots.Patch(ctx, changes, contextLines)
	return Patch{Text: text}, err
}

// Patch redacts each version whole and then compares them, since a hunk may show only the
// middle of a secret.
func (c Changes) Patch(ctx context.Context, files []File) (Patch, error) {
	var versions []snapshots.Version
	for _, file := range files {
		versions = append(versions, file.Old, file.New)
	}
	clean := slices.Clone(versions)
	hasSecret := make([]bool, len(files))
	redactor := c.store.Known().Redactor()
	if err := c.snapshots.ReadEach(ctx, versions, func(i int, content []byte) error {
		if text := redactor.String(string(content)); text != string(content) {
			clean[i] = snapshots.NewVersion(versions[i].Mode, []byte(text))
			hasSecret[i/2] = true
		}
		return nil
	}); err != nil {
		return Patch{}, err
	}
	var patch Patch
	var changes []snapshots.Change
	for i, file := range files {
		change := snapshots.Change{Path: file.Path, Old: clean[2*i], New: clean[2*i+1]}
		if hasSecret[i] && file.Binary || change.Old.Same(change.New) {
			patch.LeftOut = append(patch.LeftOut, file.Path)
			continue
		}
		changes = append(changes, change)
	}
	var err error
	patch.Text, err = c.snapshots.Patch(ctx, changes, contextLines)
	patch.Redacted = slices.Contains(hasSecret, true) && strings.Contains(patch.Text, redact.Mark)
	return patch, err
}
