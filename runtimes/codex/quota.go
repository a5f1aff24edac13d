package codex

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// rateLimits is an update of a subscription's limits, which may leave a window out.
type rateLimits struct {
	// ID is "codex" for the account's own limits, and another for those of one model.
	ID        string       `json:"limitId"`
	Primary   *limitWindow `json:"primary"`
	Secondary *limitWindow `json:"secondary"`
}

type limitWindow struct {
	UsedPercent float64 `json:"usedPercent"`
	Minutes     int     `json:"windowDurationMins"`
	ResetsAt    int64   `json:"resetsAt"`
}

// mergeInto returns the windows with this update, the shortest first.
func (l rateLimits) mergeInto(known []runtimes.QuotaWindow) []runtimes.QuotaWindow {
	windows := slices.Clone(known)
	for _, given := range []*limitWindow{l.Primary, l.Secondary} {
		if given == nil || given.Minutes <= 0 || cmp.Or(l.ID, "codex") != "codex" {
			continue
		}
		window := runtimes.QuotaWindow{Minutes: given.Minutes, UsedPercent: min(max(given.UsedPercent, 0), 100)}
		if given.ResetsAt > 0 {
			window.ResetsAt = new(time.Unix(given.ResetsAt, 0).UTC())
		}
		windows = slices.DeleteFunc(windows, func(w runtimes.QuotaWindow) bool { return w.Minutes == given.Minutes })
		windows = append(windows, window)
	}
	slices.SortFunc(windows, func(a, b runtimes.QuotaWindow) int { return cmp.Compare(a.Minutes, b.Minutes) })
	return windows
}

func (c *conversation) onRateLimits(update rateLimits) {
	if windows := update.mergeInto(c.quota); !reflect.DeepEqual(windows, c.quota) {
		c.quota = windows
		c.turn.Emit(runtimes.Quota{Windows: windows})
	}
}

// quotaSpent reports whether retrying is futile. "exec" tells that only in words.
func (e turnError) quotaSpent() bool {
	info := string(e.Info)
	return info == `"usageLimitExceeded"` || strings.HasSuffix(info, `SpendLimitExceeded"`) ||
		info == "" && spentWords().MatchString(e.Message)
}

var (
	spentWords = lazyregexp.New(`hit your usage limit|^Quota exceeded\.`)
	tryAgainAt = lazyregexp.New(`(?i)try again at (?:(\w+ \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)
)

// resetTime returns when the last full window resets, else the local time that the
// message names, else nil.
func (e turnError) resetTime(windows []runtimes.QuotaWindow, now time.Time) *time.Time {
	var latest *time.Time
	for _, window := range windows {
		if window.UsedPercent >= 100 && window.ResetsAt != nil && (latest == nil || window.ResetsAt.After(*latest)) {
			latest = window.ResetsAt
		}
	}
	found := tryAgainAt().FindStringSubmatch(e.Message)
	if latest != nil || found == nil {
		return latest
	}
	const dayLayout = "Jan 2, 2006"
	day := cmp.Or(found[1]+found[2], now.Format(dayLayout))
	named, err := time.ParseInLocation(dayLayout+" 3:04 PM", day+" "+found[3], now.Location())
	if err != nil {
		return nil
	}
	return new(named.Add(time.Minute).UTC()) // The message leaves out the seconds.
}

// rateLimitWaits has the pause before each retry. Codex itself gives up at the first 429.
var rateLimitWaits = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}

// waitOutRateLimit reports whether the last turn failed at a short rate limit, and
// should now be tried again.
func (c *conversation) waitOutRateLimit(ctx context.Context) (retry bool) {
	c.locked(func() {
		retry = c.limited && c.rateLimits < len(rateLimitWaits) && !c.runsBuiltin()
		c.limited = false
		if retry {
			c.failure = nil
		}
	})
	if !retry {
		return false
	}
	delay := rateLimitWaits[c.rateLimits]
	c.rateLimits++
	c.turn.Emit(agent.Retry(agentcli.Retry{
		Status:  http.StatusTooManyRequests,
		Attempt: c.rateLimits, Attempts: len(rateLimitWaits), Wait: delay,
	}))
	return wait.Sleep(ctx, delay)
}
