package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

func (c *cli) install() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install ID",
		Short: "Install or update an agent",
		Long: `Install or update an agent, from its maker's own package and never as root.

It shows the command, and asks before it runs it. If the install fails or is cancelled,
the old version stays as it was.`,
		Example: "  paddock install claude\n  paddock install codex --yes",
		Args:    takes(1, 1), ValidArgsFunction: completeRuntimes,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "run the command without asking")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		return c.installAgent(ctx, s, args[0], *yes)
	})
	return cmd
}

func (c *cli) installAgent(ctx context.Context, s *service.Services, name string, agreed bool) error {
	plan, err := s.Doctor.PlanInstall(ctx, name)
	if err != nil {
		return err
	}
	c.out.line(c.out.paint(bold, plan.Command))
	for _, note := range plan.Notes {
		c.err.line(printable(note))
	}
	if !agreed {
		user := c.findPerson()
		if user == nil {
			return problem.Invalidf("nothing was installed, since there is no terminal to ask on: add --yes")
		}
		if !user.confirms(ctx, "Run it?") {
			return exitFailed
		}
	}
	report, err := s.Doctor.Install(ctx, name, plan, func(line string) { c.err.line(c.err.paint(faint, line)) })
	if err != nil {
		if ctx.Err() != nil {
			c.complain(err) // It says what became of the old version.
		}
		return err
	}
	version := cmp.Or(report.Version, "of an unknown version")
	c.out.line(printable("Paddock now uses " + report.Name + " " + version + "."))
	c.showWhatIsLeft(report)
	if slices.ContainsFunc(report.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.Fail && c.Name != "Authentication"
	}) {
		return exitFailed
	}
	return nil
}

// showWhatIsLeft follows a fix.
func (c *cli) showWhatIsLeft(report doctor.Report) {
	left := slices.DeleteFunc(slices.Clone(report.Checks), func(c doctor.Check) bool {
		return !health.NeedsAttention(c) && c.Name != "Authentication"
	})
	if len(left) > 0 {
		c.out.checks(left)
	}
}
