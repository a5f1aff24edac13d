package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

func (c *cli) doctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [ID...]",
		Short: "Check that the agents can run, and say how to fix them",
		Long: `Check that the agents can run, and say how to fix them. No model is called.

The exit status is 1 if a runtime that you name can't run. With no ID, one that
is merely not installed or not signed in is no failure.`,
		Example:           "  paddock doctor\n  paddock doctor claude --json",
		ValidArgsFunction: completeRuntimes,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error { return c.examine(cmd.Context(), ids, *asJSON) }
	return cmd
}

func (c *cli) examine(ctx context.Context, ids []string, asJSON bool) error {
	c.working = true
	services := service.Open(ctx) // A store that does not open is a finding.
	defer services.Close()
	reports, err := services.Doctor.Examine(ctx, ids...)
	if err != nil {
		return err
	}
	if asJSON {
		err = c.out.json(reports)
	} else {
		c.showReports(reports)
	}
	if slices.ContainsFunc(reports, func(r doctor.Report) bool { return service.Broken(r) || len(ids) > 0 && !r.Available }) {
		return exitFailed
	}
	return err
}

func (c *cli) showReports(reports []doctor.Report) {
	for i, report := range reports {
		if i > 0 {
			c.out.line("")
		}
		c.out.line(c.out.paint(bold, report.Name) + c.out.paint(faint, " ("+report.ID+")"))
		var rows [][]string
		for _, check := range report.Checks {
			detail := printable(check.Detail)
			if check.Fix != "" {
				detail += "\nFix: " + printable(check.Fix)
			}
			rows = append(rows, []string{c.out.verdict(check.Status), check.Name, detail})
		}
		c.out.table(nil, rows)
	}
}

func (s *screen) verdict(status doctor.Status) string {
	switch status {
	case doctor.OK:
		return s.paint(green, "✓")
	case doctor.Warn:
		return s.paint(yellow, "!")
	case doctor.Fail:
		return s.paint(red, "✗")
	case doctor.Unknown:
		return s.paint(faint, "?")
	default:
		return s.paint(faint, "·")
	}
}
