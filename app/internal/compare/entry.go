package compare

import (
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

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
	// Machine is empty for this one. On another, the entry is the only one of FarComparison there.
	Machine       string `json:"machine,omitempty"`
	FarComparison string `json:"farComparison,omitempty"`
	// OtherFiles is set if its machine's folder differed from the one that the first entries start from.
	OtherFiles bool `json:"otherFiles,omitempty"`
	// Path is the worktree's, as "NAME:PATH" on another machine. It is empty where there is
	// none, and none to restore.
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

func (e *Entry) fail(err error) {
	e.Status = runtimes.StatusFailed
	e.Step = ""
	e.Error = problem.Advise(err).Error()
}
