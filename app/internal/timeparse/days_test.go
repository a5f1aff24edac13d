package timeparse

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/problem"
)

// aTuesday is the day on which these times are typed.
var aTuesday = time.Date(2026, 12, 29, 12, 0, 0, 0, time.FixedZone("", -5*3600))

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	days := func(first, last string) [2]string { return [2]string{first + " 00:00:00", last + " 23:59:59"} }
	day := func(date string) [2]string { return days(date, date) }
	at := func(moment string) [2]string { return [2]string{moment, moment} }
	for want, texts := range map[[2]string][]string{
		day("2026-12-25"): {
			"12/25/2026", "25/12/2026", "25.12.2026", "12-25-2026", "12/25/26", "12/25", "25.12.", "2026/12/25", "Dec 25",
			"December 25th, 2026", "25 dec 2026", "25. December", " 2026-12-25 ", "friday", "last Friday", "4 days ago",
		},
		day("2026-12-29"):                {"today", "Today", "tue"},
		day("2026-12-28"):                {"yesterday"},
		day("2026-12-22"):                {"last tuesday"},
		day("2025-12-30"):                {"Dec 30"},
		day("2024-02-29"):                {"Feb 29"},
		day("2026-03-03"):                {"3/3/2026", "2026-3-3"},
		days("2026-12-23", "2026-12-29"): {"last 7 days"},
		days("2026-12-21", "2026-12-27"): {"last week"},
		days("2026-11-01", "2026-11-30"): {"last month", "2026-11", "November", "nov 2026"},
		at("2026-12-28 14:00:00"):        {"yesterday 14:00", "yesterday at 2pm", "12/28/2026, 2:00 PM", "2026-12-28T14:00"},
		at("2026-12-29 09:30:00"):        {"9:30", "9:30am", "2h30m", "150 minutes ago"},
		at("2026-12-15 12:00:00"):        {"2w", "2 weeks ago", "14d", "14 days"},
	} {
		for _, text := range texts {
			for i, end := range []bool{false, true} {
				got, err := ParseTime(text, aTuesday, end)
				require.NoError(t, err, text)
				require.Equal(t, want[i], got.Format(time.DateTime), text)
			}
		}
	}
}

func TestATimeIsNeverGuessed(t *testing.T) {
	for text, want := range map[string]string{
		"3/4/2026":       "can be March 4 or 3 April: write 2026-03-04 or 2026-04-03",
		"03.04.2026 9am": "can be March 4 or 3 April",
		"2/30/2026":      "not a time", "13/13/2026": "not a time", "2026-02-30": "not a time", "today 25:00": "not a time",
		"soon": "not a time", "7": "not a time", "2026": "not a time", "-3d": "not a time", "26-12-25": "not a time",
	} {
		_, err := ParseTime(text, aTuesday, false)
		require.ErrorContains(t, err, want, text)
		require.True(t, problem.IsInvalid(err))
	}
}

func TestADateInAnyOrderIsRightOrRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(16, 1))
	for range 300 {
		day := aTuesday.AddDate(0, 0, -r.IntN(3000))
		for _, layout := range []string{"1/2/2006", "02/01/2006", "2.1.2006", "01/02/06"} {
			got, err := ParseTime(day.Format(layout), aTuesday, false)
			require.Equal(t, day.Day() <= 12 && day.Day() != int(day.Month()), err != nil, day.Format(layout))
			if err == nil {
				require.Equal(t, day.Format(time.DateOnly), got.Format(time.DateOnly))
			}
		}
	}
}

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]Period{
		"":                  {},
		"yesterday":         {Since: "yesterday", Until: "yesterday"},
		"yesterday..":       {Since: "yesterday"},
		"12h":               {Since: "12h"},
		"Dec 1 .. 12/25/26": {Since: "Dec 1", Until: "12/25/26"},
		"..2026-03-09":      {Until: "2026-03-09"},
	} {
		got, err := ParsePeriod(text, aTuesday)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := ParsePeriod("today..yesterday", aTuesday)
	require.ErrorContains(t, err, "ends before it starts")
}
