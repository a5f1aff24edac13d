package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history/blame"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/internal/lazyregexp"
)

func (c *cli) blame() *cobra.Command {
	cmd := &cobra.Command{
		Use: "blame FILE[:LINE]", Short: "Show the session and the prompt behind each line of a file",
		Args: takes(1, 1),
		Long: `Show the session and the prompt behind each line of a file. LINE may be a range, such as 10-20.

A line is exact where a run's snapshots show it. Otherwise it is matched with what the agents'
edit tools wrote, and is marked with "~". Trivial lines, such as "}", are never credited.`,
		Example: "  paddock blame main.go\n  paddock blame src/pool.ts:42",
	}
	var flags filterFlags
	cmd.Flags().BoolVar(&flags.noSync, "no-sync", false, "do not import new sessions first")
	var report blame.Report
	var lines lineRange
	return listing(c, cmd, func(ctx context.Context, s *service.Services, args []string) ([]blame.Line, error) {
		var path string
		path, lines = splitLines(args[0])
		filter, err := c.filter(ctx, s, &flags, s.History.Sync)
		if err != nil {
			return nil, err
		}
		report, err = s.Blame.File(ctx, path, filter)
		if err != nil {
			return nil, err
		}
		if err := lines.fit(path, len(report.Text)); err != nil {
			return nil, err
		}
		report.Lines = slices.DeleteFunc(report.Lines, func(line blame.Line) bool {
			return line.Number < lines.from || line.Number > lines.to
		})
		return report.Lines, nil
	}, func([]blame.Line) { c.showBlame(report, lines) })
}

// A lineRange includes both its ends.
type lineRange struct {
	from, to int
	given    bool
}

// lineSuffix also takes the column that compilers print after a line.
var lineSuffix = lazyregexp.New(`^(.+?):(\d+)(?:[-,](\d+)|:\d+)?:?$`)

// splitLines prefers a file whose name ends like a line.
func splitLines(arg string) (path string, _ lineRange) {
	found := lineSuffix().FindStringSubmatch(arg)
	if _, err := os.Lstat(arg); err == nil || found == nil {
		return arg, lineRange{}
	}
	lines := lineRange{given: true}
	lines.from, _ = strconv.Atoi(found[2]) // One that is too large stays so.
	lines.to = lines.from
	if found[3] != "" {
		lines.to, _ = strconv.Atoi(found[3])
	}
	return found[1], lines
}

func (r *lineRange) fit(path string, count int) error {
	switch {
	case !r.given:
		*r = lineRange{from: 1, to: count}
	case r.from < 1 || r.from > count:
		return problem.Invalidf("%s has no line %d: its lines are 1 to %d", path, r.from, count)
	case r.to < r.from:
		return problem.Invalidf("the range %d-%d ends before it starts", r.from, r.to)
	}
	r.to = min(r.to, count)
	return nil
}

func (c *cli) showBlame(report blame.Report, lines lineRange) {
	isOneLine := lines.given && lines.from == lines.to
	switch {
	case isOneLine && edits.Key(report.Text[lines.from-1]) == "":
		c.err.line(fmt.Sprintf("Line %d is trivial, so no session is credited with it.", lines.from))
	case len(report.Lines) == 0 && isOneLine:
		c.err.line(fmt.Sprintf("No session is known to have written line %d.", lines.from))
	case len(report.Lines) == 0:
		c.err.line("No session is known to have written these lines.")
	case isOneLine:
		c.out.blamedLine(report.Lines[0], report.Text[lines.from-1])
	default:
		c.out.blamedLines(report, lines)
	}
}

func (s *screen) blamedLine(line blame.Line, text string) {
	how := "matched with an edit"
	if line.Exact {
		how = "exact"
	}
	s.line(s.paint(faint, strconv.Itoa(line.Number)) + "  " + printable(text) + "\n")
	s.line(s.paint(cyan, shortID(line.SessionID)) + " " + s.paint(bold, line.Title))
	s.line(s.paint(faint, strings.Join([]string{line.Runtime, formatTime(line.Timestamp), how}, " · ")))
	s.line(printable(indent("> ", strings.TrimSpace(line.Prompt))))
}

// blamedLines numbers the turns, so that the margin stays narrow, and lists them below the text.
func (s *screen) blamedLines(report blame.Report, lines lineRange) {
	const promptWidth = 200
	marks := map[int]string{}
	numbers := map[string]int{}
	var turns [][]string
	anyMatched := false
	for _, line := range report.Lines {
		if numbers[line.MessageID] == 0 {
			numbers[line.MessageID] = len(turns) + 1
			prompt := ansi.Truncate(printable(strings.Join(strings.Fields(line.Prompt), " ")), promptWidth, "…")
			turns = append(turns, []string{
				fmt.Sprintf("[%d]", len(turns)+1), shortID(line.SessionID),
				line.Runtime, formatTime(line.Timestamp), prompt,
			})
		}
		marks[line.Number] = fmt.Sprintf("[%d] %s", numbers[line.MessageID], line.Runtime)
		if !line.Exact {
			marks[line.Number] += " ~"
			anyMatched = true
		}
	}
	width := 0
	for _, mark := range marks {
		width = max(width, len(mark))
	}
	for number := lines.from; number <= lines.to; number++ {
		margin := s.paint(cyan, fmt.Sprintf("%-*s", width, marks[number]))
		margin += s.paint(faint, fmt.Sprintf(" %*d │", len(strconv.Itoa(lines.to)), number))
		s.line(strings.TrimRight(margin+" "+printable(report.Text[number-1]), " "))
	}
	s.line("")
	s.table([]string{"turn", "session", "runtime", "written", "prompt"}, turns)
	if anyMatched {
		s.line(s.paint(faint, "\n~ matched with an edit, since no snapshot shows it"))
	}
}
