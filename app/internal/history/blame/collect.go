package blame

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/store"
)

// mostOtherFiles bounds those that are searched for moved lines.
const mostOtherFiles = 8

// A collector gathers the changes that bear on one file.
type collector struct {
	Blame
	locator
	filter store.Filter
	target place
	// undone has, by session, the ids of the runs that were undone.
	undone map[string]map[string]bool
}

func (b Blame) collector(path string, filter store.Filter) *collector {
	path = Resolve(path)
	c := &collector{Blame: b, filter: filter, undone: map[string]map[string]bool{}}
	c.locator = newLocator(filepath.VolumeName(path))
	c.target = c.locate(store.Author{}, path)
	return c
}

// collect returns the changes to the file, and to those that its lines may have come from, the oldest first.
func (c *collector) collect(ctx context.Context, f *file) ([]*change, error) {
	samples := f.samples()
	names := []string{edits.Name(c.target.path)}
	calls, err := c.store.Edits(ctx, store.EditQuery{Names: names, Lines: samples, Filter: c.filter})
	if err != nil {
		return nil, err
	}
	if err := c.followMoves(ctx, calls); err != nil {
		return nil, err
	}
	history, err := c.changesTo(ctx, c.target, calls)
	if err != nil {
		return nil, err
	}
	others, err := c.otherFiles(ctx, samples, calls, history)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		calls, err := c.store.Edits(ctx, store.EditQuery{Names: []string{edits.Name(other.name)}, Filter: c.filter})
		if err != nil {
			return nil, err
		}
		earlier, err := c.changesTo(ctx, other.place, calls)
		if err != nil {
			return nil, err
		}
		for _, change := range earlier {
			change.remains = &other.sequence
		}
		history = append(history, earlier...)
	}
	slices.SortStableFunc(history, func(a, b *change) int { return a.at.Compare(b.at) })
	return history, nil
}

// changesTo takes the edits of at least that file. A run's snapshots stand for its edits.
func (c *collector) changesTo(ctx context.Context, file place, calls []store.Edit) ([]*change, error) {
	history, err := c.snapshotChanges(ctx, file)
	if err != nil {
		return nil, err
	}
	type runFile struct{ runID, path string }
	runs := map[runFile]*snapshotRun{}
	for _, change := range history {
		runs[runFile{runID: change.run.ID, path: change.place.path}] = change.run
	}
	for i := range calls {
		call := &calls[i]
		where := c.locate(call.Author, call.Path)
		if !where.isCopyOf(file) {
			continue
		}
		undone, err := c.isUndone(ctx, call.RunID)
		if err != nil {
			return nil, err
		}
		if run := runs[runFile{runID: call.RunID, path: where.path}]; run != nil {
			run.edits = append(run.edits, call)
		} else if !undone {
			history = append(history, &change{Author: call.Author, at: call.At, place: where, call: call})
		}
	}
	for _, change := range history {
		change.reached = c.hasReached(change.place, file, change.at)
	}
	return history, nil
}

// isUndone also asks the session's forks, since a fork from an earlier turn undoes its parent's runs.
func (c *collector) isUndone(ctx context.Context, runID string) (bool, error) {
	sessionID := changes.SessionOf(runID)
	if sessionID == "" || c.undone[sessionID] != nil {
		return c.undone[sessionID][runID], nil
	}
	undone := map[string]bool{}
	family := []string{sessionID}
	for i := 0; i < len(family); i++ {
		standing, err := c.changes.Standing(family[i])
		if err != nil {
			return false, err
		}
		for id := range standing.Undone {
			undone[id] = true
		}
		links, err := c.store.Links(ctx, family[i])
		if err != nil {
			return false, err
		}
		for _, link := range links {
			if !link.Parent && link.Kind == store.Fork && !slices.Contains(family, link.SessionID) {
				family = append(family, link.SessionID)
			}
		}
	}
	c.undone[sessionID] = undone
	return undone[runID], nil
}

// An otherFile is one that lines were moved from, with what it has today.
type otherFile struct {
	place
	sequence
}

// otherFiles returns those that once had one of the samples, and no longer do. Lines that
// are still in another file were copied, and so were written anew.
func (c *collector) otherFiles(
	ctx context.Context, samples []string, calls []store.Edit, history []*change,
) (others []otherFile, _ error) {
	today := map[string]sequence{}
	consider := func(author store.Author, path string, had []string) {
		where := c.locate(author, path)
		inProject := same(where.root, c.target.root) || same(author.Root, c.target.root) && where.top == where.root
		isKnown := func(other otherFile) bool { return other.isCopyOf(where) }
		if !inProject || where.isCopyOf(c.target) {
			return
		}
		if len(others) == mostOtherFiles || slices.ContainsFunc(others, isKnown) {
			return
		}
		if same(where.root, c.target.root) {
			where = c.locate(author, filepath.Join(c.target.top, where.name))
		}
		if _, isRead := today[where.path]; !isRead {
			today[where.path] = sequenceIn(where.path)
		}
		isGone := func(key string) bool { return slices.Contains(samples, key) && !today[where.path].has(key) }
		if had == nil || slices.ContainsFunc(had, isGone) {
			others = append(others, otherFile{place: where, sequence: today[where.path]})
		}
	}
	for _, call := range slices.Backward(calls) {
		if !c.locate(call.Author, call.Path).isCopyOf(c.target) {
			consider(call.Author, call.Path, slices.AppendSeq([]string{}, call.Keys()))
		} else if call.From != "" {
			consider(call.Author, call.From, nil)
		}
	}
	err := c.eachFileBeside(ctx, history, samples, consider)
	return others, err
}
