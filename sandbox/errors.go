package sandbox

import (
	"errors"
	"fmt"
	"strings"
)

// ErrNoWorker means that there is no paddock command with the sandbox in it.
var ErrNoWorker = errors.New(`the sandbox needs a paddock command that was built by make, beside this program ` +
	`or on PATH: run "make install" in a checkout, or install a package`)

// A Limit is what stopped a call.
type Limit string

// The limits.
const (
	LimitTime   Limit = "time"
	LimitMemory Limit = "memory"
	LimitStack  Limit = "stack"
	LimitOutput Limit = "output"
)

// An Error is a failure of the untrusted code.
type Error struct {
	// Limit is set if the call was stopped.
	Limit   Limit
	Message string
	// Where is the code's name, the path's name, or the place in the template.
	Where string
	// Line and Column count from 1, and are 0 where they are unknown.
	Line, Column int
}

func (e *Error) Error() string {
	place := e.Where
	if e.Line > 0 {
		place += fmt.Sprintf(", line %d", e.Line)
	}
	if e.Column > 0 {
		place += fmt.Sprintf(", column %d", e.Column)
	}
	if place == "" {
		return e.Message
	}
	return strings.TrimPrefix(place, ", ") + ": " + e.Message
}

func (l Limits) met(limit Limit) *Error {
	detail := map[Limit]string{
		LimitTime: " of " + l.Time.String(), LimitMemory: " of " + size(l.Memory), LimitOutput: " of " + size(l.Output),
		LimitStack: ": its calls or its data nest too deeply",
	}
	return &Error{Limit: limit, Message: "stopped at the " + string(limit) + " limit" + detail[limit]}
}

func size(bytes int64) string {
	if bytes%(1<<20) != 0 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}
