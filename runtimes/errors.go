package runtimes

import (
	"errors"
	"time"
)

var (
	// ErrInvalid matches every error about input that is malformed, too large or
	// more than the runtime can honour. Nothing has started.
	ErrInvalid = errors.New("invalid input")
	// ErrBusy means that the session has a run already, here or in another process.
	ErrBusy = errors.New("the session is busy with another run")
	// ErrClosed means that the session was closed.
	ErrClosed = errors.New("the session is closed")
	// ErrTooLate means that the run or the permission request has ended.
	ErrTooLate = errors.New("the run is no longer waiting for that")
)

type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{ErrInvalid, e.error} }

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return invalidError{err}
}

// An Error is why a run failed: a code for programs, and for people a message
// and, where one is known, what to do about it.
type Error struct {
	Code    ErrorCode `json:"code"`
	Message string    `json:"message"`
	Fix     string    `json:"fix"`
	// QuotaSpent is set, with [CodeRateLimit], where a usage limit is reached and a retry
	// is futile until ResetsAt. That is nil where it is unknown.
	QuotaSpent bool       `json:"quotaSpent,omitempty"`
	ResetsAt   *time.Time `json:"resetsAt,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// An ErrorCode is a stable name for a kind of failure. More may be added.
type ErrorCode string

// The error codes.
const (
	CodeAuth         ErrorCode = "AUTH"          // No login, or a rejected key.
	CodeRateLimit    ErrorCode = "RATE_LIMIT"    // A rate or usage limit of the provider.
	CodeTimeout      ErrorCode = "TIMEOUT"       // Options.Timeout or the context's deadline.
	CodeBudget       ErrorCode = "BUDGET"        // Options.BudgetUSD.
	CodeMaxTurns     ErrorCode = "MAX_TURNS"     // Options.MaxTurns.
	CodeNonZeroExit  ErrorCode = "NON_ZERO_EXIT" // The process exited with a failure.
	CodeProcessError ErrorCode = "PROCESS_ERROR" // It could not start, or broke off.
	CodeTurnFailed   ErrorCode = "TURN_FAILED"   // The agent reported another failure.
	CodeSandbox      ErrorCode = "SANDBOX"       // A template, path or transform failed or was stopped.

	CodeSchemaMismatch ErrorCode = "SCHEMA_MISMATCH" // The answer does not fit Options.Schema.
)
