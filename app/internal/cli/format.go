package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// shortID cuts a session's id, also inside a run's, to a prefix that commands take.
func shortID(id string) string {
	if strings.Contains(id, "@") { // Its start is another machine's session too.
		return printable(id)
	}
	session, number, isRun := strings.Cut(id, ":run")
	if len(session) == len("00000000-0000-0000-0000-000000000000") && !strings.Contains(session, ":") {
		session = session[:8]
	} else if runtime, native, _ := strings.Cut(session, ":"); len(native) > 20 {
		session = runtime + ":" + native[:18] // Some agents' ids begin with the time.
	}
	if isRun {
		session += ":run" + number
	}
	return printable(session)
}

func formatTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func formatCount(n int64) string {
	switch {
	case n < 10_000:
		return strconv.FormatInt(n, 10)
	case n < 1_000_000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	case n < 1_000_000_000:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	default:
		return fmt.Sprintf("%.2fB", float64(n)/1e9)
	}
}

// formatCost puts "~" before an estimate and "+" after a part of a cost. It returns ""
// for a cost that is unknown.
func formatCost(usage runtimes.Usage) string {
	mark, more := "", ""
	if usage.CostPartial {
		more = "+"
	}
	if usage.CostSource == runtimes.CostEstimated {
		mark = "~"
	}
	switch cost := usage.CostUSD; {
	case cost == nil:
		return ""
	case *cost > 0 && *cost < 0.00005:
		return "<$0.0001" + more
	case *cost < 1:
		return fmt.Sprintf("%s$%.4f%s", mark, *cost, more)
	default:
		return fmt.Sprintf("%s$%.2f%s", mark, *cost, more)
	}
}

func (s *screen) status(status runtimes.Status) string {
	attribute, ok := map[runtimes.Status]color.Attribute{
		runtimes.StatusCompleted: green, store.StatusRunning: cyan, runtimes.StatusFailed: red,
	}[status]
	if !ok {
		attribute = yellow
	}
	return s.paint(attribute, string(status))
}

// firstLines returns up to n lines of text, and says how many more there are.
func firstLines(text string, n int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	shown := lines[:min(n, len(lines))]
	for i, line := range shown {
		if runes := []rune(line); len(runes) > 200 {
			shown[i] = string(runes[:200]) + "…"
		}
	}
	if more := len(lines) - n; more > 0 {
		shown = append(shown, fmt.Sprintf("… %d more", more))
	}
	return strings.Join(shown, "\n")
}

func (s *screen) diff(diff string) string {
	lines := strings.Split(strings.TrimRight(diff, "\n"), "\n")
	for i, line := range lines {
		attribute := faint
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++ ") {
			attribute = green
		} else if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
			attribute = red
		}
		lines[i] = s.paint(attribute, line)
	}
	return strings.Join(lines, "\n")
}

// yesOrBlank is a table's cell for a condition.
func yesOrBlank(condition bool) string {
	if condition {
		return "yes"
	}
	return ""
}
