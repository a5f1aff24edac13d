package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// A runView shows a run as it happens. On a terminal that is everything; in a
// pipe, only what went wrong.
type runView struct {
	*cli
	// streams puts the text on stdout as it comes. Quiet is for when the events
	// themselves are printed.
	streams, quiet bool

	part    string
	midLine *screen // Where a line is unfinished.
	denied  map[string]bool
	// rule is what would have allowed the latest request.
	rule string
	// plan is the latest request's. With asks, the user has been shown it.
	plan         string
	asks, hinted bool
	// hadProblem is set if what was to follow a run could not start.
	hadProblem bool
}

func (v *runView) show(event runtimes.Event) {
	if v.quiet {
		return
	}
	if event.ParentID != "" && v.showSubagent(event.Body) {
		return
	}
	switch body := event.Body.(type) {
	case runtimes.Plan:
		if v.err.terminal {
			v.say(v.err.checklist(body))
		}
	case runtimes.TextDelta:
		if v.streams {
			v.write(v.out, body, printable(body.Text))
		}
	case runtimes.ReasoningDelta:
		if v.err.terminal {
			v.write(v.err, runtimes.TextDelta(body), v.err.paint(faint, body.Text))
		}
	case runtimes.ToolStarted:
		if v.err.terminal {
			v.say(v.err.toolCall(body.Name, body.Preview))
		}
	case runtimes.ToolFinished:
		if v.err.terminal && !v.denied[body.ID] && strings.TrimSpace(body.Output) != "" {
			v.say(v.err.toolOutput(firstLines(body.Output, 6), body.Error))
		}
	case runtimes.PermissionRequest:
		v.rule = body.Rule()
		v.plan = body.Plan
	case runtimes.PermissionDenied:
		v.showDenial(body)
	case runtimes.Notice:
		v.say(v.err.notice(body))
	case runtimes.Failure:
		v.say(v.err.failure(body.Error))
	case runtimes.Done:
		v.endLine()
	}
}

// showSubagent shows a subagent's steps, and not its text. It reports false for what is
// shown as the agent's own would be.
func (v *runView) showSubagent(body runtimes.Body) bool {
	switch body := body.(type) {
	case runtimes.ToolStarted:
		if v.err.terminal {
			v.say("    " + v.err.toolCall(body.Name, body.Preview))
		}
	case runtimes.TextDelta, runtimes.ReasoningDelta, runtimes.ToolFinished, runtimes.Plan:
	default:
		return false
	}
	return true
}

func (v *runView) showNext(sentence string) {
	if sentence != "" {
		v.say(v.err.paint(yellow, "! "+sentence))
	}
}

func (v *runView) write(s *screen, delta runtimes.TextDelta, text string) {
	if delta.PartID != v.part || delta.Replace {
		v.endLine()
	}
	_, _ = fmt.Fprint(s, text)
	v.part, v.midLine = delta.PartID, s
	if strings.HasSuffix(delta.Text, "\n") {
		v.midLine = nil
	}
}

func (v *runView) endLine() {
	if v.midLine != nil {
		v.midLine.line("")
		v.midLine = nil
	}
}

func (v *runView) say(text string) {
	v.endLine()
	v.err.line(text)
}

func (v *runView) showDenial(denial runtimes.PermissionDenied) {
	if v.plan != "" && !v.asks {
		v.say(printable(v.plan) + "\n" + v.err.paint(yellow, "! The plan was not carried out. "+denial.Reason))
		v.plan = ""
		v.denied[denial.ID] = true
		return
	}
	v.say(v.err.denial(denial.ToolName, denial.Reason))
	if !v.hinted && !v.err.terminal {
		v.hinted = true
		v.say("  To allow tools without a terminal, use --allow-tool, --permission-mode or --on-permission.")
		if v.rule != "" {
			v.say("  This needs the rule " + printable(v.rule))
		}
	}
	v.denied[denial.ID] = true
}

func (v *runView) summarise(ending runs.Ending) {
	result := ending.Result
	if v.quiet || !v.err.terminal {
		return
	}
	facts := []string{(time.Duration(result.DurationMS) * time.Millisecond).Round(10 * time.Millisecond).String()}
	if result.TokensUsed > 0 {
		facts = append(facts, formatCount(result.TokensUsed)+" tokens")
	}
	if cost := formatCost(ending.Usage); cost != "" {
		facts = append(facts, cost)
	}
	if ending.Resumable {
		facts = append(facts, "paddock run "+printable(ending.Target)+" --resume "+shortID(result.SessionID))
	}
	v.say("\n" + v.err.status(result.Status) + v.err.paint(faint, " · "+strings.Join(facts, " · ")))
}

// These format the parts of a conversation, live or stored.

func (s *screen) toolCall(name string, preview runtimes.Preview) string {
	subject := firstLines(cmp.Or(preview.Command, preview.Summary), 3)
	return s.paint(cyan, "● ") + s.paint(bold, name) + " " + printable(subject)
}

func (s *screen) checklist(plan runtimes.Plan) string {
	marks := map[runtimes.PlanStatus]string{runtimes.PlanCompleted: "✓", runtimes.PlanInProgress: "▸"}
	var lines []string
	for _, item := range plan.Items {
		lines = append(lines, "  "+cmp.Or(marks[item.Status], "○")+" "+firstLines(item.Text, 1))
	}
	return s.paint(faint, strings.Join(lines, "\n"))
}

func (s *screen) toolOutput(output string, failed bool) string {
	output = indent("  │ ", output)
	if failed {
		return s.paint(red, output)
	}
	return s.paint(faint, output)
}

func (s *screen) denial(tool, reason string) string {
	return s.paint(yellow, fmt.Sprintf("✗ %s was denied. %s", tool, firstLines(reason, 1)))
}

func (s *screen) notice(notice runtimes.Notice) string {
	switch notice.Code {
	case "stderr", runtimes.NoticeLog:
		return printable(notice.Message)
	case runtimes.NoticeProjectSkipped:
		notice.Message += " To trust it, add --trust."
	}
	return s.paint(yellow, "! "+notice.Message)
}

func (s *screen) failure(failure runtimes.Error) string {
	text := s.paint(red, string(failure.Code)+": ") + printable(failure.Message)
	if failure.Fix != "" {
		text += "\n" + s.paint(bold, "Fix: ") + s.advice(failure.Fix)
	}
	return text
}
