package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

func (c *cli) history() *cobra.Command {
	return group("history", "Find, read and continue any agent's sessions",
		c.historyList(), c.historySearch(), c.historyShow(), c.historyExport(), c.historyDigest(), c.historyResume(),
		c.historyRename(), c.historyStar(), c.historyDelete(), c.historySync(), c.historySources(),
		c.historyBackup(), c.historyRestore(), c.historyCheck())
}

// filterFlags are those of list, search and usage.
type filterFlags struct {
	runtime, account, machine, project, since, until string
	noSync                                           bool
}

func (f *filterFlags) register(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.runtime, "runtime", "", "only this `runtime`")
	set.StringVar(&f.account, "account", "", "only the accounts of this `name`, or default")
	set.StringVar(&f.machine, "machine", "", "only the machine of this `name`, or local")
	set.StringVar(&f.project, "project", "", "only this `folder`, by its path or its name")
	set.StringVar(&f.since, "since", "", "from this `time`: a date, a time, yesterday, or an age such as 7d")
	set.StringVar(&f.until, "until", "", "up to this `time`")
	set.BoolVar(&f.noSync, "no-sync", false, "do not import new sessions first")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"runtime": completeRuntimes, "account": completeAccounts, "machine": completeHistoryMachines,
	})
}

// filter also brings the history up to date by the given means, unless told not to.
// Of the other machines, it asks only one that the flags name.
func (c *cli) filter(ctx context.Context, s *service.Services, f *filterFlags, update updater) (store.Filter, error) {
	since, sinceErr := timeparse.ParseTime(f.since, time.Now(), false)
	until, untilErr := timeparse.ParseTime(f.until, time.Now(), true)
	err := errors.Join(sinceErr, untilErr)
	if err == nil && !f.noSync {
		c.catchUpWith(ctx, s, f.machine)
		_, err = c.update(ctx, update)
	}
	if store.IsDamage(err) { // What is stored may still be readable.
		c.warn("Nothing new was imported, because Paddock's database is damaged. " + problem.RepairAdvice)
		err = nil
	}
	return store.Filter{
		Runtime: f.runtime, Account: f.account, Machine: f.machine, Project: f.project, Since: since, Until: until,
	}, err
}

func (c *cli) historyList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List sessions, the latest first", Args: takes(0, 0),
		Example: "  paddock history list --runtime claude --since 7d",
	}
	var flags filterFlags
	flags.register(cmd)
	limit := cmd.Flags().Uint32("limit", 50, "at most `N` sessions; 0 for all")
	starred := cmd.Flags().Bool("starred", false, "only sessions with a star")
	file := cmd.Flags().String("file", "", "only sessions that changed the file at this `path`")

	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]history.Session, error) {
		update := s.History.Import
		if *file != "" {
			update = s.History.Sync // The search index knows the edits.
		}
		filter, err := c.filter(ctx, s, &flags, update)
		if err == nil && *file != "" {
			filter.IDs, err = s.Blame.Sessions(ctx, *file)
		}
		if err != nil {
			return nil, err
		}
		filter.Limit = int(*limit)
		filter.Starred = *starred
		return s.History.List(ctx, filter)
	}, c.showSessions)
}

func (c *cli) historySearch() *cobra.Command {
	cmd := &cobra.Command{
		Use: "search QUERY…", Short: "Find messages", Args: takes(1, 1<<16),
		Long: `Find messages, and show them by session, the newest first.

Every word of the query must occur in one message or title, as a substring in any letter case.
Quotes make a phrase. Put -- before a query that starts with a dash.`,
		Example: `  paddock history search 'ECONNRESET "connection pool"' --role tool
  paddock history search flaky login --sort relevance --per-session 2
  paddock history search timeout --session 3f2a`,
	}
	var flags filterFlags
	flags.register(cmd)
	limit := cmd.Flags().Uint32("limit", 50, "at most `N` hits; 0 for all")
	role := cmd.Flags().String("role", "", "only this `role`: user, assistant, reasoning, tool or system")
	order := cmd.Flags().String("sort", "newest", "the `order`: newest or relevance")
	perSession := cmd.Flags().Uint32("per-session", 0, "at most `N` hits of each session")
	session := cmd.Flags().String("session", "", "only in this `session`, from its start")
	for _, other := range []string{"runtime", "account", "machine", "project"} {
		cmd.MarkFlagsMutuallyExclusive("session", other)
	}
	orders := []string{"newest", "relevance"}
	completeFlags(cmd, map[string]cobra.CompletionFunc{"role": choices(history.Roles...), "sort": choices(orders...)})

	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) (history.Hits, error) {
		if err := suggest.Check("order", *order, orders); err != nil {
			return history.Hits{}, problem.Invalid(err)
		}
		filter, err := c.filter(ctx, s, &flags, s.History.Sync)
		if err != nil {
			return history.Hits{}, err
		}
		filter.Limit = int(*limit)
		return s.History.Search(ctx, store.Search{
			Text: strings.Join(args, " "), Role: runtimes.Role(*role), Filter: filter,
			ByRelevance: *order == "relevance", PerSession: int(*perSession), Session: *session,
		})
	}, func(found history.Hits) {
		c.showHits(found)
		if found.Damaged {
			c.warn("A part of the history is damaged, so hits may be missing. " + problem.RepairAdvice)
		}
	})
}

func (c *cli) historyShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show SESSION", Short: "Print a session", Args: takes(1, 1), ValidArgsFunction: completeSessions,
		Long:    "Print a session. SESSION is its id, <runtime>:<native id>, or the start of either.",
		Example: "  paddock history show 3f2a --limit 10",
	}
	since := cmd.Flags().String("since", "", "from this `time`: a date, a time, yesterday, or an age such as 2h")
	limit := cmd.Flags().Uint32("limit", 0, "only the last `N` messages")
	var flags sessionFlags
	flags.register(cmd)
	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) (history.Transcript, error) {
		from, err := timeparse.ParseTime(*since, time.Now(), false)
		if err != nil {
			return history.Transcript{}, err
		}
		session, err := c.findCurrent(ctx, s, args[0], flags)
		if err != nil {
			return history.Transcript{}, err
		}
		return s.History.Show(ctx, session.ID, store.Page{Since: from, Limit: int(*limit)})
	}, c.out.transcript)
}
