package agentcli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// An Ending is how an agent's process ended.
type Ending struct {
	Exit   proc.Exit
	Stderr string
	// Stale is set for a reused process that said nothing in this turn. It had died
	// while it waited, so start a new one.
	Stale bool
	agent Agent
	conn  *Conn
}

// Verdict returns why the turn failed, given the adapter's own error or nil. A panic
// comes first, since all else follows from it.
func (e Ending) Verdict(err error) error {
	if crash := e.conn.crash.Load(); crash != nil {
		return crash
	}
	if errors.Is(err, ErrGone) {
		return e.Premature()
	}
	if failure, ok := errors.AsType[*runtimes.Error](err); ok && failure != nil && failure.Code == runtimes.CodeAuth {
		if failure.Fix == e.agent.SignIn {
			failure.Fix = e.agent.signInAdvice(e.conn.setup)
		}
	}
	return err
}

// Outcome returns an outcome with the exit filled in.
func (e Ending) Outcome() runtimes.Outcome {
	if e.Exit.Signal != "" {
		return runtimes.Outcome{Signal: e.Exit.Signal}
	}
	return runtimes.Outcome{ExitCode: &e.Exit.Code}
}

// Premature returns the failure of an agent that exited before its turn ended.
func (e Ending) Premature() *runtimes.Error {
	message := e.agent.Name + " " + describeExit(e.Exit, e.Stderr)
	failure := &runtimes.Error{Code: runtimes.CodeProcessError, Message: message}
	if e.Exit.Code > 0 {
		failure.Code = runtimes.CodeNonZeroExit
	}
	return failure
}

var colour = lazyregexp.New(`\x1b\[[0-9;]*m`)

// describeExit quotes the last lines of stderr. It cuts only between lines, so
// that redaction still recognises a secret.
func describeExit(exit proc.Exit, stderr string) string {
	how := fmt.Sprintf("exited with status %d", exit.Code)
	if exit.Signal != "" {
		how = "was ended by " + exit.Signal
	} else if exit.Code == 0 {
		how = "exited before it had finished"
	}
	stderr, _, _ = strings.Cut(colour().ReplaceAllString(stderr, ""), "\nStack backtrace:")
	said := strings.Split(strings.TrimSpace(stderr), "\n")
	if tail := strings.Join(said[max(0, len(said)-8):], "\n"); tail != "" {
		return how + ": " + tail
	}
	return how + "."
}

const waitForReset = "Wait for the limit to reset, or go on with another model or agent."

// APIFailure classifies a failed model call by its HTTP status, 0 if unknown.
func (a Agent) APIFailure(status int, message string) *runtimes.Error {
	if a.Refusal != "" && strings.Contains(message, a.Refusal) {
		status = http.StatusUnauthorized
	}
	switch status {
	case http.StatusUnauthorized:
		return &runtimes.Error{Code: runtimes.CodeAuth, Message: message, Fix: a.SignIn}
	case http.StatusTooManyRequests:
		return &runtimes.Error{Code: runtimes.CodeRateLimit, Message: message, Fix: waitForReset}
	}
	if failure := connectionFailure(message); failure != nil && status/100 != 4 {
		return failure
	}
	return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: message}
}

// Retries watches an agent that retries a model call. Left alone, agents retry a
// rejected key for minutes.
type Retries struct{ rejected bool }

// Hopeless reports whether retrying is futile. One rejection is let through,
// since the agent may be renewing an expired login.
func (r *Retries) Hopeless(status int) bool {
	again := r.rejected
	r.rejected = status == http.StatusUnauthorized
	return again && r.rejected
}
