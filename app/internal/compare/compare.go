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

// An Entry is one agent's part.
type Entry struct {
	Number int `json:"number"`
	// Target is as the user wrote it, with its model.
	Target  string `json:"target"`
	Runtime string `json:"runtime"`
	// Agent is the name of a saved agent or of a definition file.
	Agent string `json:"agent,omitempty"`
	// Model is the one that was asked for.
	Model     string `json:"model,omitempty"`
	SessionID string `json:"sessionId"`
	Worktree  string `json:"worktree"`
	// Path is the worktree's. It is empty where there is none, and none to restore.
	Path string `json:"path"`
	// Notes tell of the making of the worktree.
	Notes []string `json:"notes,omitempty"`
	// Status is that of the last run. It says nothing of the check.
	Status runtimes.Status `json:"status"`
	// Step is what a running entry is doing. Pause says until when it is paused.
	Step      Step               `json:"step,omitempty"`
	Pause     string             `json:"pause,omitempty"`
	Error     string             `json:"error,omitempty"`
	ErrorCode runtimes.ErrorCode `json:"errorCode,omitempty"`
	// Runs counts the turns that the agent was given.
	Runs      int    `json:"runs"`
	LastRunID string `json:"lastRunId,omitempty"`
	// Continued is set if its session has had another turn since. The diff has that turn,
	// and the check has not judged it.
	Continued bool `json:"continued"`
	// Check is nil if the comparison has none.
	Check *Verdict `json:"check"`
	Diff
	Spent
	Picked bool `json:"picked"`
	// PutAway is set while its worktree is removed, and can be restored.
	PutAway bool `json:"putAway"`

	// unmeasured is set if its owner died during a run.
	unmeasured bool
}

// A Step is a part of an entry's work.
type Step string

// The steps.
const (
	Preparing Step = "preparing"
	Working   Step = "working"
	Checking  Step = "checking"
	// Waiting is for the answer to a request.
	Waiting Step = "waiting"
	// Paused is the wait for a usage limit to reset.
	Paused Step = "paused"
)

// A Verdict is what the check said the last time that it ran.
type Verdict struct {
	Passed bool `json:"passed"`
	// ExitCode is nil if the check has not run, or was ended.
	ExitCode *int `json:"exitCode"`
	Attempts int  `json:"attempts"`
	TimedOut bool `json:"timedOut,omitempty"`
	// Output is the start and the end of stdout and of stderr.
	Output     string `json:"output"`
	DurationMS int64  `json:"durationMs"`
}

// A Diff sums up an entry's changes. Paths start from the repository's root.
type Diff struct {
	FilesChanged []string `json:"filesChanged"`
	LinesAdded   int      `json:"linesAdded"`
	LinesRemoved int      `json:"linesRemoved"`
	// TestsChanged are the files, of those, that may have changed what the check accepts.
	// TestsAdded are new tests.
	TestsChanged []string `json:"testsChanged"`
	TestsAdded   []string `json:"testsAdded"`
}

// Spent is the sum of an entry's runs.
type Spent struct {
	// CostUSD is nil where it is unknown. CostPartial is set where it leaves something out.
	CostUSD     *float64            `json:"costUsd"`
	CostSource  runtimes.CostSource `json:"costSource,omitempty"`
	CostPartial bool                `json:"costPartial,omitempty"`
	Tokens      int64               `json:"tokens"`
	// DurationMS is the agent's time, without the checks and the waits for an answer.
	DurationMS int64 `json:"durationMs"`
}

// Passed reports whether the entry completed, and a check accepted its work.
func (e Entry) Passed() bool {
	return e.Status == runtimes.StatusCompleted && e.Check != nil && e.Check.Passed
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
	return c.lookAtFiles(ctx, found[0]), nil
}

func (c Comparisons) read(ctx context.Context, filter store.ComparisonFilter) ([]Comparison, error) {
	stored, err := c.store.Comparisons(ctx, filter)
	if err != nil {
		return nil, err
	}
	comparisons := make([]Comparison, len(stored))
	for i, s := range stored {
		if comparisons[i], err = decode(s); err != nil {
			return nil, fmt.Errorf("can't read the comparison %s: %w", s.ID, err)
		}
	}
	return comparisons, nil
}

func decode(stored store.Comparison) (Comparison, error) {
	c := Comparison{
		ID: stored.ID, Root: stored.Root, Dir: stored.Dir, StartedAt: stored.StartedAt,
		Entries: make([]Entry, len(stored.Entries)),
	}
	for i, s := range stored.Entries {
		entry := &c.Entries[i]
		if err := json.Unmarshal(s.Doc, entry); err != nil {
			return c, err
		}
		entry.SessionID = s.SessionID
		if entry.Status == store.StatusRunning && !stored.Live {
			entry.interrupt()
		}
	}
	c.Status = statusOf(c.Entries, stored.Live)
	return c, json.Unmarshal(stored.Doc, &c.Task)
}

func (e *Entry) interrupt() {
	e.Status = store.StatusInterrupted
	e.unmeasured = e.Step != Preparing && e.Step != Checking
	e.CostPartial = e.CostPartial || e.unmeasured && e.CostUSD != nil
	if e.Step == Checking {
		e.Error = "Paddock ended during the check, so the worktree may have files that the check wrote."
	}
	e.Step = ""
	e.Pause = ""
}

func statusOf(entries []Entry, live bool) runtimes.Status {
	if live {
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
