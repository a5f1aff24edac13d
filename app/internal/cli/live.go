package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
)

func (c *cli) ps() *cobra.Command {
	cmd := &cobra.Command{Use: "ps", Short: "List live runs with their processes, CPU and memory", Example: "  paddock ps", Args: takes(0, 0)}
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]runs.LiveRun, error) {
		return s.Live.List(ctx)
	}, func(runs []runs.LiveRun) {
		var rows [][]string
		for _, run := range runs {
			var processes []string
			for _, p := range run.Processes {
				processes = append(processes, fmt.Sprintf("%s(%d)", printable(p.Name), p.PID))
			}
			rows = append(rows, []string{
				shortID(run.ID), run.Runtime, c.out.status(run.Status), time.Since(run.StartedAt).Round(time.Second).String(),
				fmt.Sprintf("%.0f%%", run.CPUPercent), fmt.Sprintf("%d MiB", run.MemoryBytes>>20), strings.Join(processes, " "),
			})
		}
		c.tableOr("No run is live.", []string{"run", "runtime", "status", "age", "cpu", "memory", "processes"}, rows)
	})
}

func (c *cli) stop() *cobra.Command {
	return &cobra.Command{
		Use: "stop RUN", Short: "Cancel a live run", Example: "  paddock stop 3f2a9c1e:run1",
		Args: takes(1, 1), ValidArgsFunction: completeRuns,
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error { return s.Live.Stop(ctx, args[0]) }),
	}
}
