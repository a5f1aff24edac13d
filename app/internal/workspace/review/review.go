// Package review owns what a person does with a session's changes: reading them, commenting on
// them, reverting a part, undoing turns and committing files. The window and the terminal's chat
// are its faces.
//
// All text that it returns is redacted. All that it writes is made from the snapshots' own bytes:
// a face names a change, and never passes its content.
package review

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/store"
)

// Reviews are those of all sessions in a store. They are safe for concurrent use.
type Reviews struct {
	store   *store.Store
	changes changes.Changes
	trust   workspace.Trust

	mu sync.Mutex
	// listed has the latest listings, so that reading one file does not compare them all.
	listed map[Scope]listing
}

// mostListed bounds the listings that are kept.
const mostListed = 16

// New touches no file.
func New(db *store.Store, all changes.Changes) *Reviews {
	return &Reviews{store: db, changes: all, trust: workspace.NewTrust(db), listed: map[Scope]listing{}}
}

// A Scope is a session, or one of the turns that it shows. In a fork, that may be its parent's.
type Scope struct {
	SessionID string `json:"sessionId"`
	RunID     string `json:"runId,omitempty"`
}

// Turns are what each of a session's own turns changed.
type Turns struct {
	Turns []ChangedTurn `json:"turns"`
	// Undone also lists the inherited turns that were undone in this session.
	Undone  []string `json:"undone"`
	CanRedo bool     `json:"canRedo"`
	// Redoes lists the turns that a redo would bring back.
	Redoes []string `json:"redoes"`
}

// A ChangedTurn is the size of a turn's changes. It has no files if they are not known.
type ChangedTurn struct {
	RunID   string `json:"runId"`
	Number  int    `json:"number"`
	Files   int    `json:"files"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Undone  bool   `json:"undone"`
}

// Turns lists them oldest first.
func (r *Reviews) Turns(ctx context.Context, sessionID string) (Turns, error) {
	runs, err := r.changes.Runs(ctx, sessionID)
	if err != nil {
		return Turns{}, err
	}
	standing, err := r.changes.Standing(sessionID)
	turns := Turns{
		Turns:   []ChangedTurn{},
		Undone:  slices.AppendSeq([]string{}, maps.Keys(standing.Undone)),
		CanRedo: standing.CanRedo,
		Redoes:  append([]string{}, standing.Redoes...),
	}
	slices.Sort(turns.Undone)
	for _, run := range runs {
		turns.Turns = append(turns.Turns, ChangedTurn{
			RunID: run.ID, Number: run.Number,
			Files: run.Files, Added: run.Added, Removed: run.Removed, Undone: run.Undone,
		})
	}
	return turns, err
}

// ChangedFiles are those of a scope.
type ChangedFiles struct {
	Files []ChangedFile `json:"files"`
	// Notes are sentences about what is left out.
	Notes []string `json:"notes"`
}

// A ChangedFile is one file's change.
type ChangedFile struct {
	Path    string         `json:"path"`
	Status  changes.Status `json:"status"`
	Added   int            `json:"added"`
	Removed int            `json:"removed"`
	Binary  bool           `json:"binary"`
	// Skipped is why the snapshots lack the file, if they do.
	Skipped string `json:"skipped,omitempty"`
	// Version names this path with exactly this content, before and after.
	Version string `json:"version"`
}

// A listing is a diff, with its files by their versions.
type listing struct {
	changes.Diff
	byVersion map[string]changes.File
}

func versionOf(file changes.File) string {
	text := fmt.Appendln(nil, file.Old.Hash, file.Old.Mode.Git(), file.New.Hash, file.New.Mode.Git(), file.Path)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

func (r *Reviews) list(ctx context.Context, scope Scope) (l listing, err error) {
	if scope.RunID == "" {
		l.Diff, err = r.changes.SessionDiff(ctx, scope.SessionID)
	} else {
		l.Diff, err = r.changes.RunDiff(ctx, scope.RunID)
	}
	if err != nil {
		return l, err
	}
	l.byVersion = map[string]changes.File{}
	for _, file := range l.Files {
		l.byVersion[versionOf(file)] = file
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.listed) >= mostListed {
		clear(r.listed)
	}
	r.listed[scope] = l
	return l, nil
}

// find returns a file that Files has listed, and the folder that its path is relative to.
func (r *Reviews) find(ctx context.Context, scope Scope, version string) (_ changes.File, root string, err error) {
	r.mu.Lock()
	l := r.listed[scope]
	r.mu.Unlock()
	if _, found := l.byVersion[version]; !found {
		if l, err = r.list(ctx, scope); err != nil {
			return changes.File{}, "", err
		}
	}
	file, found := l.byVersion[version]
	if !found {
		return file, "", problem.Invalidf("the file has changed again since it was shown")
	}
	return file, l.Root, nil
}

// Files lists what a scope has changed. For a session, that is less what was undone or reverted.
func (r *Reviews) Files(ctx context.Context, scope Scope) (ChangedFiles, error) {
	l, err := r.list(ctx, scope)
	listed := ChangedFiles{Files: []ChangedFile{}, Notes: append([]string{}, l.Missing...)}
	for _, file := range l.Files {
		listed.Files = append(listed.Files, ChangedFile{
			Path: file.Path, Status: file.Status, Added: file.Added, Removed: file.Removed, Binary: file.Binary,
			Version: versionOf(file),
		})
	}
	for _, file := range l.Skipped {
		if slices.ContainsFunc(l.Files, func(other changes.File) bool { return other.Path == file.Path }) {
			listed.Notes = append(listed.Notes, fmt.Sprintf("A change to %s is left out (%s).", file.Path, file.Reason))
			continue
		}
		listed.Files = append(listed.Files, ChangedFile{
			Path: file.Path, Status: changes.Modified, Skipped: string(file.Reason),
			Version: versionOf(changes.File{Path: file.Path}),
		})
	}
	return listed, err
}

// Patch returns a scope's changes to text files as a unified diff, and then a line for each other file.
func (r *Reviews) Patch(ctx context.Context, scope Scope) (string, error) {
	l, err := r.list(ctx, scope)
	if err != nil {
		return "", err
	}
	texts := slices.DeleteFunc(slices.Clone(l.Files), func(file changes.File) bool { return file.Binary })
	patch, err := r.changes.Patch(ctx, texts)
	lines := []string{patch.Text}
	for _, file := range l.Files {
		if file.Binary {
			lines = append(lines, fmt.Sprintf("%s (binary, %s)\n", file.Path, file.Status))
		}
	}
	for _, path := range patch.LeftOut {
		lines = append(lines, path+" (only a secret changed)\n")
	}
	for _, file := range l.Skipped {
		lines = append(lines, fmt.Sprintf("%s (not recorded: %s)\n", file.Path, file.Reason))
	}
	for _, sentence := range l.Missing {
		lines = append(lines, sentence+"\n")
	}
	return strings.Join(lines, ""), err
}
