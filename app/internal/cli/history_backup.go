package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/store"
)

func (c *cli) historyBackup() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Write all sessions, saved things and settings to one file", Args: takes(1, 1),
		Long: `Write all sessions, saved things and settings to one file, also while Paddock runs.

The file contains no keys. Run "paddock history sync" first, so that it has your newest sessions.`,
		Example: "  paddock history backup paddock-backup.db",
	}
	force := cmd.Flags().Bool("force", false, "replace the file if it exists")
	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) (history.Backup, error) {
		return s.Backups.Write(ctx, args[0], *force)
	}, func(backup history.Backup) {
		c.warn(backup.Warning)
		c.out.line(fmt.Sprintf("Wrote %s. Sessions: %d", printable(backup.Path), backup.Sessions))
	})
}

func (c *cli) warn(text string) {
	if text != "" {
		c.err.line(c.err.paint(yellow, printable(text)))
	}
}

// A checkResult has a Repair if one was made.
type checkResult struct {
	Problems []string      `json:"problems"`
	Repair   *store.Repair `json:"repair,omitempty"`
}

func (c *cli) historyCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check", Short: "Look for damage in Paddock's database, and repair it", Args: takes(0, 0),
		Long: `Look for damage in Paddock's database. The exit status is 1 if any is left.

A repair rebuilds the database from all that can be read, keeps the damaged file, and names what was lost.`,
		Example: "  paddock history check --repair",
	}
	repair := cmd.Flags().Bool("repair", false, "rebuild the database if it is damaged")
	yes := cmd.Flags().Bool("yes", false, "repair without asking")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c.working = true
		ctx := cmd.Context()
		s := service.Open(ctx, c.program) // It may well not open.
		defer s.Close()
		problems, err := s.Backups.CheckStore(ctx)
		if err != nil {
			return err
		}
		c.warn(s.Doctor.StoreWarning())
		result := checkResult{Problems: problems}
		if !*asJSON {
			c.showProblems(problems)
		}
		if len(problems) > 0 && *repair {
			result.Repair, err = c.repair(ctx, s, *yes)
			if err != nil {
				return err
			}
		}
		return c.endCheck(result, *asJSON)
	}
	return cmd
}

func (c *cli) showProblems(problems []string) {
	for _, problem := range problems {
		c.out.line(printable(problem))
	}
	if len(problems) == 0 {
		c.out.line("No damage was found.")
	}
}

// repair returns nil if the user declines.
func (c *cli) repair(ctx context.Context, s *service.Services, agreed bool) (*store.Repair, error) {
	if !agreed {
		user := c.findPerson()
		if user == nil {
			return nil, problem.Invalidf(
				"a repair rebuilds the database, and there is no terminal to ask on: add --yes")
		}
		if !user.confirms(ctx, "Rebuild the database? The damaged file is kept.") {
			return nil, nil
		}
	}
	repair, err := s.Backups.RepairStore(ctx)
	return &repair, err
}

func (c *cli) endCheck(result checkResult, asJSON bool) error {
	if asJSON {
		if err := c.out.json(result); err != nil {
			return err
		}
	} else if result.Repair != nil {
		c.showRepair(*result.Repair)
	}
	if len(result.Problems) > 0 && result.Repair == nil {
		c.err.line(problem.RepairAdvice)
		return exitFailed
	}
	return nil
}

func (c *cli) showRepair(repair store.Repair) {
	c.out.line(fmt.Sprintf("Repaired. Sessions: %d", repair.Sessions))
	c.out.line("The damaged file is kept as " + printable(repair.Kept))
	c.out.list("Some of these may be lost:", repair.Lost)
	c.out.list("These sessions have lost something:", sessionLines(repair.Incomplete))
	if len(repair.Lost) == 0 {
		c.out.line("Nothing was lost.")
		return
	}
	c.out.line(`"paddock history sync" brings back what the agents still have.`)
	c.out.line(`"paddock history restore" fills in the rest from a backup.`)
}

func sessionLines(sessions []store.Named) (lines []string) {
	for _, session := range sessions {
		lines = append(lines, session.ID+"  "+session.Title)
	}
	return lines
}

// list prints nothing for no items.
func (s *screen) list(heading string, items []string) {
	if len(items) > 0 {
		s.line(heading)
	}
	for _, item := range items {
		s.line("  " + printable(item))
	}
}

func (c *cli) historyRestore() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Merge a backup, or another paddock.db, into this history", Args: takes(1, 1),
		Long: `Merge a backup, or another paddock.db, into this history.

It only adds: what is here stays as it is. Trust, permission rules and where a key may go are left out.`,
		Example: "  paddock history restore paddock-backup.db",
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) (history.Restored, error) {
		return s.Backups.Restore(ctx, args[0])
	}, func(restored history.Restored) {
		c.out.line(fmt.Sprintf("New sessions: %d. Sessions with new messages: %d",
			restored.NewSessions, restored.ExtendedSessions))
		c.out.list("These had been deleted here, and are back:", sessionLines(restored.Undeleted))
		c.out.list("Added:", restored.Added)
		c.out.list("Different in the backup, and kept as they are here:", restored.Differing)
		c.out.list("These keep their names. In the backup they are called:", sessionLines(restored.OtherNames))
		c.out.list("Left out, for you to set again if you want them here:", restored.LeftOut)
	})
}
