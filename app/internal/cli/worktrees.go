package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
)

func (c *cli) worktrees() *cobra.Command {
	var dir string
	cmd := group("worktrees", "List, merge, remove and restore the worktrees of this repository",
		c.worktreesList(&dir), c.worktreesMerge(&dir), c.worktreesPullRequest(&dir),
		c.worktreesRemove(&dir), c.worktreesRestore(&dir), c.worktreesPurge(&dir))
	cmd.PersistentFlags().StringVar(&dir, "cwd", ".", "use the repository of this `folder`")
	return cmd
}

var completeWorktrees = completer(func(ctx context.Context, s *service.Services) ([]worktrees.Worktree, error) {
	return s.Worktrees.List(ctx, ".")
}, func(tree worktrees.Worktree) (string, string) { return tree.Name, tree.Branch })

func (c *cli) worktreesList(dir *string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the worktrees that Paddock made, with their sizes", Args: takes(0, 0),
		Example: "  paddock worktrees list",
	}
	all := cmd.Flags().BoolP("all", "a", false, "also list the removed ones, which can be restored")
	hidden := 0
	load := func(ctx context.Context, s *service.Services, _ []string) ([]worktrees.Worktree, error) {
		trees, err := s.Worktrees.List(ctx, *dir)
		count := len(trees)
		trees = slices.DeleteFunc(trees, func(tree worktrees.Worktree) bool { return tree.RemovedAt != nil && !*all })
		hidden = count - len(trees)
		return trees, err
	}
	return listing(c, cmd, load, func(trees []worktrees.Worktree) {
		var rows [][]string
		for _, tree := range trees {
			place := tree.Path
			if tree.RemovedAt != nil {
				place = "id " + tree.ID
			}
			rows = append(rows, []string{
				tree.Name, printable(tree.Branch), worktreeState(tree), formatSize(tree.SizeBytes), printable(place),
			})
		}
		c.tableOr(`No worktrees. "paddock run … --worktree NAME" makes one.`,
			[]string{"name", "branch", "state", "size", "path"}, rows)
		if hidden > 0 {
			c.say(plural.Count(hidden, "removed worktree") + " can be restored: see --all.")
		}
	})
}

func worktreeState(tree worktrees.Worktree) string {
	var facts []string
	if tree.RemovedAt != nil {
		facts = append(facts, "removed "+formatTime(*tree.RemovedAt))
	}
	if tree.DeletedOutside {
		facts = append(facts, "deleted outside Paddock")
	}
	if tree.Running {
		facts = append(facts, "running")
	}
	if tree.Dirty {
		facts = append(facts, "uncommitted changes")
	}
	if tree.Commits > 0 {
		facts = append(facts, plural.Count(tree.Commits, "unmerged commit"))
	}
	if len(facts) == 0 {
		return "nothing to merge"
	}
	return strings.Join(facts, ", ")
}

func formatSize(bytes int64) string {
	switch {
	case bytes < 1<<20:
		return fmt.Sprintf("%d KiB", (bytes+1023)>>10)
	case bytes < 1<<30:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}

func (c *cli) worktreesRemove(dir *string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME", Short: "Remove a worktree, after a snapshot from which it can be restored", Args: takes(1, 1),
		Example: "  paddock worktrees rm fix-login", ValidArgsFunction: completeWorktrees,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if !*yes {
			removal, err := s.Worktrees.PreviewRemoval(ctx, *dir, args[0])
			if err != nil {
				return err
			}
			c.say(fmt.Sprintf("The worktree %s has %s.", removal.Worktree.Name, worktreeContents(removal.Worktree)))
			c.sayDropped(removal)
			if err := c.agree(ctx, "Remove it? It can be restored.", "remove it"); err != nil {
				return err
			}
		}
		removal, err := s.Worktrees.Remove(ctx, *dir, args[0])
		if err != nil {
			return err
		}
		tree := removal.Worktree
		c.say(fmt.Sprintf("Removed %s. To bring it back: paddock worktrees restore %[1]s", tree.Name))
		if *yes {
			c.sayDropped(removal)
		}
		if tree.Commits > 0 && tree.Branch != "" {
			c.say("The branch " + tree.Branch + " stays, since it is not merged.")
		}
		return nil
	})
	return cmd
}

func worktreeContents(tree worktrees.Worktree) string {
	return strings.Replace(worktreeState(tree), ", ", " and ", 1)
}

func (c *cli) sayDropped(removal worktrees.Removal) {
	if len(removal.Dropped) > 0 {
		c.say("Dependencies and caches are not kept:")
		c.sayPaths(removal.Dropped)
	}
}

func (c *cli) worktreesRestore(dir *string) *cobra.Command {
	return &cobra.Command{
		Use: "restore NAME", Short: "Bring back a removed worktree, with its branch and its files", Args: takes(1, 1),
		Example: "  paddock worktrees restore fix-login", ValidArgsFunction: completeWorktrees,
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
			tree, err := s.Worktrees.Restore(ctx, *dir, args[0])
			if err == nil {
				c.say("Restored " + tree.Name + " at " + tree.Path)
				c.say(tree.Notes...)
			}
			return err
		}),
	}
}

func (c *cli) worktreesPurge(dir *string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "purge NAME...", Short: "Delete for good what is kept of removed worktrees", Args: takes(1, 1<<16),
		Example: "  paddock worktrees purge fix-login", ValidArgsFunction: completeWorktrees,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if !*yes {
			question := "Delete " + printable(strings.Join(args, ", ")) + " for good? That can't be undone."
			if err := c.agree(ctx, question, "delete for good"); err != nil {
				return err
			}
		}
		for _, name := range args {
			if err := s.Worktrees.Purge(ctx, *dir, name); err != nil {
				return err
			}
			c.say("Deleted " + name + " for good.")
		}
		return nil
	})
	return cmd
}

// agree asks a question. Without a terminal it fails, and says to add --yes in order to do the action.
func (c *cli) agree(ctx context.Context, question, action string) error {
	person := c.findPerson()
	switch {
	case person == nil:
		return problem.Invalidf("there is no terminal to ask on: to %s, add --yes", action)
	case !person.confirms(ctx, question):
		return exitCancelled
	}
	return nil
}

// say tells the user something beside a command's result.
func (c *cli) say(lines ...string) {
	for _, line := range lines {
		c.err.line(c.err.advice(line))
	}
}

func (c *cli) sayPaths(paths []string) {
	var rows []string
	for _, path := range paths {
		rows = append(rows, oneRow(path))
	}
	c.say(indent("  ", firstLines(strings.Join(rows, "\n"), 20)))
}

// enterWorktree readies the folder of a run or a chat, and warns if another run is changing it.
func (c *cli) enterWorktree(ctx context.Context, s *service.Services, p *person, spec *runs.Spec) error {
	err := c.askUntilSettled(ctx, s, p, spec, func() (err error) {
		*spec, err = s.Launcher.EnterWorktree(ctx, *spec, func(news string) {
			c.err.line(c.err.paint(faint, printable(news)))
		})
		return err
	})
	if warning := s.Launcher.Crowding(ctx, *spec); err == nil && warning != "" {
		c.err.line(c.err.paint(yellow, warning))
	}
	return err
}

// suggestMerge follows a run or a chat that was given a worktree.
func (c *cli) suggestMerge(name string) {
	if name != "" && c.err.terminal {
		c.err.line(c.err.paint(faint, "To merge its work: ") + c.err.advice("paddock worktrees merge "+name))
	}
}
