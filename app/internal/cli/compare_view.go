package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

var limitsMet = map[runtimes.ErrorCode]string{
	runtimes.CodeBudget: "over budget", runtimes.CodeRateLimit: "usage limit", runtimes.CodeMaxTurns: "turn limit",
}

// outcome says in a few words where an entry stands.
func (s *screen) outcome(entry compare.Entry) string {
	switch {
	case entry.Status == store.StatusRunning:
		return s.paint(cyan, printable(string(entry.Step)))
	case entry.LackedPrice():
		return s.paint(red, "no price")
	case entry.Status == runtimes.StatusFailed && limitsMet[entry.ErrorCode] != "":
		return s.paint(red, limitsMet[entry.ErrorCode])
	case entry.Status != runtimes.StatusCompleted:
		return s.status(entry.Status)
	case entry.Check == nil:
		return "not checked"
	case !entry.Check.Passed:
		return s.paint(red, "check failed")
	case entry.Check.Attempts > 1:
		return s.paint(green, fmt.Sprintf("passed on try %d", entry.Check.Attempts))
	default:
		return s.paint(green, "passed")
	}
}

func formatMillis(milliseconds int64) string {
	d := time.Duration(milliseconds) * time.Millisecond
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func (c *cli) showEntries(comparison compare.Comparison) {
	var rows [][]string
	for _, entry := range comparison.Entries {
		rows = append(rows, c.out.entryRow(entry))
	}
	c.tableOr("Its sessions have been deleted.", []string{"entry", "result", "time", "cost", "session", "diff"}, rows)
	for _, entry := range comparison.Entries {
		c.out.remarks(entry)
	}
	hasWorktree := func(e compare.Entry) bool { return e.Path != "" && !e.PutAway }
	hasWork := func(e compare.Entry) bool { return hasWorktree(e) && len(e.FilesChanged) > 0 }
	if slices.ContainsFunc(comparison.Entries, hasWork) {
		c.err.line(c.err.paint(faint, "To read one:  paddock diff SESSION"))
		c.err.line(c.err.paint(faint, "To merge one: paddock comparisons pick "+comparison.ID+" ENTRY"))
	} else if comparison.Status != store.StatusRunning && slices.ContainsFunc(comparison.Entries, hasWorktree) {
		c.err.line(c.err.paint(faint, "To remove the worktrees: paddock comparisons discard "+comparison.ID))
	}
}

// entryRow leaves out the figures that an entry does not have yet.
func (s *screen) entryRow(entry compare.Entry) []string {
	outcome := s.outcome(entry)
	if len(entry.TestsChanged) > 0 {
		outcome += s.paint(yellow, ", changed tests")
	}
	if entry.Continued {
		outcome += s.paint(yellow, ", continued")
	}
	if entry.Picked {
		outcome += ", picked"
	}
	var took, cost, session, diff string
	if entry.Runs > 0 {
		session = shortID(entry.SessionID)
	}
	if entry.DurationMS > 0 || entry.Status == runtimes.StatusCompleted {
		usage := runtimes.Usage{CostUSD: entry.CostUSD, CostSource: entry.CostSource, CostPartial: entry.CostPartial}
		took = formatMillis(entry.DurationMS)
		cost = cmp.Or(formatCost(usage), "unknown")
		diff = "none"
	}
	if count := len(entry.FilesChanged); count > 0 {
		diff = fmt.Sprintf("%s +%d -%d", plural.Count(count, "file"), entry.LinesAdded, entry.LinesRemoved)
	}
	return []string{printable(entryName(entry)), outcome, took, cost, session, diff}
}

func (s *screen) remarks(entry compare.Entry) {
	remark := func(text string) { s.line(s.paint(yellow, "! "+entryName(entry)) + ": " + printable(text)) }
	if entry.Step == compare.Waiting {
		remark("It waits for an answer: paddock attach " + shortID(entry.SessionID))
	}
	if entry.OtherFiles {
		remark("It started from other files: those on " + entry.Machine + " differ from another entry's.")
	}
	if entry.Pause != "" {
		remark(entry.Pause)
	}
	if entry.Error != "" {
		remark(strings.ReplaceAll(entry.Error, "\n", "\n  "))
	}
	if entry.Continued && entry.Check != nil {
		remark("Its session has had another turn since, which the check has not judged.")
	}
	if len(entry.TestsChanged) > 0 {
		remark("It changed the tests or the check: " + oneLine(strings.Join(entry.TestsChanged, ", "), 300))
	}
	if check := entry.Check; check != nil && check.Attempts > 0 && !check.Passed {
		remark("The check " + check.Failure() + ".")
		if lines := strings.Split(check.Output, "\n"); check.Output != "" {
			last := strings.Join(lines[max(0, len(lines)-5):], "\n")
			s.line(s.paint(faint, indent("  │ ", firstLines(last, 5))))
		}
	}
}

func (c *cli) showComparison(comparison compare.Comparison) {
	c.out.line(c.out.paint(bold, oneLine(comparison.Prompt, 200)))
	facts := []string{string(comparison.Status), formatTime(comparison.StartedAt), comparison.Dir}
	if comparison.ReplayOf != "" {
		facts = append(facts, "a replay of "+shortID(comparison.ReplayOf))
	}
	facts = append(facts, "check: "+cmp.Or(oneLine(comparison.CheckCommand, 200), "none"))
	c.out.line(c.out.paint(faint, strings.Join(facts, " · ")) + "\n")
	c.showEntries(comparison)
}

func (c *cli) showComparisons(comparisons []compare.Comparison) {
	var rows [][]string
	for _, comparison := range comparisons {
		passed, picked := 0, ""
		for _, entry := range comparison.Entries {
			if entry.Passed() {
				passed++
			}
			if entry.Picked {
				picked = printable(entry.Target)
			}
		}
		result := "no check"
		if comparison.CheckCommand != "" {
			result = fmt.Sprintf("%d of %d", passed, len(comparison.Entries))
		}
		rows = append(rows, []string{
			comparison.ID, formatTime(comparison.StartedAt), c.out.status(comparison.Status), result, picked,
			oneLine(comparison.Prompt, 60),
		})
	}
	c.tableOr("There is no comparison here.", []string{"id", "started", "status", "passed", "picked", "prompt"}, rows)
}

func (c *cli) showScoreboard(scores []compare.Score) {
	var rows [][]string
	for _, score := range scores {
		passed, rate := "not judged", ""
		if score.PassRate != nil {
			passed = fmt.Sprintf("%d of %d", score.Passed, score.Checked)
			rate = fmt.Sprintf("%.0f–%.0f%%", 100*score.PassRate.Low, 100*score.PassRate.High)
		}
		usage := runtimes.Usage{CostUSD: score.MedianCostUSD}
		if score.CostEstimated {
			usage.CostSource = runtimes.CostEstimated
		}
		cost := cmp.Or(formatCost(usage), "unknown")
		if score.Priced > 0 && score.Priced < score.Trials {
			cost += fmt.Sprintf(" (of %d)", score.Priced)
		}
		rows = append(rows, []string{
			printable(score.Target), strconv.Itoa(score.Trials), passed, rate, strconv.Itoa(score.TestsChanged),
			strconv.Itoa(score.Picked), formatMillis(score.MedianDurationMS), cost,
		})
	}
	c.tableOr("No entry of a comparison has a result to score here.",
		[]string{"agent", "trials", "passed", "pass rate", "changed tests", "picked", "time", "cost"}, rows)
	if len(rows) > 0 {
		c.err.line(c.err.paint(faint,
			"The pass rate is a 95% interval: few trials make it wide. Time and cost are medians.\n"+
				"It leaves out a pass that changed no file, or that changed the tests and was not picked."))
	}
}
