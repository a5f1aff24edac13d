package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/service"
)

var completeComparisons = completer(func(ctx context.Context, s *service.Services) ([]compare.Comparison, error) {
	return s.Comparisons.List(ctx, "", 30)
}, func(c compare.Comparison) (string, string) { return c.ID, oneLine(c.Prompt, 60) })

func (c *cli) comparisons() *cobra.Command {
	return group("comparisons", "See the results of compare and replay, and pick one",
		c.comparisonsList(), c.comparisonsShow(), c.comparisonsPick(), c.comparisonsStop(),
		c.comparisonsDiscard(), c.comparisonsRemove(), c.scoreboard())
}

func (c *cli) comparisonsList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List this repository's comparisons",
		Example: "  paddock comparisons list", Args: takes(0, 0),
	}
	all := cmd.Flags().Bool("all", false, "list those of every repository")
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]compare.Comparison, error) {
		if *all {
			return s.Comparisons.List(ctx, "", 0)
		}
		return s.Comparisons.List(ctx, ".", 0)
	}, c.showComparisons)
}

func (c *cli) comparisonsShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show ID", Short: "Show a comparison's table",
		Example: "  paddock comparisons show 7c1e", Args: takes(1, 1), ValidArgsFunction: completeComparisons,
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) (compare.Comparison, error) {
		c.connectEntries(ctx, s, args[0])
		return s.Comparisons.Get(ctx, args[0])
	}, c.showComparison)
}

func (c *cli) scoreboard() *cobra.Command {
	cmd := &cobra.Command{
		Use: "scoreboard", Short: "Add up how each agent has done in this repository",
		Example: "  paddock comparisons scoreboard", Args: takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]compare.Score, error) {
		return s.Comparisons.Scoreboard(ctx, ".")
	}, c.showScoreboard)
}

func (c *cli) comparisonsStop() *cobra.Command {
	return &cobra.Command{
		Use: "stop ID", Short: "Stop every entry, and keep its work",
		Example: "  paddock comparisons stop 7c1e", Args: takes(1, 1), ValidArgsFunction: completeComparisons,
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
			c.connectEntries(ctx, s, args[0])
			_, err := s.Comparisons.Stop(ctx, args[0])
			return err
		}),
	}
}

func (c *cli) comparisonsPick() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pick ID ENTRY", Short: "Merge one entry, and remove the worktrees",
		Long: `Merge one entry into the checkout that the comparison started from, and remove the worktrees.
Entries that still run are stopped. A conflict changes nothing.

ENTRY is its number or its target. "paddock worktrees restore" brings any entry's work back.`,
		Example: "  paddock comparisons pick 7c1e codex", Args: takes(2, 2), ValidArgsFunction: completeComparisons,
	}
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		c.connectEntries(ctx, s, args[0])
		comparison, err := s.Comparisons.Get(ctx, args[0])
		if err != nil {
			return err
		}
		entry, err := comparison.Entry(args[1])
		if err != nil {
			return err
		}
		if !*confirmed {
			if err := c.confirmPick(ctx, s, comparison.ID, entry); err != nil {
				return err
			}
		}
		picked, err := s.Comparisons.Pick(ctx, comparison.ID, args[1])
		if err != nil {
			return err
		}
		c.say(picked.Summary)
		c.sayPutAway(comparison.ID, picked.Kept)
		return nil
	})
	return cmd
}

func (c *cli) confirmPick(ctx context.Context, s *service.Services, id string, entry compare.Entry) error {
	preview, err := s.Comparisons.PreviewPick(ctx, id, strconv.Itoa(entry.Number))
	if err != nil {
		return err
	}
	c.sayPaths(preview.Files)
	c.err.remarks(entry)
	question := fmt.Sprintf("Merge %s into %s?", plural.Count(len(preview.Files), "file"), preview.Into)
	return c.agree(ctx, printable(question), "merge these")
}

func (c *cli) sayPutAway(id string, kept []string) {
	c.say(kept...)
	if len(kept) == 0 {
		c.err.line(c.err.paint(faint, "The worktrees are put away. To get one back: "+
			"paddock worktrees restore compare-"+id+"-NUMBER"))
	}
}

// discarding makes a command that asks before it puts a comparison's worktrees away.
func (c *cli) discarding(
	cmd *cobra.Command, question string, discard func(compare.Comparisons, context.Context, string) ([]string, error),
) *cobra.Command {
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	cmd.Args = takes(1, 1)
	cmd.ValidArgsFunction = completeComparisons
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		c.connectEntries(ctx, s, args[0])
		comparison, err := s.Comparisons.Get(ctx, args[0])
		if err == nil && !*confirmed {
			err = c.agree(ctx, question, "put its worktrees away")
		}
		if err != nil {
			return err
		}
		kept, err := discard(s.Comparisons, ctx, comparison.ID)
		if err != nil {
			return err
		}
		c.sayPutAway(comparison.ID, kept)
		if len(kept) > 0 {
			return exitFailed
		}
		return nil
	})
	return cmd
}

func (c *cli) comparisonsDiscard() *cobra.Command {
	cmd := &cobra.Command{
		Use: "discard ID", Short: "Merge no entry, and remove the worktrees",
		Example: "  paddock comparisons discard 7c1e",
	}
	return c.discarding(cmd, "Stop its entries, and put their worktrees away?", compare.Comparisons.Discard)
}

func (c *cli) comparisonsRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm ID", Short: "Discard a comparison, and take it off the scoreboard",
		Long:    "Discard a comparison, and take it off the list and the scoreboard. Its sessions stay.",
		Example: "  paddock comparisons rm 7c1e",
	}
	return c.discarding(cmd, "Delete its results, and put its worktrees away?", compare.Comparisons.Delete)
}
