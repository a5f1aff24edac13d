package agentcli

import (
	"fmt"
	"net/http"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// A Retry is an agent repeating a model call. Any field may be unknown.
type Retry struct {
	// Status is the HTTP status of the failure. Cause is what the agent said about it,
	// which is never shown, since it may be a page of JSON.
	Status            int
	Cause             string
	Attempt, Attempts int
	Wait              time.Duration
}

// Retry returns the notice for a retry, which is one plain sentence.
func (a Agent) Retry(retry Retry) runtimes.Notice {
	message := retry.reason() + ", so " + a.Name + " is retrying"
	if retry.Wait >= time.Second/2 {
		message += " in " + retry.Wait.Round(time.Second).String()
	}
	switch {
	case retry.Attempt > 0 && retry.Attempts > 0:
		message += fmt.Sprintf(" (attempt %d of %d)", retry.Attempt, retry.Attempts)
	case retry.Attempt > 0:
		message += fmt.Sprintf(" (attempt %d)", retry.Attempt)
	}
	return runtimes.Notice{Code: runtimes.NoticeRetrying, Message: message + "."}
}

func (r Retry) reason() string {
	const statusOverloaded = 529
	switch {
	case r.Status == http.StatusTooManyRequests:
		return "The provider is limiting the rate of requests"
	case r.Status == statusOverloaded || r.Status == http.StatusServiceUnavailable:
		return "The provider is overloaded"
	case r.Status == http.StatusUnauthorized:
		return "The provider rejected the login"
	case r.Status >= http.StatusBadRequest:
		return fmt.Sprintf("The provider answered with status %d", r.Status)
	case dropped().MatchString(r.Cause):
		return "The connection to the provider was lost"
	case unreachable().MatchString(r.Cause):
		return "The provider could not be reached"
	default:
		return "The request to the provider failed"
	}
}

// QuotaSpent returns the failure for a usage limit that is reached. The time at which it
// resets may be nil.
func (a Agent) QuotaSpent(resetsAt *time.Time) *runtimes.Error {
	failure := &runtimes.Error{
		Code: runtimes.CodeRateLimit, Message: a.Name + " has reached its usage limit.", Fix: waitForReset,
		QuotaSpent: true,
	}
	if resetsAt != nil {
		failure.ResetsAt = new(resetsAt.UTC())
		failure.Message += " It resets on " + resetsAt.Local().Format("Jan 2 at 15:04 MST") + "."
	}
	return failure
}
