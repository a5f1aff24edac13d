package timeparse

import (
	"errors"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

var errNoDay = errors.New("not a day")

var (
	daysBack = lazyregexp.New(`^(?:(\d{1,5}) days? ago|(?:last|past) ([1-9]\d{0,4}) days?)$`)
	// twoWays has the day and the month in either order.
	twoWays = lazyregexp.New(`^(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4})|/(\d\d)|\.)?$`)
	ordinal = lazyregexp.New(`(\d)(?:st|nd|rd|th)\b`)
)

// wholeDays returns that many days, from the start of the first.
func wholeDays(first time.Time, count int) stretch {
	year, month, day := first.Date()
	next := time.Date(year, month, day+count, 0, 0, 0, 0, first.Location())
	return stretch{first: time.Date(year, month, day, 0, 0, 0, 0, first.Location()), last: next.Add(-time.Millisecond)}
}

func wholeMonth(year int, month time.Month, zone *time.Location) stretch {
	first := time.Date(year, month, 1, 0, 0, 0, 0, zone)
	return stretch{first: first, last: first.AddDate(0, 1, 0).Add(-time.Millisecond)}
}

// parseDays takes lower-case words with single spaces.
func parseDays(words string, now time.Time) (stretch, error) {
	if days, ok := daysFromNow(words, now); ok {
		return days, nil
	}
	if found := twoWays().FindStringSubmatch(words); found != nil {
		return eitherWay(found, now)
	}
	words = ordinal().ReplaceAllString(words, "$1")
	words = strings.NewReplacer("/", " ", "-", " ", ". ", " ", ".", " ", "sept ", "sep ").Replace(words)
	for _, layout := range []string{"2006 1 2", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006"} {
		if day, ok := dateIn(layout, words, now); ok {
			return wholeDays(day, 1), nil
		}
	}
	for _, layout := range []string{"2006 1", "Jan 2006", "January 2006"} {
		if month, ok := dateIn(layout, words, now); ok {
			return wholeMonth(month.Year(), month.Month(), now.Location()), nil
		}
	}
	return stretch{}, errNoDay
}

func daysFromNow(words string, now time.Time) (stretch, bool) {
	sinceMonday := (int(now.Weekday()) + 6) % 7
	switch words {
	case "today":
		return wholeDays(now, 1), true
	case "yesterday":
		return wholeDays(now.AddDate(0, 0, -1), 1), true
	case "this week":
		return wholeDays(now.AddDate(0, 0, -sinceMonday), 7), true
	case "last week":
		return wholeDays(now.AddDate(0, 0, -sinceMonday-7), 7), true
	case "this month":
		return wholeMonth(now.Year(), now.Month(), now.Location()), true
	case "last month":
		return wholeMonth(now.Year(), now.Month()-1, now.Location()), true
	}
	if found := daysBack().FindStringSubmatch(words); found != nil {
		if found[1] != "" {
			return wholeDays(now.AddDate(0, 0, -number(found[1])), 1), true
		}
		return wholeDays(now.AddDate(0, 0, 1-number(found[2])), number(found[2])), true
	}
	for back := range 8 {
		day := now.AddDate(0, 0, -back)
		name := strings.ToLower(day.Weekday().String())
		if words == name || words == name[:3] || back > 0 && words == "last "+name {
			return wholeDays(day, 1), true
		}
	}
	return stretch{}, false
}

// dateIn gives a date that has no year the latest one that is not in the future.
func dateIn(layout, words string, now time.Time) (time.Time, bool) {
	// Noon is on the same day in every zone, also where a clock change skips midnight.
	parse := func(words string) (time.Time, error) {
		return time.ParseInLocation(layout+" 15h", words+" 12h", now.Location())
	}
	if date, err := parse(words); err == nil {
		return date, true
	}
	const longestWithoutLeapDay = 8
	for back := range longestWithoutLeapDay + 1 {
		year := time.Date(now.Year()-back, 1, 1, 0, 0, 0, 0, time.UTC).Format(" 2006")
		if date, err := parse(words + year); err == nil && !wholeDays(date, 1).first.After(now) {
			return date, true
		}
	}
	return time.Time{}, false
}

// eitherWay refuses a date that is one day in America and another in Europe.
func eitherWay(found []string, now time.Time) (stretch, error) {
	words := strings.TrimSpace(found[1] + " " + found[2] + " " + found[3])
	if found[4] != "" {
		words += " 20" + found[4]
	}
	monthFirst, isMonthFirst := dateIn("1 2 2006", words, now)
	dayFirst, isDayFirst := dateIn("2 1 2006", words, now)
	switch {
	case isMonthFirst && isDayFirst && !monthFirst.Equal(dayFirst):
		return stretch{}, problem.Invalidf("%q can be %s or %s: write %s or %s", found[0],
			monthFirst.Format("January 2"), dayFirst.Format("2 January"),
			monthFirst.Format(time.DateOnly), dayFirst.Format(time.DateOnly))
	case isMonthFirst:
		return wholeDays(monthFirst, 1), nil
	case isDayFirst:
		return wholeDays(dayFirst, 1), nil
	default:
		return stretch{}, errNoDay
	}
}
