package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/export"
	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/store/usage"
)

func (c *cli) usage() *cobra.Command {
	cmd := &cobra.Command{
		Use: "usage", Short: "Add up tokens and cost", Args: takes(0, 0),
		Long: "Add up the tokens and cost of every session. Days are in local time.\n\n" +
			"A cost with ~ is an estimate at API prices. Tokens that have no price are counted apart.",
		Example: `  paddock usage --since 30d
  paddock usage --by model --csv > usage.csv`,
	}
	var flags filterFlags
	flags.register(cmd)
	by := cmd.Flags().String("by", "day", "a row for each `thing`: day, model, project, runtime, account or session")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	asCSV := cmd.Flags().Bool("csv", false, "print CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"by": choices(usage.Groupings...)})

	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, _ []string) error {
		filter, err := c.filter(ctx, &flags, s.History.Import)
		if err != nil {
			return err
		}
		report, err := s.History.Usage(ctx, filter, usage.Grouping(*by))
		switch {
		case err != nil:
			return err
		case *asJSON:
			return c.out.json(report)
		case *asCSV:
			return export.CSV(c.out.document(), usage.Grouping(*by), report)
		default:
			c.showUsage(*by, report)
			return nil
		}
	})
	return cmd
}

func (c *cli) showUsage(by string, report usage.Report) {
	var rows [][]string
	add := func(key string, s usage.Spend) {
		s.CostPartial = false // The rest is spelled out.
		cost := formatCost(s.Usage)
		if s.UnpricedTokens > 0 && cost != "" {
			cost += " + "
		}
		if s.UnpricedTokens > 0 {
			cost += formatCount(s.UnpricedTokens) + " unpriced"
		}
		rows = append(rows, []string{
			key, formatCount(s.InputTokens), formatCount(s.OutputTokens),
			formatCount(s.CacheReadTokens), formatCount(s.CacheWriteTokens), cost,
		})
	}
	for _, row := range report.Rows {
		add(printable(cmp.Or(row.Key, "unknown")), row.Spend)
	}
	if len(rows) > 0 {
		add(c.out.paint(bold, "total"), report.Total)
	}
	c.tableOr("No usage.", []string{by, "input", "output", "cache read", "cache write", "cost"}, rows)
	var unknown []string
	for _, u := range report.Unknown {
		unknown = append(unknown, plural.Count(u.Sessions, "session")+" of "+printable(u.Runtime))
	}
	if len(unknown) > 0 {
		c.out.line("Left out, since their tokens are unknown: " + strings.Join(unknown, ", "))
	}
}
