package blame

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// Nothing records that a repository was moved or renamed. A folder that is gone is taken for
// an earlier place of the repository if most of what was last written there is here now.

// followMoves tells the locator of those places. It looks for them in the edits of the target.
func (c *collector) followMoves(ctx context.Context, calls []store.Edit) error {
	const mostFolders = 8
	if c.target.top == "" || repo.Checkout(c.target.top) == "" {
		return nil
	}
	var today *sequence
	tried := map[string]bool{}
	for _, call := range slices.Backward(calls) {
		gone := c.goneCheckout(c.locate(call.Author, call.Path))
		if gone == "" || tried[gone] || len(tried) == mostFolders {
			continue
		}
		if today == nil {
			today = new(sequenceIn(c.target.path))
		}
		if !slices.ContainsFunc(slices.Collect(call.Keys()), today.has) {
			continue
		}
		tried[gone] = true
		written, err := c.lastWrittenIn(ctx, gone, call.SessionID)
		if err != nil {
			return err
		}
		if isMostlyIn(c.target.top, written) {
			c.movedTo[gone] = c.target.root
		}
	}
	return nil
}

// goneCheckout returns the missing folder in which a file outside the repository had the target's name, or "".
func (c *collector) goneCheckout(file place) string {
	if file.root == "" || same(file.root, c.target.root) {
		return ""
	}
	top := file.path
	for range strings.SplitSeq(c.target.name, string(filepath.Separator)) {
		top = filepath.Dir(top)
	}
	if !same(filepath.Join(top, c.target.name), file.path) || workspace.IsFolder(top) {
		return ""
	}
	return top
}

// lastWrittenIn returns the long lines that a folder's latest sessions, and one more, left in each of its files.
func (c *collector) lastWrittenIn(ctx context.Context, dir, sessionID string) (map[string]map[string]bool, error) {
	const mostSessions = 5
	latest, err := c.store.Sessions(ctx, store.Filter{Project: dir, Machine: store.ThisMachine, Limit: mostSessions})
	if err != nil {
		return nil, err
	}
	ids := []string{sessionID}
	for _, session := range latest {
		ids = append(ids, session.ID)
	}
	calls, err := c.store.Edits(ctx, store.EditQuery{Filter: store.Filter{IDs: ids}})
	written := map[string]map[string]bool{}
	for _, call := range calls {
		name, isInside := nameIn(dir, c.locate(call.Author, call.Path).path)
		if !isInside {
			continue
		}
		if written[name] == nil || call.Whole {
			written[name] = map[string]bool{}
		}
		for _, part := range call.Hunks {
			noteLongLines(written[name], part)
		}
	}
	return written, err
}

func noteLongLines(lines map[string]bool, part edits.Hunk) {
	h := compare(keysOf(part.Before), keysOf(part.After))
	for _, key := range h.removed {
		delete(lines, key)
	}
	for i, key := range h.after {
		if h.isNew[i] && len(key) >= store.ShortestMarkedLine {
			lines[key] = true
		}
	}
}

// isMostlyIn reports whether a checkout's files have more than half of the lines.
func isMostlyIn(top string, written map[string]map[string]bool) bool {
	const fewestLines = 3
	var all, found int
	for name, lines := range written {
		today := sequenceIn(filepath.Join(top, name))
		for key := range lines {
			all++
			if today.has(key) {
				found++
			}
		}
	}
	return found >= fewestLines && 2*found > all
}

func nameIn(dir, path string) (name string, isInside bool) {
	name, err := filepath.Rel(dir, path)
	return name, err == nil && folders.Within(path, []string{dir})
}

// afterMoves gives a file in an earlier place of a repository, or in a worktree of that, today's root.
func (l locator) afterMoves(file place) place {
	for gone, root := range l.movedTo {
		if folders.Within(file.path, []string{gone}) {
			file.root = root
			file.top = cmp.Or(removedWorktree(gone, filepath.Dir(file.path)), gone)
			file.wasMoved = file.top == gone
		} else if same(file.root, gone) {
			file.root = root
		}
	}
	return file
}
