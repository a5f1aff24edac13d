package termtext

import (
	"fmt"
	"strings"
	"time"
)

// QuotaWindow names the period of a usage limit. It allows for a length that is reported a minute short.
func QuotaWindow(minutes int) string {
	const day, week = 24 * time.Hour, 7 * 24 * time.Hour
	length := time.Duration(minutes) * time.Minute
	if length > time.Hour {
		length = length.Round(time.Hour)
	}
	if length == week {
		return "week"
	}
	if length == day {
		return "day"
	}
	return Duration(length)
}

// Duration gives a duration in its two largest units, as in "3d 4h".
func Duration(d time.Duration) string {
	minutes := int(max(d, 0).Minutes())
	hours := minutes / 60
	days := hours / 24
	switch {
	case days > 0:
		return strings.TrimSuffix(fmt.Sprintf("%dd %dh", days, hours%24), " 0h")
	case hours > 0:
		return strings.TrimSuffix(fmt.Sprintf("%dh %dm", hours, minutes%60), " 0m")
	default:
		return fmt.Sprintf("%dm", minutes)
	}
}
