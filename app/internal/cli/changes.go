package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/store"
)

// onChanges completes a command whose argument is a session.
func (c *cli) onChanges(
	cmd *cobra.Command, action func(ctx context.Context, all changes.Changes, sessionID string) error,
) *cobra.Command {
	cmd.Args = takes(0, 1)
	cmd.Long += "\n\nWith no SESSION, it takes the latest one that changed files in this checkout."
	cmd.ValidArgsFunction = completeSessions
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if len(args) == 0 {
			session, err := latestWithChanges(ctx, s)
			if err != nil {
				return err
			}
			c.err.line(c.err.paint(faint, "Session "+shortID(session.ID)+": "+oneLine(session.Title, 60)))
			return action(ctx, s.Changes, session.ID)
		}
		session, err := c.find(ctx, s, args[0])
		if err != nil {
			return err
		}
		return action(ctx, s.Changes, session.ID)
	})
	return cmd
}

// latestWithChanges passes over the sessions of the repository's other worktrees.
func latestWithChanges(ctx context.Context, s *service.Services) (history.Session, error) {
	const mostSessions = 200
	dir := workspace.Resolve(".")
	sessions, err := s.History.List(ctx, store.Filter{Root: repo.Root(dir), Limit: mostSessions})
	if err != nil {
		return history.Session{}, err
	}
	for _, session := range sessions {
		if repo.Checkout(session.Dir) != repo.Checkout(dir) {
			continue
		}
		runs, err := s.Changes.Runs(ctx, session.ID)
		if err != nil {
			return history.Session{}, err
		}
		if slices.ContainsFunc(runs, func(run changes.Run) bool { return run.Files > 0 || run.Live }) {
			return session, nil
		}
	}
	return history.Session{}, problem.Invalidf(
		`no recent session changed files here: name one from "paddock history list"`)
}

func (c *cli) printFile(label string, file changes.File) {
	size := c.out.paint(green, fmt.Sprint("+", file.Added)) + " " + c.out.paint(red, fmt.Sprint("-", file.Removed))
	if file.Binary {
		size = c.out.paint(faint, "binary")
	}
	c.out.line(fmt.Sprintf("  %-8s  %s  %s", label, oneRow(file.Path), size))
}

func (c *cli) warnOf(sentences []string) {
	for _, sentence := range sentences {
		c.err.line(c.err.paint(yellow, oneRow(sentence)))
	}
}

func (c *cli) undo() *cobra.Command {
	cmd := &cobra.Command{
		Use: "undo [SESSION]", Short: "Take back a run's changes to the files",
		Long: "Take back the file changes of the last run that has not been undone, or of one earlier run alone. " +
			"Later edits stay. If one is in the way, nothing is changed.",
		Example: "  paddock undo\n  paddock undo 3f2a --run 2 --yes\n  paddock undo 3f2a --keep notes.md",
	}
	number := cmd.Flags().Int("run", 0, "take back run `N` alone, counting from 1")
	kept := keepFlag(cmd)
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	return c.onChanges(cmd, func(ctx context.Context, all changes.Changes, sessionID string) error {
		action := changes.Undo(sessionID)
		if cmd.Flags().Changed("run") {
			action = changes.Undo(sessionID, changes.RunID(sessionID, *number))
		}
		done, err := c.carryOut(ctx, all, action.Keeping(*kept...), "Undo", *confirmed)
		if err != nil {
			return err
		}
		if len(done.Files) > 0 {
			c.err.line(fmt.Sprintf("Undone in %s. To bring it back: paddock redo %s",
				plural.Count(len(done.Files), "file"), printable(shortID(sessionID))))
		} else if !cmd.Flags().Changed("run") {
			c.err.line("The next undo takes back the run before it.")
		}
		return nil
	})
}

func (c *cli) redo() *cobra.Command {
	cmd := &cobra.Command{
		Use: "redo [SESSION]", Short: "Take back the last undo",
		Long: "Take back the last undo.", Example: "  paddock redo 3f2a",
	}
	kept := keepFlag(cmd)
	confirmed := cmd.Flags().BoolP("yes", "y", false, "don't ask")
	return c.onChanges(cmd, func(ctx context.Context, all changes.Changes, sessionID string) error {
		done, err := c.carryOut(ctx, all, changes.Redo(sessionID).Keeping(*kept...), "Redo", *confirmed)
		if err == nil && len(done.Files) > 0 {
			c.err.line(fmt.Sprintf("Redone in %s.", plural.Count(len(done.Files), "file")))
		}
		return err
	})
}

func keepFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("keep", nil, "leave the file or folder at `PATH` as it is (repeatable)")
}

// carryOut shows an action's preview, and asks before it changes any file.
func (c *cli) carryOut(
	ctx context.Context, all changes.Changes, action changes.Action, verb string, confirmed bool,
) (changes.Preview, error) {
	preview, err := all.Preview(ctx, action)
	if err != nil {
		return preview, err
	}
	c.showPreview(verb, preview)
	if len(preview.Conflicts) > 0 {
		conflict := &snapshots.ConflictError{Conflicts: preview.Conflicts}
		return preview, fmt.Errorf("%w. To leave a file as it is and change the others, add --keep PATH", conflict)
	}
	if !confirmed && len(preview.Files) > 0 {
		person := c.findPerson()
		if person == nil || !c.hasKeyboard() {
			return preview, problem.Invalidf("no file was changed: add --yes to do this without a terminal")
		}
		if !person.confirms(ctx, verb+"?") {
			return preview, exitCancelled
		}
	}
	return all.Do(ctx, action.AsIn(preview))
}

func (c *cli) showPreview(verb string, preview changes.Preview) {
	place := preview.Root
	if c.out.machine != "" {
		place += " on " + c.out.machine
	}
	c.out.line(printable(fmt.Sprintf("%s %s, in %s:", verb, preview.Label, place)))
	actions := map[changes.Status]string{
		changes.Added: "restore", changes.Modified: "change", changes.Deleted: "delete",
	}
	for _, file := range preview.Files {
		c.printFile(actions[file.Status], file)
	}
	for _, conflict := range preview.Conflicts {
		label := c.out.paint(red, "conflict")
		c.out.line(fmt.Sprintf("  %s  %s  %s", label, oneRow(conflict.Path), printable(conflict.Reason)))
	}
	if len(preview.Files)+len(preview.Conflicts) == 0 {
		c.out.line("  There is no file to change.")
	}
	c.warnOf(preview.Warnings)
}

// oneRow keeps a file's name from posing as more rows.
func oneRow(text string) string { return printable(strings.ReplaceAll(text, "\n", `\n`)) }
