package blame

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/store"
)

// Sessions returns the ids of those that changed a file, in any checkout of its repository. The
// file need not exist. It never returns nil, which a filter would take for all.
func (b Blame) Sessions(ctx context.Context, path string) ([]string, error) {
	if workspace.IsFolder(path) {
		return nil, problem.Invalidf("%s is a folder: name a file, or pick a folder as the project", path)
	}
	c := b.collector(path, store.Filter{})
	calls, err := b.store.Edits(ctx, store.EditQuery{Names: []string{edits.Name(c.target.path)}})
	if err != nil {
		return nil, err
	}
	if err := c.followMoves(ctx, calls); err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, call := range calls {
		undone, err := c.isUndone(ctx, call.RunID)
		if err != nil {
			return nil, err
		}
		if !undone && c.locate(call.Author, call.Path).isCopyOf(c.target) {
			ids[call.SessionID] = true
		}
	}
	runs, err := c.recordedChanges(ctx, c.target)
	for _, change := range runs {
		if change.run.ranCommands || slices.Contains(change.run.Edited(), change.place.path) {
			ids[change.SessionID] = true
		}
	}
	return slices.AppendSeq([]string{}, maps.Keys(ids)), err
}

// A SessionFile is one that a session changed.
type SessionFile struct {
	// Path is absolute. For a worktree that is gone, it is in the main checkout.
	Path string `json:"path"`
	// Name is the path within the session's project, if it lies there.
	Name   string `json:"name"`
	Exists bool   `json:"exists"`
}

// Files returns those that a session changed, by name.
func (b Blame) Files(ctx context.Context, sessionID string) ([]SessionFile, error) {
	c := b.collector("", store.Filter{IDs: []string{sessionID}})
	calls, err := b.store.Edits(ctx, store.EditQuery{Filter: c.filter})
	if err != nil {
		return nil, err
	}
	runs, err := b.store.ChangingRuns(ctx, "", c.filter)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		for _, path := range run.Files {
			calls = append(calls, store.Edit{Edit: edits.Edit{Path: path}, Author: run.Author, RunID: run.ID})
		}
	}
	files := map[place]SessionFile{}
	for _, call := range calls {
		undone, err := c.isUndone(ctx, call.RunID)
		if err != nil {
			return nil, err
		}
		where := c.locate(call.Author, call.Path)
		if _, listed := files[where]; !listed && !undone {
			files[where] = sessionFile(where, call.Author)
		}
	}
	sorted := slices.AppendSeq([]SessionFile{}, maps.Values(files))
	slices.SortFunc(sorted, func(a, b SessionFile) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
	})
	return slices.Compact(sorted), nil
}

func sessionFile(where place, author store.Author) SessionFile {
	file := SessionFile{Path: where.path, Name: where.path}
	if where.root == "" { // It is on another system.
		return file
	}
	inRoot := filepath.Join(where.root, where.name)
	if name, err := filepath.Rel(author.Root, inRoot); err == nil && filepath.IsLocal(name) {
		file.Name = filepath.ToSlash(name)
	}
	if !workspace.IsFolder(where.top) {
		file.Path = inRoot
	}
	info, err := os.Stat(file.Path)
	file.Exists = err == nil && info.Mode().IsRegular()
	return file
}
