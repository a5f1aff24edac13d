package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
)

func (c *cli) ps() *cobra.Command {
	cmd := &cobra.Command{
		Use: "ps", Short: "List live runs, and what they wait for", Example: "  paddock ps", Args: takes(0, 0),
	}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]runs.LiveRun, error) {
		live, err := s.Live.List(ctx)
		for _, run := range live {
			c.served.emit(commandEvent{Session: run.SessionID})
		}
		return live, err
	}, c.showLiveRuns)
}

func (c *cli) showLiveRuns(live []runs.LiveRun) {
	var rows [][]string
	for _, run := range live {
		var processes []string
		for _, p := range run.Processes {
			processes = append(processes, fmt.Sprintf("%s(%d)", printable(p.Name), p.PID))
		}
		rows = append(rows, []string{
			shortID(run.ID), run.Runtime, c.out.status(run.Status),
			oneLine(run.Title, 32), printable(filepath.Base(run.Dir)),
			time.Since(run.StartedAt).Round(time.Second).String(),
			fmt.Sprintf("%.0f%%", run.CPUPercent), fmt.Sprintf("%d MiB", run.MemoryBytes>>20),
			strings.Join(processes, " "),
		})
	}
	columns := []string{"run", "runtime", "status", "title", "folder", "age", "cpu", "memory", "processes"}
	c.tableOr("No run is live.", columns, rows)
	for _, run := range live {
		switch {
		case len(run.Pending) > 0:
			c.err.line(printable(shortID(run.SessionID) + ": " + describeRequest(run.Pending[0])))
		case run.ResetsAt != nil:
			c.err.line(shortID(run.SessionID) + ": its usage limit resets at " + formatTime(*run.ResetsAt) + ".")
		}
	}
}

func (c *cli) stop() *cobra.Command {
	return &cobra.Command{
		Use: "stop RUN", Short: "Cancel a live run", Example: "  paddock stop 3f2a9c1e",
		Args: takes(1, 1), ValidArgsFunction: completeRuns,
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
			return s.Live.Stop(ctx, args[0])
		}),
	}
}

func (c *cli) attach() *cobra.Command {
	cmd := &cobra.Command{
		Use: "attach SESSION", Short: "Watch a session's live run, or show its last one",
		Long: `Show a session's live run from its start to its end, or else its last one, and exit as run does.

On a terminal you can answer the run's requests. Ctrl+C stops watching, and the run goes on.`,
		Example: "  paddock attach 3f2a\n  paddock attach 3f2a --output json",
		Args:    takes(1, 1), ValidArgsFunction: completeRuns,
	}
	output := cmd.Flags().StringP("output", "o", "text", outputUsage)
	completeFlags(cmd, map[string]cobra.CompletionFunc{"output": choices(outputs...)})
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if err := suggest.Check("output", *output, outputs); err != nil {
			return problem.Invalid(err)
		}
		watch, err := s.Live.Attach(ctx, args[0])
		if err != nil {
			return err
		}
		defer watch.Close()
		return c.follow(ctx, watch, follower{output: *output, person: c.findPerson()})
	})
	return cmd
}

func (c *cli) send() *cobra.Command {
	return &cobra.Command{
		Use: "send SESSION TEXT", Short: "Give a live run a message",
		Long:    `Give a live run a message. An agent that can't take one while it works gets it as its next turn.`,
		Example: `  paddock send 3f2a "Leave the tests alone"`,
		Args:    takes(2, 2), ValidArgsFunction: completeRuns,
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
			if strings.TrimSpace(args[1]) == "" {
				return problem.Invalidf("the message is empty")
			}
			receipt, err := s.Live.Send(ctx, args[0], runtimes.UserInput{Text: args[1]})
			switch receipt.Status {
			case runs.Queued:
				c.err.line("The message is queued for the next turn.")
			case runs.Held:
				c.err.line("The run can't take it, so the message is held in the session's chat.")
			case runs.Sending:
			}
			return err
		}),
	}
}

// keeper is what a run's own process runs. Its stdout is its starter's pipe.
func (c *cli) keeper() *cobra.Command {
	return &cobra.Command{
		Use: runs.KeeperCommand + " SESSION", Hidden: true, Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.err = c.out
			return c.with(func(ctx context.Context, s *service.Services, _ []string) error {
				return s.Launcher.Keep(ctx, args[0], os.Stdout)
			})(cmd, args)
		},
	}
}
