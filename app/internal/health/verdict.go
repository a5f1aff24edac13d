package health

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Absent reports whether a runtime's program is not installed.
func Absent(report doctor.Report) bool {
	return slices.ContainsFunc(report.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.Fail && c.Reason == doctor.NotOnPath
	})
}

// Urgency is higher for a report that needs the user more, and 0 for one that does not.
func Urgency(report doctor.Report) int {
	switch {
	case Broken(report):
		return 3
	case !report.Available:
		return 2
	case slices.ContainsFunc(report.Checks, NeedsAttention):
		return 1
	default:
		return 0
	}
}

// NeedsAttention reports whether a check asks something of the user.
func NeedsAttention(c doctor.Check) bool {
	return c.Status == doctor.Fail || c.Status == doctor.Warn || c.Reason == doctor.ProbeSlow
}

// Broken reports whether something is wrong, beyond not being installed or signed in.
func Broken(report doctor.Report) bool {
	notSetUp := []doctor.Reason{doctor.NotOnPath, doctor.WSLOnly, doctor.AuthMissing}
	return slices.ContainsFunc(report.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.Fail && !slices.Contains(notSetUp, c.Reason)
	})
}

// BugReport returns the reports as text to share: without the home folder's name,
// and without the names of the user's servers, skills and plugins.
func BugReport(version string, reports []doctor.Report) string {
	text := "Paddock " + version + "\n"
	for _, report := range reports {
		text += "\n" + report.Name + "\n"
		for _, c := range report.Checks {
			if c.Status == doctor.OK && slices.Contains([]string{"MCP", "Skills", "Plugins"}, c.Name) {
				c.Detail = "Some"
			}
			text += strings.TrimRight(fmt.Sprintf("  %-7s %s: %s %s", c.Status, c.Name, c.Detail, c.Reason), " ") + "\n"
		}
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		text = strings.ReplaceAll(text, home, "~")
	}
	return text
}
