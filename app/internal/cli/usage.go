package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/export"
	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

func (c *cli) usage() *cobra.Command {
	cmd := &cobra.Command{
		Use: "usage", Short: "Add up tokens and cost", Args: takes(0, 0),
		Long: "Add up the tokens and cost of every session. Days are in local time.\n\n" +
			"A cost with ~ is an estimate at API prices. Tokens that have no price are counted apart.",
		Example: `  paddock usage --since 30d
  paddock usage --by month
  paddock usage --by session --sort cost --since today
  paddock usage --by model --csv > usage.csv`,
	}
	var flags filterFlags
	flags.register(cmd)
	by := cmd.Flags().String("by", "day",
		"a row for each `thing`: day, week, month, model, project, runtime, account, machine or session")
	order := cmd.Flags().String("sort", "", "with `cost`, put the costliest rows first")
	tools := cmd.Flags().Bool("tools", false, "count tool calls instead, the most failures first")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	asCSV := cmd.Flags().Bool("csv", false, "print CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	for _, other := range []string{"by", "sort", "csv"} {
		cmd.MarkFlagsMutuallyExclusive("tools", other)
	}
	completeFlags(cmd, map[string]cobra.CompletionFunc{"by": choices(usage.Groupings...), "sort": choices("cost")})

	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, _ []string) error {
		if err := suggest.Check("order", *order, []string{"cost"}); *order != "" && err != nil {
			return problem.Invalid(err)
		}
		filter, err := c.filter(ctx, s, &flags, s.History.Import)
		if err != nil {
			return err
		}
		if *tools {
			return c.showTools(ctx, s, filter, *asJSON)
		}
		summary, err := s.History.Summary(ctx, filter, usage.Grouping(*by))
		if *order == "cost" {
			summary.SortByCost()
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return c.out.json(summary)
		case *asCSV:
			return export.CSV(c.out.document(), usage.Grouping(*by), summary.Report)
		default:
			c.showUsage(*by, summary.Report)
			c.showProportions(summary)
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
		key := printable(cmp.Or(row.Key, "unknown"))
		if row.Title != "" {
			key += " " + printable(fmt.Sprintf("%.40s", row.Title))
		}
		add(key, row.Spend)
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

// showProportions follows the table, on stderr.
func (c *cli) showProportions(summary history.Summary) {
	note := func(format string, args ...any) { c.err.line(c.err.paint(faint, fmt.Sprintf(format, args...))) }
	total := summary.Total
	if input := total.Tokens() - total.OutputTokens; total.CacheReadTokens > 0 {
		note("%d%% of the input was read from the cache.", 100*total.CacheReadTokens/input)
	}
	if before := summary.Previous; before != nil && before.Total.Tokens() > 0 {
		change := fmt.Sprintf("%+.0f%% tokens", 100*float64(total.Tokens())/float64(before.Total.Tokens())-100)
		if before.Total.Dollars() > 0 && total.CostUSD != nil {
			change += fmt.Sprintf(" and %+.0f%% cost", 100*total.Dollars()/before.Total.Dollars()-100)
		}
		note("%s against the period before (%s to %s).", change, formatTime(before.Since), formatTime(before.Until))
	}
	if budget := summary.Budget; budget != nil && budget.Warning == "" {
		note("This month's cost is $%.2f, of a budget of $%.2f.", budget.SpentUSD, budget.LimitUSD)
	} else if budget != nil {
		c.warn(budget.Warning)
	}
}

// warnOfBudget comes before a run, which it never stops.
func (c *cli) warnOfBudget(ctx context.Context, s *service.Services) {
	if budget, _ := s.History.Budget(ctx); budget != nil { // "usage" reports an error.
		c.warn(budget.Warning)
	}
}

func (c *cli) showTools(ctx context.Context, s *service.Services, filter store.Filter, asJSON bool) error {
	uses, err := s.History.Tools(ctx, filter)
	if err != nil {
		return err
	}
	if asJSON {
		return c.out.json(uses)
	}
	var rows [][]string
	for _, use := range uses {
		rate := fmt.Sprintf("%.1f%%", 100*float64(use.Failures)/float64(use.Calls))
		rows = append(rows, []string{printable(use.Tool), strconv.Itoa(use.Calls), strconv.Itoa(use.Failures), rate})
	}
	c.tableOr("No tool calls.", []string{"tool", "calls", "failures", "rate"}, rows)
	return nil
}
