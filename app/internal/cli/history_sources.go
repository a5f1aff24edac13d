package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/store"
)

// A sourceAction takes a runtime or a folder.
type sourceAction func(history.History, context.Context, string) error

func (c *cli) historySources() *cobra.Command {
	change := func(use, short, example string, action sourceAction) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Example: "  paddock history sources " + example, Args: takes(1, 1),
			RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
				return action(s.History, ctx, args[0])
			}),
		}
	}
	var choice deletion
	exclude := change("exclude RUNTIME|FOLDER", "Stop importing from an agent, or sessions in a folder",
		"exclude ~/clients --delete", func(h history.History, ctx context.Context, what string) error {
			return c.exclude(ctx, h, what, choice)
		})
	choice.register(exclude)

	list := listing(c, &cobra.Command{
		Use: "list", Short: "Show what is read, and what could not be", Args: takes(0, 0),
		Example: "  paddock history sources list",
	}, func(ctx context.Context, s *service.Services, _ []string) (history.SourceReport, error) {
		return s.History.Sources(ctx)
	}, c.showSources)
	return group("sources", "Choose where history comes from", list, c.sourcesAdd(), c.sourcesRemove(), exclude,
		change("include RUNTIME|FOLDER", "Import what you excluded again", "include codex", history.History.Include),
		change("add-home FOLDER", "Read another home folder too, or an agent's config folder",
			"add-home /mnt/c/Users/me", history.History.AddHome),
		change("remove-home FOLDER", "Stop reading an added folder",
			"remove-home /mnt/c/Users/me", history.History.RemoveHome))
}

// A deletion has the flags that say what becomes of a source's stored sessions.
type deletion struct{ wanted, confirmed bool }

func (d *deletion) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.wanted, "delete", false, "also remove the sessions that are stored already")
	cmd.Flags().BoolVar(&d.confirmed, "yes", false, "with --delete, do not ask first")
}

func (c *cli) exclude(ctx context.Context, h history.History, what string, choice deletion) error {
	kept, err := h.Exclude(ctx, what)
	if err != nil {
		return err
	}
	if kept.Warning != "" {
		c.err.line(c.err.paint(yellow, printable(kept.Warning)))
	}
	return c.offerDeletion(ctx, h, what, kept, choice)
}

// offerDeletion asks before it deletes, where there is a terminal. Elsewhere --delete is the consent.
func (c *cli) offerDeletion(
	ctx context.Context, h history.History, what string, kept history.Exclusion, choice deletion,
) error {
	if kept.Sessions == 0 {
		return nil
	}
	stored := fmt.Sprintf("Sessions from there that are stored already: %d.", kept.Sessions)
	if !choice.wanted {
		c.err.line(stored + " To remove them, add --delete.")
		return nil
	}
	c.err.line(stored)
	if kept.Irreplaceable > 0 {
		const lost = "%d of them can never come back: Paddock has the only whole copy."
		c.err.line(c.err.paint(yellow, fmt.Sprintf(lost, kept.Irreplaceable)))
	} else {
		c.err.line("The agents still have all of them, but not their names and stars.")
	}
	if user := c.findPerson(); user != nil && !choice.confirmed && !user.confirms(ctx, "Delete them from Paddock?") {
		return errors.New("nothing was deleted; nothing more is imported from there")
	}
	return h.DeleteExcluded(ctx, what)
}

func (c *cli) showSources(report history.SourceReport) {
	var rows [][]string
	var unread []store.Coverage
	for _, agent := range report.Agents {
		note := ""
		if slices.Contains(report.Runtimes, agent.Runtime) {
			note = "excluded"
		} else if agent.Example != "" {
			const format = "unreadable lines: %d, files: %d, as in %s"
			note = fmt.Sprintf(format, agent.UnreadableLines, agent.UnreadableFiles, printable(agent.Example))
			unread = append(unread, agent)
		}
		rows = append(rows, []string{agent.Runtime, strconv.Itoa(agent.Sessions), strconv.Itoa(agent.Outlived), note})
	}
	c.out.table([]string{"runtime", "sessions", "gone from disk", "note"}, rows)
	for _, agent := range unread {
		for _, problem := range agent.Problems {
			c.out.line(printable(fmt.Sprintf("Not read (%s): %s: %s", agent.Runtime, problem.Path, problem.Cause)))
		}
		if more := agent.UnreadableFiles - len(agent.Problems); more > 0 {
			c.out.line(fmt.Sprintf("Not read (%s): %d more", agent.Runtime, more))
		}
	}
	for _, own := range report.Own {
		c.out.line(printable("Your source " + own.Name + ": " + own.Glob + ", with the transform " + own.Transform))
	}
	for _, home := range report.Homes {
		c.out.line("Added home: " + printable(home))
	}
	for _, folder := range report.Folders {
		c.out.line("Excluded folder: " + printable(folder))
		if warning := report.Warnings[folder]; warning != "" {
			c.out.line("  " + c.out.paint(yellow, printable(warning)))
		}
	}
}
