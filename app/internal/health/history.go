package health

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
)

// addCoverage adds what the last import found to an agent's row on its history.
func (d Doctor) addCoverage(ctx context.Context, report *doctor.Report) {
	if d.storeErr != nil {
		return
	}
	c, _ := d.store.CoverageOf(ctx, report.ID) // The report on Paddock itself covers the store.
	if c == nil {
		return
	}
	detail := "Paddock keeps " + plural.Count(c.Sessions, "session")
	if c.Outlived > 0 {
		detail += fmt.Sprintf(", %d of them no longer on disk", c.Outlived)
	}
	i := slices.IndexFunc(report.Checks, func(c doctor.Check) bool { return c.Name == "History" })
	if i < 0 {
		i = len(report.Checks)
		report.Checks = append(report.Checks, doctor.Check{Name: "History", Status: doctor.OK})
	} else {
		detail = report.Checks[i].Detail + ". " + detail
	}
	row := &report.Checks[i]
	row.Detail = detail
	if c.UnreadableLines+c.UnreadableFiles == 0 {
		return
	}
	row.Status, row.Reason = doctor.Warn, doctor.HistoryUnreadable
	row.Detail += "; " + describeUnreadable(*c)
	row.Fix = "All else was imported, and `paddock history sources list` names the files. " +
		"If they are readable and whole, their format is new: update Paddock."
}

func describeUnreadable(c store.Coverage) string {
	var lost []string
	if c.UnreadableLines > 0 {
		lost = append(lost, plural.Count(c.UnreadableLines, "line"))
	}
	if c.UnreadableFiles > 0 {
		lost = append(lost, plural.Count(c.UnreadableFiles, "file"))
	}
	text := fmt.Sprintf("%s could not be read, as in %s", strings.Join(lost, " and "), c.Example)
	if len(c.Problems) > 0 {
		text += ": " + strings.Join(strings.Fields(c.Problems[0].Cause), " ")
	}
	return text
}
