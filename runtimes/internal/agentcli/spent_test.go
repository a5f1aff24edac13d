package agentcli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASpentQuotaIsToldFromAShortRateLimit(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		message         string
		retryIn, resets time.Duration
		spent           bool
	}{
		{message: "Rate limit reached", retryIn: time.Minute},
		{message: "You exceeded your current quota. Please retry in 31.5s."},
		{message: "Rate limit reached", retryIn: time.Hour, spent: true, resets: time.Hour},
		{message: "Your quota will reset after 2h3m4s.", spent: true, resets: 2*time.Hour + 184*time.Second},
		{message: "The usage limit has been reached", retryIn: time.Minute, spent: true, resets: time.Minute},
		{message: "You exceeded your current quota", retryIn: 2 * time.Second, spent: true},
	} {
		failure := Agent{}.SpentQuotaIn(c.message, now.Add(c.retryIn), now)
		require.Equal(t, c.spent, failure != nil && failure.QuotaSpent, c.message)
		if c.resets > 0 {
			require.Equal(t, new(now.Add(c.resets)), failure.ResetsAt, c.message)
		} else if c.spent {
			require.Nil(t, failure.ResetsAt, c.message)
		}
	}
}
