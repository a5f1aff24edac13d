package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// addCoverage adds what the last import found to an agent's row on its history.
func (d Doctor) addCoverage(ctx context.Context, report *doctor.Report) {
	if d.storeErr != nil {
		return
	}
	covered, _ := d.settings.store.Coverage(ctx) // The report on Paddock itself covers the store.
	found := slices.IndexFunc(covered, func(c store.Coverage) bool { return c.Runtime == report.ID })
	if found < 0 {
		return
	}
	c, detail := covered[found], fmt.Sprintf("Paddock keeps %s", countOf(covered[found].Sessions, "session"))
	if c.Outlived > 0 {
		detail += fmt.Sprintf(", %d of them no longer on disk", c.Outlived)
	}
	i := slices.IndexFunc(report.Checks, func(c doctor.Check) bool { return c.Name == "History" })
	if i < 0 {
		i, report.Checks = len(report.Checks), append(report.Checks, doctor.Check{Name: "History", Status: doctor.OK})
	} else {
		detail = report.Checks[i].Detail + ". " + detail
	}
	row := &report.Checks[i]
	if row.Detail = detail; c.UnreadableLines+c.UnreadableFiles > 0 {
		row.Status, row.Reason = doctor.Warn, doctor.HistoryUnreadable
		lost := slices.DeleteFunc([]string{countOf(c.UnreadableLines, "line"), countOf(c.UnreadableFiles, "file")}, func(count string) bool { return count[0] == '0' })
		row.Detail += fmt.Sprintf("; %s could not be read, as in %s", strings.Join(lost, " and "), c.Example)
		row.Fix = "All else was imported. If the files are readable and whole, their format is new: update Paddock."
	}
}

func countOf(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
