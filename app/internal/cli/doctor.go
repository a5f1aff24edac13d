package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// doctorFlags are the flags of "paddock doctor", and so of "paddock -d".
type doctorFlags struct {
	exam   health.Exam
	asJSON bool
	all    bool
}

func (f *doctorFlags) register(set *pflag.FlagSet) {
	set.BoolVar(&f.asJSON, "json", false, "print JSON")
	set.BoolVar(&f.exam.Deep, "deep", false, "prove each login with one tiny turn, which is billed")
	set.BoolVar(&f.exam.Fresh, "fresh", false, "probe again, even if nothing has changed")
	set.BoolVar(&f.all, "all", false, "show every row, and the untested agents that are not installed")
	set.StringVar(&f.exam.Account, "account", "", "check the account of this `name`")
}

func (c *cli) doctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [ID|AGENT...]",
		Short: "Check that the agents can run, and say how to fix them",
		Long: `Check that the agents can run, and say how to fix them. No model is called,
except with --deep. Name runtimes or saved agents to check only those.

The exit status is 1 if a runtime that you name can't run. With no ID, one that
is merely not installed or not signed in is no failure.`,
		Example:           "  paddock doctor\n  paddock doctor claude --json",
		ValidArgsFunction: completeRuntimes,
	}
	var flags doctorFlags
	flags.register(cmd.Flags())
	completeFlags(cmd, map[string]cobra.CompletionFunc{"account": completeAccounts})
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		return c.examine(cmd.Context(), flags, ids)
	}
	return cmd
}

// lookUp is what the doctor starts in the background for its update hints.
func (c *cli) lookUp() *cobra.Command {
	return &cobra.Command{
		Use: health.LookUpCommand + " NAME", Hidden: true, Args: takes(1, 1),
		Run: func(cmd *cobra.Command, args []string) { health.LookUpLatest(cmd.Context(), args[0]) },
	}
}

func (c *cli) examine(ctx context.Context, flags doctorFlags, ids []string) error {
	c.working = true
	services, closeServices := c.open(ctx) // A store that does not open is a finding.
	defer closeServices()
	reports, err := services.Doctor.Examine(ctx, flags.exam, ids...)
	if err != nil {
		return err
	}
	if len(reports) == 0 {
		return problem.Invalidf("there is no account %q: see \"paddock accounts list\"", flags.exam.Account)
	}
	board := newBoard(ctx, c, services)
	whole := flags.all || len(ids) > 0
	if !whole {
		reports = slices.DeleteFunc(reports, board.isOnRequest)
	}
	if newer := health.NewerPaddock(c.program.Version); newer != "" {
		defer c.err.line("Paddock " + newer + " is out; this is " + c.program.Version + ".")
	}
	switch {
	case flags.asJSON:
		for i := range reports {
			reports[i].Inspection = nil // That is for "paddock inspect".
		}
		err = c.out.json(reports)
	case whole:
		board.showEach(ctx, reports)
	default:
		board.showAll(ctx, reports)
	}
	fails := func(r doctor.Report) bool { return health.Broken(r) || len(ids) > 0 && !r.Available }
	if slices.ContainsFunc(reports, fails) {
		return exitFailed
	}
	return err
}

func (s *screen) checks(checks []doctor.Check) {
	var rows [][]string
	for _, check := range checks {
		detail := printable(check.Detail)
		if check.Fix != "" {
			detail += "\nFix: " + s.advice(check.Fix)
		}
		rows = append(rows, []string{s.verdict(check.Status), check.Name, detail})
	}
	s.table(nil, rows)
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
