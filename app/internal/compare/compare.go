// Package compare gives one prompt to several agents, and lets a check command judge them.
//
// Each entry has a session and a worktree of its own, and all start from one snapshot.
// [Comparisons.Prepare] settles a [Request], so that every question for the user comes
// before anything starts. One process then owns the comparison: the caller's, or one that
// outlives it. It records each step in the store, from which every face reads.
package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Comparisons starts comparisons, and reads those of every Paddock that shares the store.
type Comparisons struct {
	program  runs.Program
	store    *store.Store
	launcher runs.Launcher
	projects saved.Projects
	changes  changes.Changes
	machines *machines.Machines
}

// New returns the comparisons of a store.
func New(program runs.Program, db *store.Store, launcher runs.Launcher, projects saved.Projects) Comparisons {
	return Comparisons{program: program, store: db, launcher: launcher, projects: projects, changes: changes.New(db)}
}

// A Comparison is one prompt, and what each agent made of it.
type Comparison struct {
	ID string `json:"id"`
	// Status is running, completed, cancelled or, if its owner died, interrupted.
	Status    runtimes.Status `json:"status"`
	Root      string          `json:"root"`
	Dir       string          `json:"cwd"`
	StartedAt time.Time       `json:"startedAt"`
	Task
	Entries []Entry `json:"entries"`

	// isOwned is set while a process here runs it.
	isOwned bool
}

// A Task is what all entries are asked, and judged by.
type Task struct {
	// Prompt is cut short. The entries' sessions have all of it.
	Prompt       string `json:"prompt"`
	CheckCommand string `json:"checkCommand"`
	Retries      int    `json:"retries"`
	// ReplayOf is the id of the run whose prompt is replayed.
	ReplayOf string `json:"replayOf,omitempty"`
}

// Succeeded reports whether an entry completed and, if there is a check, passed.
func (c Comparison) Succeeded() bool {
	return slices.ContainsFunc(c.Entries, func(e Entry) bool {
		return e.Passed() || e.Check == nil && e.Status == runtimes.StatusCompleted
	})
}

// Entry finds one by its number, or by a target that only one has.
func (c Comparison) Entry(ref string) (Entry, error) {
	var named []Entry
	var choices []string
	for _, entry := range c.Entries {
		if strconv.Itoa(entry.Number) == ref {
			return entry, nil
		}
		if strings.EqualFold(entry.Target, ref) {
			named = append(named, entry)
		}
		choices = append(choices, fmt.Sprintf("%d (%s)", entry.Number, entry.Target))
	}
	if len(named) != 1 {
		return Entry{}, problem.Invalidf("%q is not one entry: give one of the numbers %s",
			ref, strings.Join(choices, ", "))
	}
	return named[0], nil
}

// List returns the comparisons of a folder's repository, the newest first. With no folder
// it returns everyone's, and with no limit all.
func (c Comparisons) List(ctx context.Context, dir string, limit int) ([]Comparison, error) {
	filter := store.ComparisonFilter{Limit: limit}
	if dir != "" {
		filter.Root = rootOf(dir)
	}
	comparisons, err := c.read(ctx, filter)
	c.refreshAll(ctx, comparisons, listPatience)
	for i, comparison := range comparisons {
		comparisons[i] = c.lookAtFiles(ctx, comparison)
	}
	return comparisons, err
}

func rootOf(dir string) string {
	return store.WorkspaceAt(workspace.Resolve(workspace.ExpandHome(dir))).Root
}

// Get finds a comparison by its id, or the start of that.
func (c Comparisons) Get(ctx context.Context, ref string) (Comparison, error) {
	comparison, err := c.find(ctx, ref)
	if err != nil {
		return Comparison{}, err
	}
	found := []Comparison{comparison}
	c.refreshAll(ctx, found, farPatience)
	return c.lookAtFiles(ctx, found[0]), nil
}

// find is Get with only what is stored.
func (c Comparisons) find(ctx context.Context, ref string) (Comparison, error) {
	found, err := c.read(ctx, store.ComparisonFilter{IDPrefix: ref, Limit: 2})
	switch {
	case err != nil:
		return Comparison{}, err
	case len(found) == 0 || ref == "":
		return Comparison{}, problem.Invalidf(`there is no comparison %q: see "paddock comparisons list --all"`, ref)
	case len(found) > 1:
		return Comparison{}, problem.Invalidf("%q fits more than one comparison, such as %s and %s",
			ref, found[0].ID, found[1].ID)
	}
	return found[0], nil
}

func (c Comparisons) read(ctx context.Context, filter store.ComparisonFilter) ([]Comparison, error) {
	stored, err := c.store.Comparisons(ctx, filter)
	if err != nil {
		return nil, err
	}
	comparisons := make([]Comparison, len(stored))
	for i, s := range stored {
		comparisons[i], err = decode(s)
		if err != nil {
			return nil, fmt.Errorf("can't read the comparison %s: %w", s.ID, err)
		}
	}
	return comparisons, nil
}

func decode(stored store.Comparison) (Comparison, error) {
	c := Comparison{
		ID: stored.ID, Root: stored.Root, Dir: stored.Dir, StartedAt: stored.StartedAt,
		Entries: make([]Entry, len(stored.Entries)), isOwned: stored.Live,
	}
	for i, s := range stored.Entries {
		entry := &c.Entries[i]
		if err := json.Unmarshal(s.Doc, entry); err != nil {
			return c, err
		}
		entry.SessionID = s.SessionID
		if entry.Status == store.StatusRunning && !stored.Live && entry.Machine == "" {
			entry.interrupt()
		}
	}
	c.Status = statusOf(c.Entries, stored.Live)
	return c, json.Unmarshal(stored.Doc, &c.Task)
}

func statusOf(entries []Entry, live bool) runtimes.Status {
	if live || slices.ContainsFunc(entries, Entry.runsFar) {
		return store.StatusRunning
	}
	for _, status := range []runtimes.Status{store.StatusInterrupted, runtimes.StatusCancelled} {
		if slices.ContainsFunc(entries, func(e Entry) bool { return e.Status == status }) {
			return status
		}
	}
	return runtimes.StatusCompleted
}

// save also works after ctx has ended, since that is when the last word is written.
func (c Comparisons) save(ctx context.Context, id string, entry Entry) error {
	doc, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	return c.store.UpdateComparisonEntry(context.WithoutCancel(ctx), id, entry.Number, doc)
}
