package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/store"
)

// find takes in what is new if it must, to find a session.
func (c *cli) find(ctx context.Context, s *service.Services, ref string) (history.Session, error) {
	session, err := s.History.Find(ctx, ref)
	if errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrAmbiguous) {
		return c.findFresh(ctx, s, ref)
	}
	return session, err
}

func (c *cli) findFresh(ctx context.Context, s *service.Services, ref string) (history.Session, error) {
	if location, err := s.History.MachineOf(ctx, ref); err == nil {
		if _, err := s.History.Find(ctx, ref); err != nil { // It was started there, and has not been synced.
			c.catchUpWith(ctx, s, location.Machine)
		}
	}
	if _, err := c.update(ctx, s.History.Import); err != nil {
		return history.Session{}, err
	}
	return s.History.Find(ctx, ref)
}

// sessionFlags are those of the commands that print a session.
type sessionFlags struct {
	machine string
	noSync  bool
}

func (f *sessionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.machine, "machine", "", "first sync the machine of this `name`, not the session's own")
	cmd.Flags().BoolVar(&f.noSync, "no-sync", false, "do not import new messages first")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"machine": completeHistoryMachines})
}

// findCurrent first takes in what was added to a session, here or on its machine.
func (c *cli) findCurrent(
	ctx context.Context, s *service.Services, ref string, flags sessionFlags,
) (history.Session, error) {
	location, _ := s.History.MachineOf(ctx, ref) // Find reports what is wrong with ref.
	where := filterFlags{machine: cmp.Or(flags.machine, location.Machine), noSync: flags.noSync}
	if _, err := c.filter(ctx, s, &where, s.History.Import); err != nil {
		return history.Session{}, err
	}
	return s.History.Find(ctx, ref)
}

// A sessionAction is given the command's other arguments.
type sessionAction func(context.Context, history.History, history.Session, []string) error

// onSession completes a command whose first argument is a session, as it is now.
func (c *cli) onSession(cmd *cobra.Command, action sessionAction) *cobra.Command {
	cmd.ValidArgsFunction = completeSessions
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		session, err := c.findFresh(ctx, s, args[0])
		if err != nil {
			return err
		}
		return action(ctx, s.History, session, args[1:])
	})
	return cmd
}

// onCurrent is onSession, with findCurrent, for a command that prints the session's messages.
func (c *cli) onCurrent(cmd *cobra.Command, action sessionAction) *cobra.Command {
	var flags sessionFlags
	flags.register(cmd)
	cmd.ValidArgsFunction = completeSessions
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		session, err := c.findCurrent(ctx, s, args[0], flags)
		if err != nil {
			return err
		}
		return action(ctx, s.History, session, args[1:])
	})
	return cmd
}

func (c *cli) historyExport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export SESSION", Short: "Print a session as Markdown, HTML or JSON", Args: takes(1, 1),
		Example: "  paddock history export 3f2a --format html > session.html",
	}
	format := cmd.Flags().String("format", "md", "`format`: md, html or json")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"format": choices(history.ExportFormats...)})
	return c.onCurrent(cmd, func(ctx context.Context, h history.History, session history.Session, _ []string) error {
		out := bufio.NewWriter(c.out.document())
		return errors.Join(h.Export(ctx, out, session.ID, *format), out.Flush())
	})
}

func (c *cli) historyDigest() *cobra.Command {
	return c.onCurrent(&cobra.Command{
		Use: "digest SESSION", Short: `Print what "run --from" would send`, Args: takes(1, 1),
		Long:    "Print what \"run --from\" would send. To send an edited copy, add --digest FILE to that command.",
		Example: "  paddock history digest 3f2a > digest.md",
	}, func(ctx context.Context, h history.History, session history.Session, _ []string) error {
		handoff, err := h.Handoff(ctx, session.ID)
		if err == nil {
			_, err = fmt.Fprintln(c.out.document(), handoff.Digest)
		}
		return err
	})
}

func (c *cli) historyResume() *cobra.Command {
	cmd := &cobra.Command{
		Use: "resume SESSION", Short: "Print the command that resumes a session in the agent itself", Args: takes(1, 1),
		Example: "  paddock history resume 3f2a --terminal",
	}
	open := cmd.Flags().Bool("terminal", false, "run it in a new terminal window")
	return c.onSession(cmd, func(ctx context.Context, h history.History, session history.Session, _ []string) error {
		if *open {
			return h.OpenInTerminal(ctx, session)
		}
		command, err := h.ResumeCommand(ctx, session)
		if err == nil {
			_, err = fmt.Fprintln(c.out.document(), command)
		}
		return err
	})
}

func (c *cli) historyRename() *cobra.Command {
	return c.onSession(&cobra.Command{
		Use: "rename SESSION TITLE", Short: "Give a session a title", Args: takes(2, 2),
		Example: `  paddock history rename 3f2a "Flaky login test"`,
	}, func(ctx context.Context, h history.History, session history.Session, args []string) error {
		return h.Rename(ctx, session.ID, args[0])
	})
}

func (c *cli) historyStar() *cobra.Command {
	cmd := &cobra.Command{
		Use: "star SESSION", Short: "Mark a session", Args: takes(1, 1), Example: "  paddock history star 3f2a",
	}
	remove := cmd.Flags().Bool("remove", false, "take the star away")
	return c.onSession(cmd, func(ctx context.Context, h history.History, session history.Session, _ []string) error {
		return h.Star(ctx, session.ID, !*remove)
	})
}

func (c *cli) historyDelete() *cobra.Command {
	return &cobra.Command{
		Use: "delete SESSION…", Short: "Delete sessions from Paddock for good", Args: takes(1, 1<<16),
		ValidArgsFunction: completeSessions, SuggestFor: []string{"rm", "remove"},
		Long: "Delete sessions from Paddock for good: no sync brings them back. " +
			"The agents' own transcripts stay.",
		Example: "  paddock history delete 3f2a",
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) (err error) {
			sessions := make([]history.Session, len(args))
			for i, ref := range args {
				sessions[i], err = c.find(ctx, s, ref)
				if err != nil {
					return err
				}
			}
			return s.History.Delete(ctx, sessions...)
		}),
	}
}
