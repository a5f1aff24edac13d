package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/store"
)

// An updater is History.Import or History.Sync.
type updater func(context.Context, func(store.Progress)) (service.Update, error)

// update shows the progress of long work: in place on a terminal, else now and then.
func (c *cli) update(ctx context.Context, update updater) (service.Update, error) {
	// An import makes garbage fast and keeps little: this weighs its memory against its time.
	defer debug.SetGCPercent(debug.SetGCPercent(250))
	const clearLine = "\r\x1b[K"
	last, shown := time.Now(), false
	result, err := update(ctx, func(p store.Progress) {
		text := fmt.Sprintf("Reading %s: %d of %d transcripts", p.Runtime, p.Done, p.Total)
		if p.Waiting {
			text = "Waiting for another Paddock's import"
		} else if p.Runtime == "" {
			text = fmt.Sprintf("Indexing: %d%%", 100*p.Done/p.Total)
		}
		if c.err.terminal {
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

func (c *cli) historySync() *cobra.Command {
	cmd := &cobra.Command{Use: "sync", Short: "Take in what is new in the agents' transcripts", Args: takes(0, 0), Example: "  paddock history sync"}
	return listing(c, cmd,
		func(ctx context.Context, s *service.Services, _ []string) (service.Update, error) {
			return c.update(ctx, s.History.SyncFully)
		}, func(result service.Update) { c.out.line(fmt.Sprintf("Transcripts that had changed: %d", result.Changed)) })
}

func (c *cli) historySources() *cobra.Command {
	change := func(use, short, example string, action func(service.History, context.Context, string) error) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Example: "  paddock history sources " + example, Args: takes(1, 1),
			RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
				return action(s.History, ctx, args[0])
			}),
		}
	}
	var remove bool
	exclude := change("exclude RUNTIME|FOLDER", "Stop importing from an agent, or sessions in a folder", "exclude ~/clients --delete",
		func(h service.History, ctx context.Context, what string) error {
			sessions, err := h.Exclude(ctx, what, remove)
			if err == nil && !remove && len(sessions) > 0 {
				c.err.line(fmt.Sprintf("Sessions from there that are stored already: %d. To remove them, add --delete.", len(sessions)))
			}
			return err
		})
	exclude.Flags().BoolVar(&remove, "delete", false, "also remove the sessions that are stored already")

	list := listing(c, &cobra.Command{Use: "list", Short: "Show what is read, and what could not be", Example: "  paddock history sources list", Args: takes(0, 0)},
		func(ctx context.Context, s *service.Services, _ []string) (service.SourceReport, error) {
			return s.History.Sources(ctx)
		}, c.showSources)
	return group("sources", "Choose where history comes from", list, exclude,
		change("include RUNTIME|FOLDER", "Take an exclusion back", "include codex", service.History.Include),
		change("add-home FOLDER", "Read another home folder too", "add-home /mnt/c/Users/me", service.History.AddHome),
		change("remove-home FOLDER", "Stop reading an added home folder", "remove-home /mnt/c/Users/me", service.History.RemoveHome))
}

func (c *cli) showSources(report service.SourceReport) {
	var rows [][]string
	for _, agent := range report.Agents {
		note := ""
		if slices.Contains(report.Runtimes, agent.Runtime) {
			note = "excluded"
		} else if agent.Example != "" {
			note = fmt.Sprintf("unreadable lines: %d, files: %d, as in %s", agent.UnreadableLines, agent.UnreadableFiles, printable(agent.Example))
		}
		rows = append(rows, []string{agent.Runtime, strconv.Itoa(agent.Sessions), strconv.Itoa(agent.Outlived), note})
	}
	c.out.table([]string{"runtime", "sessions", "gone from disk", "note"}, rows)
	for _, home := range report.Homes {
		c.out.line("Added home: " + printable(home))
	}
	for _, folder := range report.Folders {
		c.out.line("Excluded folder: " + printable(folder))
	}
}
