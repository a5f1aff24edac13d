package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/store"
)

// An updater is History.Import or History.Sync.
type updater func(context.Context, func(store.Progress)) (history.Update, error)

// update shows the progress of long work: in place on a terminal, else now and then.
func (c *cli) update(ctx context.Context, update updater) (history.Update, error) {
	// An import makes garbage fast and keeps little: this weighs its memory against its time.
	defer debug.SetGCPercent(debug.SetGCPercent(150))
	// Near this limit it collects sooner, since a very long session keeps more.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(112 << 20))
	const clearLine = "\r\x1b[K"
	last, shown := time.Now(), false
	var showing sync.Mutex // Machines are read side by side.
	result, err := update(ctx, func(p store.Progress) {
		showing.Lock()
		defer showing.Unlock()
		text := describeProgress(p)
		if c.err.terminal && c.served == nil {
			_, _ = fmt.Fprint(c.err, clearLine+text)
			shown = true
		} else if time.Since(last) > 2*time.Second {
			c.err.line(text)
			last = time.Now()
		}
	})
	if shown {
		_, _ = fmt.Fprint(c.err, clearLine)
	}
	if result.Warning != "" {
		c.err.line(c.err.paint(yellow, printable(result.Warning)))
	}
	return result, err
}

func describeProgress(p store.Progress) string {
	switch {
	case p.Waiting:
		return "Waiting for another Paddock's import"
	case p.Machine != "":
		return fmt.Sprintf("Reading %s: %d of %d sessions", p.Machine, p.Done, p.Total)
	case p.Runtime == "":
		return fmt.Sprintf("Indexing: %d%%", 100*p.Done/p.Total)
	default:
		return fmt.Sprintf("Reading %s: %d of %d transcripts", p.Runtime, p.Done, p.Total)
	}
}

// A syncReport is what "history sync" prints.
type syncReport struct {
	history.Update
	Machines []machineSync `json:"machines,omitempty"`
}

func (c *cli) historySync() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sync", Args: takes(0, 0),
		Short: "Import new messages from the agents' transcripts, here and on your machines",
		Long: "Import new messages from the agents' transcripts, here and on each machine that can be reached.\n" +
			"A machine that can't be synced is a warning, unless --machine names it.",
		Example: "  paddock history sync",
	}
	only := cmd.Flags().String("machine", "", "only the machine of this `name`, or local")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"machine": completeHistoryMachines})
	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) (syncReport, error) {
		return c.syncAll(ctx, s, *only)
	}, func(report syncReport) {
		if *only == "" || len(report.Machines) == 0 {
			c.out.line(fmt.Sprintf("Transcripts that had changed: %d", report.Changed))
		}
		for _, machine := range report.Machines {
			if machine.Problem == "" {
				c.out.line(fmt.Sprintf("Sessions that had changed on %s: %d", machine.Name, machine.Changed))
			}
		}
	})
}
