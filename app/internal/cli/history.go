package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

func (c *cli) history() *cobra.Command {
	return group("history", "Find and read past sessions", c.historyList(), c.historyShow())
}

func (c *cli) historyList() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List sessions, the latest first", Args: takes(0, 0),
		Example: "  paddock history list --runtime claude --since 7d",
	}
	runtime := cmd.Flags().String("runtime", "", "only this `runtime`")
	project := cmd.Flags().String("project", "", "only this `folder`, by its path or its name")
	since := cmd.Flags().String("since", "", "from this `time`: a date, a time, or an age such as 7d")
	until := cmd.Flags().String("until", "", "up to this `time`")
	limit := cmd.Flags().Uint32("limit", 50, "at most `N` sessions; 0 for all")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"runtime": completeRuntimes})

	return listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]store.Session, error) {
		from, sinceErr := service.ParseTime(*since, time.Now(), false)
		to, untilErr := service.ParseTime(*until, time.Now(), true)
		if err := errors.Join(sinceErr, untilErr); err != nil {
			return nil, err
		}
		return s.History.List(ctx, store.Filter{Runtime: *runtime, Project: *project, Since: from, Until: to, Limit: int(*limit)})
	}, func(sessions []store.Session) {
		var rows [][]string
		for _, s := range sessions {
			title := printable(s.Title)
			if s.Status != runtimes.StatusCompleted {
				title = c.out.status(s.Status) + ": " + title
			}
			rows = append(rows, []string{shortID(s.ID), s.Runtime, formatTime(s.UpdatedAt), printable(filepath.Base(s.Dir)), formatCount(s.Usage.Tokens()), title})
		}
		c.tableOr("No sessions.", []string{"session", "runtime", "updated", "folder", "tokens", "title"}, rows)
	})
}

func (c *cli) historyShow() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show SESSION", Short: "Print a session", Args: takes(1, 1), ValidArgsFunction: completeSessions,
		Long:    "Print a session. SESSION is its id, <runtime>:<native id>, or the start of either.",
		Example: "  paddock history show 3f2a --limit 10",
	}
	since := cmd.Flags().String("since", "", "from this `time`: a date, a time, or an age such as 2h")
	limit := cmd.Flags().Uint32("limit", 0, "only the last `N` messages")
	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) (service.Transcript, error) {
		from, err := service.ParseTime(*since, time.Now(), false)
		if err != nil {
			return service.Transcript{}, err
		}
		return s.History.Show(ctx, args[0], store.Page{Since: from, Limit: int(*limit)})
	}, c.out.transcript)
}

func (s *screen) transcript(t service.Transcript) {
	facts := []string{t.Runtime, t.Dir, formatTime(t.StartedAt), formatCount(t.Usage.Tokens()) + " tokens", cmp.Or(formatCost(t.Usage), "cost unknown")}
	s.line(s.paint(bold, t.ID) + " " + s.status(t.Status))
	s.line(s.paint(faint, strings.Join(facts, " · ")))
	for _, m := range t.Messages {
		if text := s.message(m); text != "" {
			s.line(text)
		}
	}
}

func (s *screen) message(m store.Message) string {
	text := strings.TrimRight(m.Text, "\n")
	switch {
	case m.Role == runtimes.RoleUser:
		if m.ImageCount > 0 {
			text += fmt.Sprintf(" [images: %d]", m.ImageCount)
		}
		return "\n" + s.paint(bold, indent("> ", text)) + "\n"
	case m.Role == runtimes.RoleReasoning:
		return s.paint(faint, text)
	case m.Kind == store.KindToolCall && m.Diff != "":
		return s.toolCall(m.ToolName, m.Preview) + "\n" + indent("    ", s.diff(m.Diff))
	case m.Kind == store.KindToolCall:
		return s.toolCall(m.ToolName, m.Preview)
	case m.Kind == store.KindToolResult && text != "":
		return s.toolOutput(text, m.Failed)
	case m.Kind == store.KindDenial:
		return s.denial(m.ToolName, text)
	case m.Kind == store.KindNotice:
		return s.notice(runtimes.Notice{Message: text})
	case m.Kind == store.KindError:
		return s.failure(runtimes.Error{Code: runtimes.ErrorCode(m.Code), Message: text, Fix: m.Fix})
	default:
		return printable(text)
	}
}
