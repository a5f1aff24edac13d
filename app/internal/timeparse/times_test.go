package timeparse

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 31, 12, 0, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"2026-03-01":           "2026-03-01T23:59:59+02:00",
		"2026-03-01 08:30":     "2026-03-01T08:30:00+02:00",
		"2026-03-01T08:30:00Z": "2026-03-01T08:30:00Z",
		"7d":                   "2026-03-24T12:00:00+02:00",
		"90m":                  "2026-03-31T10:30:00+02:00",
	} {
		got, err := ParseTime(text, now, true)
		require.NoError(t, err)
		require.Equal(t, want, got.Format(time.RFC3339))
	}
}
