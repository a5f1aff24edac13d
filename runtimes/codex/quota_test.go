package codex

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestSparseUpdatesAreMergedByTheirWindows(t *testing.T) {
	windows := rateLimits{Primary: &limitWindow{Minutes: 10080, UsedPercent: 62}}.mergeInto(nil)
	windows = rateLimits{ID: "codex", Primary: &limitWindow{Minutes: 300, UsedPercent: 104}}.mergeInto(windows)
	windows = rateLimits{ID: "one-model", Primary: &limitWindow{Minutes: 300, UsedPercent: 1}}.mergeInto(windows)
	require.Equal(t, []runtimes.QuotaWindow{{Minutes: 300, UsedPercent: 100}, {Minutes: 10080, UsedPercent: 62}}, windows)
}

func TestAResetIsThatOfTheLastFullWindowElseOfTheMessage(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.FixedZone("", 3600))
	soon, later := now.Add(time.Hour), now.Add(48*time.Hour)
	windows := []runtimes.QuotaWindow{{UsedPercent: 100, ResetsAt: &soon}, {UsedPercent: 99, ResetsAt: &later}}
	require.Equal(t, &soon, turnError{}.resetTime(windows, now))
	windows[1].UsedPercent = 100
	require.Equal(t, &later, turnError{}.resetTime(windows, now))

	for message, want := range map[string]*time.Time{
		"Try again at 3:45 PM.":                    new(time.Date(2026, 3, 1, 14, 46, 0, 0, time.UTC)),
		"… or try again at Mar 3rd, 2026 9:05 AM.": new(time.Date(2026, 3, 3, 8, 6, 0, 0, time.UTC)),
		"Try again later.":                         nil,
	} {
		require.Equal(t, want, turnError{Message: message}.resetTime(nil, now), message)
	}
}
