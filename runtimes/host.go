package runtimes

import (
	"context"

	"github.com/paddock-app/paddock/sandbox"
)

// Host is what the package needs from the program around it. Every field is
// optional. Package store gives one that shares the history and keys of the app.
type Host struct {
	// Environ returns the environment that children start from. The default is
	// [os.Environ].
	Environ func() []string
	// Secrets is asked for a name that the environment lacks.
	Secrets Secrets
	// KnownSecrets keeps more secrets out of events than those that a session is given.
	KnownSecrets KnownSecrets
	// Journal defaults to one that lives in memory, as long as its session.
	Journal Journal
	Ledger  Ledger
	// Sandbox runs templates, extractors and transforms. It defaults to one of the
	// registry's own.
	Sandbox *sandbox.Sandbox
	// Transforms is asked for a transform that is not a file.
	Transforms Transforms
}

// A Journal keeps sessions from one run to the next, and holds their locks.
// Everything that it is given is redacted.
type Journal interface {
	// Begin locks the session, creating it if need be, and starts its next run.
	// It fails with [ErrBusy] while another run holds the lock.
	Begin(ctx context.Context, start RunStart) (RunLog, error)
}

// RunStart describes a run that is about to start.
type RunStart struct {
	SessionID string
	RuntimeID string
	// NativeID is Options.NativeID, for a session that has none yet.
	NativeID       string
	Account        string
	Name           string
	Interactive    bool
	Label          string
	Dir            string
	Model          string
	Effort         string
	PermissionMode PermissionMode
	Input          Input
	// Mentioned is the text that Input's @files added to it. It is not the user's to read
	// again, but belongs after the prompt in [RunLog.Earlier].
	Mentioned string
	// Cancel cancels the run, for a journal through which others can ask for that.
	Cancel func()
}

// A RunLog records one run. Its methods are never called concurrently.
type RunLog interface {
	// State is the session's state now. The user may revoke a rule while the run goes on.
	State() SessionState
	// Earlier returns the conversation before this run: what was said, and the tool calls.
	Earlier(ctx context.Context) ([]Message, error)
	// Record is given every event, in order. It should buffer.
	Record(event Event)
	// Save replaces the session's state.
	Save(state SessionState)
	// Close releases the lock, and reports anything that could not be kept.
	Close() error
}

// SessionState is what a session carries from run to run.
type SessionState struct {
	// Runs counts the runs, the current one included.
	Runs     int
	NativeID string
	// LastDir is the folder of the run before this one, or "" if that is not known.
	LastDir string
	// Standing holds the "always" decisions, by rule.
	Standing map[string]OptionKind
}

// A Ledger lists the process trees that runs have started, so that those which
// a crash leaves behind can be ended. A tree's name is opaque.
type Ledger interface {
	// AddTree is called before the tree's first process starts.
	AddTree(runID, tree string) error
	// RemoveTree is called when its last process is gone.
	RemoveTree(tree string)
}

// A WarmLedger is a Ledger that also follows a tree from run to run; see [Warm].
type WarmLedger interface {
	Ledger
	// MoveTree gives a listed tree to a run. With warm set, that run is over, and the tree
	// is an agent that waits for the next one. It then holds no background job.
	MoveTree(runID, tree string, warm bool)
}
