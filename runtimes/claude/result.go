package claude

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// onResult ends one of Claude Code's turns. Subagents work in the background, so it need
// not be the run's last.
func (c *conversation) onResult(data []byte) {
	l := agentcli.As[resultLine](data)
	c.lastResult = slices.Clone(data)
	c.turns += l.Turns
	c.finishForks(l.IsError)
	c.meter.settle(l.Usage)
	for _, d := range l.Denials {
		c.reportDenial(d, "Claude Code's own rules denied it.")
	}
	if len(l.Structured) > 0 && string(l.Structured) != "null" {
		text := answerSchema(c.turn.Schema).Restore(string(l.Structured))
		c.partsOf("").Complete(agentcli.Text, "structured output", text)
	}
	if !c.aborted {
		c.failure = c.failureOf(l)
	}
	c.apiError = apiError{}
	c.cutOff = false
	c.altered = c.altered || l.LocalCommand != ""
	if c.gauge.emptied {
		c.askContextUsage()
	}
	if l.Turns > 0 && !c.quotaSent { // Claude Code reports only a change.
		c.emitQuota()
	}
}

func (c *conversation) failureOf(l resultLine) *runtimes.Error {
	// Where there are errors, the result is the model's answer.
	message := cmp.Or(strings.Join(l.Errors, " "), l.Result, "Claude Code reported "+l.Subtype+".")
	status := statusOf(c.apiError.Kind, l.Status)
	switch {
	case c.stoppedBy != "" && c.turns == 0: // The result calls a blocked prompt a success.
		return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: c.stoppedBy}
	case !l.IsError:
		return nil
	case l.Subtype == "error_max_budget_usd":
		return &runtimes.Error{Code: runtimes.CodeBudget, Message: message, Fix: "Give it a larger budget."}
	case l.Subtype == "error_max_turns" && c.turn.MaxTurns > 0:
		return agent.MaxTurns(c.turn.MaxTurns)
	default:
		return cmp.Or(c.spentQuota(status, message), agent.APIFailure(status, withoutLoginCommand(message)))
	}
}

func (c *conversation) onRetry(l systemLine) {
	status := statusOf(l.Error, l.ErrorStatus)
	wait := time.Duration(l.DelayMS) * time.Millisecond
	if c.retries.Hopeless(status) || status == http.StatusUnauthorized && wait > 3*time.Second {
		c.fail(agent.APIFailure(status, "The API rejected Claude Code's key or login."))
		return
	}
	if failure := c.spentQuota(status, ""); failure != nil {
		c.fail(failure)
		return
	}
	c.turn.Emit(agent.Retry(agentcli.Retry{Status: status, Attempt: l.Attempt, Attempts: l.MaxRetries, Wait: wait}))
}

// statusOf gives a status also to failures that never reached the API.
func statusOf(errorKind string, status int) int {
	switch errorKind {
	case "authentication_failed", "oauth_org_not_allowed":
		return http.StatusUnauthorized
	case "rate_limit":
		return http.StatusTooManyRequests
	default:
		return status
	}
}
