package timeparse

import (
	"math"
	"time"
)

// Before returns the period to compare another with: the same number of months, days or
// hours just before it. Of a period that is not over, only as much counts as has passed,
// so that this morning is compared with yesterday morning. A zero until is now.
func Before(since, until, now time.Time) (first, last time.Time) {
	isOpen := until.IsZero()
	if isOpen {
		until = now
	}
	after := until.Add(time.Millisecond)
	earlier := func(t time.Time) time.Time { return t.Add(since.Sub(until)) }
	switch {
	case isOpen && since.Equal(wholeMonth(now.Year(), now.Month(), now.Location()).first) && now.Day() > 1:
		earlier = func(t time.Time) time.Time { return t.AddDate(0, -1, 0) }
	case startsMonth(since) && startsMonth(after):
		months := 12*(after.Year()-since.Year()) + int(after.Month()-since.Month())
		earlier = func(t time.Time) time.Time { return t.AddDate(0, -months, 0) }
	case startsDay(since):
		// A day may have 23 or 25 hours.
		days := 1 + int(math.Round(wholeDays(until, 1).first.Sub(since).Hours()/24))
		earlier = func(t time.Time) time.Time { return t.AddDate(0, 0, -days) }
	}
	last = since.Add(-time.Millisecond)
	if !until.Before(now) && earlier(now).Before(last) {
		last = earlier(now)
	}
	return earlier(since), last
}

func startsDay(t time.Time) bool { return t.Equal(wholeDays(t, 1).first) }

func startsMonth(t time.Time) bool { return t.Day() == 1 && startsDay(t) }
