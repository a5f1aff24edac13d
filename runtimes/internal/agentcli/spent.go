package agentcli

import (
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
)

const (
	// longestRateLimit is the longest wait that is still a rate limit, and not a spent quota.
	longestRateLimit = 5 * time.Minute
	// A first wait beyond longestFirstBackoff is the provider's, and not the agent's own guess.
	longestFirstBackoff = 3 * time.Second
)

// These are for agents that pass on only the words of a provider's refusal.
var (
	spentWords = lazyregexp.New(`(?i)exhausted your daily quota|exceeded your current quota|insufficient_quota|` +
		`usage limit|spend(ing)? cap|free usage exceeded|` +
		`quota will reset|credit balance is too low|insufficient (balance|credits)`)
	namedWait = lazyregexp.New(`(?i)(?:reset|retry) (?:after|in) ((?:[\d.]+(?:h|ms|m|s))+)`)
)

// SpentQuotaIn returns the failure for a refusal that no retry soon would get past, else nil.
// retryAt is when the agent would try again, or zero.
func (a Agent) SpentQuotaIn(message string, retryAt, now time.Time) *runtimes.Error {
	if retryAt.Sub(now) > longestRateLimit {
		return a.QuotaSpent(&retryAt)
	}
	// Google words a limit for one minute as it does one for a day. The wait tells them apart.
	if found := namedWait().FindStringSubmatch(message); found != nil {
		wait, _ := time.ParseDuration(found[1])
		if wait <= longestRateLimit {
			return nil
		}
		return a.QuotaSpent(new(now.Add(wait)))
	}
	if !spentWords().MatchString(message) {
		return nil
	}
	if retryAt.Sub(now) > longestFirstBackoff {
		return a.QuotaSpent(&retryAt)
	}
	failure := a.QuotaSpent(nil)
	failure.Message = message // It says which limit, and what to do.
	return failure
}
