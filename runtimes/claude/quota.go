package claude

import (
	"math"
	"net/http"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
)

// rateLimit is what Claude Code reports of a subscription. Its own window is the one that
// is nearest to its limit.
type rateLimit struct {
	window
	Status  string            `json:"status"`
	Type    string            `json:"rateLimitType"`
	Overage bool              `json:"isUsingOverage"`
	Windows map[string]window `json:"unifiedWindows"`
}

type window struct {
	// Used is a fraction.
	Used     *float64 `json:"utilization"`
	ResetsAt int64    `json:"resetsAt"`
}

var windowLengths = []struct {
	name    string
	minutes int
}{{name: "five_hour", minutes: 5 * 60}, {name: "seven_day", minutes: 7 * 24 * 60}}

func (w window) reset() *time.Time {
	if w.ResetsAt <= 0 {
		return nil
	}
	return new(time.Unix(w.ResetsAt, 0).UTC())
}

func (r rateLimit) quota() (quota runtimes.Quota) {
	for _, length := range windowLengths {
		w := r.Windows[length.name]
		if w.Used == nil && r.Type == length.name {
			w = r.window
		}
		if w.Used == nil && r.Type == length.name && r.Status == "rejected" {
			w.Used = new(1.0)
		}
		if w.Used == nil {
			continue
		}
		percent := math.Round(min(max(*w.Used, 0), 1)*1000) / 10
		quota.Windows = append(quota.Windows, runtimes.QuotaWindow{
			Minutes: length.minutes, UsedPercent: percent, ResetsAt: w.reset(),
		})
	}
	return quota
}

func (c *conversation) emitQuota() {
	if quota := c.limit.quota(); len(quota.Windows) > 0 {
		c.quotaSent = true
		c.turn.Emit(quota)
	}
}

// spentWords are how the API refuses a key whose credit or monthly limit is used up.
var spentWords = lazyregexp.New(`(?i)usage limit|credit balance is too low`)

// spentQuota returns nil for a failure that waiting a few seconds may fix.
func (c *conversation) spentQuota(status int, message string) *runtimes.Error {
	limited := status == http.StatusTooManyRequests
	if limited && c.limit.Status == "rejected" && !c.limit.Overage {
		return agent.QuotaSpent(c.limit.reset())
	}
	refused := limited || status == http.StatusBadRequest
	if c.apiError.Detail == "usage_limit_reached" || refused && spentWords().MatchString(message) {
		failure := agent.QuotaSpent(nil)
		failure.Message = message
		return failure
	}
	return nil
}
