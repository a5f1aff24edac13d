package service

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a positive length of time, with its unit.
func ParseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%q is not a length of time: write it as 90s, 10m or 1h30m", text)
	}
	return duration, nil
}

// ParseTime reads a local date or time, an RFC 3339 time, or an age such as "7d".
// A date stands for its first moment, or with endOfDay for its last.
func ParseTime(text string, now time.Time, endOfDay bool) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		if endOfDay {
			day = day.AddDate(0, 0, 1).Add(-time.Millisecond)
		}
		return day, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, nil
		}
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if age, err := ParseDuration(text); err == nil {
		return now.Add(-age), nil
	}
	return time.Time{}, Invalidf("%q is not a time: write it as 2026-03-31, \"2026-03-31 14:00\", 7d or 12h", text)
}
