package timeparse

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAPeriodIsComparedWithItsLike(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	now := time.Date(2026, 3, 30, 10, 0, 0, 0, zone) // The clocks changed the day before.
	for text, want := range map[string]string{
		"today":        "03-29 00:00 to 03-29 10:00",
		"today..":      "03-29 00:00 to 03-29 10:00",
		"yesterday":    "03-28 00:00 to 03-28 23:59",
		"last 7 days":  "03-17 00:00 to 03-23 10:00",
		"this week":    "03-23 00:00 to 03-23 10:00",
		"this month":   "02-01 00:00 to 02-28 23:59",
		"this month..": "02-01 00:00 to 02-28 23:59",
		"last month":   "01-01 00:00 to 01-31 23:59",
		"3h":           "03-30 04:00 to 03-30 06:59",
	} {
		period, err := ParsePeriod(text, now)
		require.NoError(t, err)
		since, _ := ParseTime(period.Since, now, false)
		until, _ := ParseTime(period.Until, now, true)
		first, last := Before(since, until, now)
		require.Equal(t, want, first.Format("01-02 15:04")+" to "+last.Format("01-02 15:04"), text)
	}
}
