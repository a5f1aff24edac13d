// Package timeparse reads times, periods and lengths of time as people type them.
package timeparse

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// ParseDuration reads a positive length of time, with its unit.
func ParseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%q is not a length of time: write it as 90s, 10m or 1h30m", text)
	}
	return duration, nil
}

// ParseTime reads a local day with or without a time, an RFC 3339 time, or an age
// such as "7d". A day or a month stands for its first moment, or with end for its last.
func ParseTime(text string, now time.Time, end bool) (time.Time, error) {
	if strings.TrimSpace(text) == "" {
		return time.Time{}, nil
	}
	meant, err := parseStretch(text, now)
	if end {
		return meant.last, err
	}
	return meant.first, err
}

// A Period is two texts for ParseTime. An empty one leaves that end open.
type Period struct {
	Since string `json:"since"`
	Until string `json:"until"`
}

// ParsePeriod reads "since..until", or one time. Alone, a day or a month is all of
// the period, and a moment is its start.
func ParsePeriod(text string, now time.Time) (Period, error) {
	since, until, hasBoth := strings.Cut(text, "..")
	period := Period{Since: strings.TrimSpace(since), Until: strings.TrimSpace(until)}
	first, sinceErr := ParseTime(period.Since, now, false)
	last, untilErr := ParseTime(period.Until, now, true)
	if err := errors.Join(sinceErr, untilErr); err != nil {
		return Period{}, err
	}
	if period.Until != "" && last.Before(first) {
		return Period{}, problem.Invalidf("%q ends before it starts", text)
	}
	if end, _ := ParseTime(period.Since, now, true); !hasBoth && end.After(first) {
		period.Until = period.Since
	}
	return period, nil
}

// A stretch is all that a text can stand for: a moment, or whole days.
type stretch struct{ first, last time.Time }

func instant(moment time.Time) stretch { return stretch{first: moment, last: moment} }

var (
	ageInWords = sync.OnceValue(func() *regexp.Regexp {
		const unit = `(min|minute|h|hour|d|day|w|week|month|y|year)`
		return regexp.MustCompile(`^(?:last |past )?(\d{1,5}) ?` + unit + `s?(?: ago)?$`)
	})
	dayAndClock = lazyregexp.New(`^(?:(.*?)(?: at | |t))?(\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?|\d\d? ?[ap]m)$`)
)

func parseStretch(text string, now time.Time) (stretch, error) {
	if moment, err := time.Parse(time.RFC3339, strings.TrimSpace(text)); err == nil {
		return instant(moment), nil
	}
	if age, err := ParseDuration(strings.TrimSpace(text)); err == nil {
		return instant(now.Add(-age)), nil
	}
	words := strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " "))), " ")
	meant, err := parseWords(words, now)
	if errors.Is(err, errNoDay) {
		const forms = `2026-03-31, "Mar 31 14:00", yesterday, 7d or 12h`
		return stretch{}, problem.Invalidf("%.100q is not a time: write it as %s", text, forms)
	}
	return meant, err
}

func parseWords(words string, now time.Time) (stretch, error) {
	if words == "now" {
		return instant(now), nil
	}
	if found := dayAndClock().FindStringSubmatch(words); found != nil {
		return parseMoment(found[1], found[2], now)
	}
	days, err := parseDays(words, now)
	if age := ageInWords().FindStringSubmatch(words); age != nil && err != nil {
		return instant(before(now, number(age[1]), age[2])), nil
	}
	return days, err
}

// parseMoment takes a time with no day as today's.
func parseMoment(day, clock string, now time.Time) (stretch, error) {
	if day == "" {
		day = "today"
	}
	days, err := parseDays(day, now)
	if err != nil {
		return stretch{}, err
	}
	for _, layout := range []string{"15:04", "15:04:05", "3pm", "3:04pm", "3:04:05pm"} {
		if c, err := time.Parse(layout, strings.ReplaceAll(clock, " ", "")); err == nil {
			year, month, day := days.first.Date()
			moment := time.Date(year, month, day, c.Hour(), c.Minute(), c.Second(), c.Nanosecond(), now.Location())
			return instant(moment), nil
		}
	}
	return stretch{}, errNoDay
}

func before(now time.Time, count int, unit string) time.Time {
	switch unit {
	case "min", "minute":
		return now.Add(-time.Duration(count) * time.Minute)
	case "h", "hour":
		return now.Add(-time.Duration(count) * time.Hour)
	case "d", "day":
		return now.AddDate(0, 0, -count)
	case "w", "week":
		return now.AddDate(0, 0, -7*count)
	case "month":
		return now.AddDate(0, -count, 0)
	default:
		return now.AddDate(-count, 0, 0)
	}
}

// number takes digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
