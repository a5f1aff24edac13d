package termchat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/runtimes"
)

// A tool is one call, with the steps of the subagent that it started, if any.
type tool struct {
	runtimes.ToolStarted
	parent *tool
	steps  []string
	// said is what the subagent has written since its last step.
	said string
	// asked is set once a request has shown the call in full.
	asked bool
	// outcome takes the place of the output: a denial, or what the user answered.
	outcome []string
	failed  bool
	done    bool
}

const (
	outputLines = 4
	diffLines   = 40
	liveSteps   = 3
	// nested is the width of what stands before the lines under a tool.
	nested = 4
)

func (t *thread) startTool(call runtimes.ToolStarted) *tool {
	started := &tool{ToolStarted: call}
	t.tools[call.ID] = started
	return started
}

func (c *tool) title() string {
	detail := cmp.Or(c.Command, c.Summary)
	detail = tt.OneLine(strings.ToValidUTF8(detail[:min(len(detail), 2000)], ""))
	return strings.TrimSpace(tt.Bold.Paint(tt.OneLine(c.Name)) + " " + tt.Plain.Paint(detail))
}

func (c *tool) live(width int) []string {
	lines := []string{tt.Cut(tt.Faint.Paint("○ ")+c.title(), width)}
	if earlier := len(c.steps) - liveSteps; earlier > 0 {
		lines = append(lines, tt.Faint.Paint(fmt.Sprintf("  │ … %d earlier", earlier)))
	}
	return append(lines, nest(last(c.steps, liveSteps))...)
}

func nest(lines []string) []string { return tt.Prefix(tt.Faint.Paint("  │")+" ", lines) }

func (t *thread) finishTool(result runtimes.ToolFinished) {
	c := t.tools[result.ID]
	if c == nil || c.done {
		return
	}
	c.done = true
	c.failed = c.failed || result.Error
	t.running = slices.DeleteFunc(t.running, func(other *tool) bool { return other == c })
	mark := tt.Green.Paint("● ")
	if c.failed {
		mark = tt.Red.Paint("✗ ")
	}
	if c.parent != nil {
		width := t.width - nested*c.depth()
		details := append(append(c.steps, t.diffOf(c, width-nested)...), c.outcome...)
		t.step(c.parent, append([]string{tt.Cut(mark+c.title(), width)}, nest(details)...))
		return
	}
	width := t.width - nested
	diff := t.diffOf(c, width)
	details := slices.Concat(c.steps, diff, c.outcome)
	style := tt.Faint
	if c.failed {
		style = tt.Red
	}
	output := cmp.Or(strings.Trim(result.Output, "\r\n"), c.said)
	isEdit := c.Diff != "" && !c.failed
	if c.outcome == nil && !isEdit && strings.TrimSpace(output) != "" {
		details = append(details, t.excerpt(style, output, outputLines, width)...)
	}
	c.said = ""
	title := tt.Wrap(tt.Cut(c.title(), 2*(t.width-margin)), t.width-margin)
	t.print(append(tt.Hang(mark, title), nest(details)...))
	t.lastPrinted = c
}

func (c *tool) depth() (n int) {
	for ; c.parent != nil; c = c.parent {
		n++
	}
	return n
}

func (t *thread) diffOf(c *tool, width int) []string {
	if c.Diff == "" || c.asked || c.failed {
		return nil
	}
	lines := tt.Diff(c.Diff, width)
	if len(lines) <= diffLines+1 {
		return lines
	}
	t.shortened = c.Diff
	return append(lines[:diffLines], tt.Faint.Paint(fmt.Sprintf("… (ctrl+o shows all %d lines)", len(lines))))
}

// addStep takes a subagent's event. It reports false for one that counts as any other does.
func (t *thread) addStep(event runtimes.Event) bool {
	parent := t.tools[event.ParentID]
	if parent == nil { // It was started in an earlier run.
		parent = t.startTool(runtimes.ToolStarted{ID: event.ParentID, Name: "Subagent"})
		parent.done = true
	}
	switch body := event.Body.(type) {
	case runtimes.TextDelta:
		if body.Replace {
			parent.said = ""
		}
		parent.said += body.Text
	case runtimes.ToolStarted:
		t.endSaying(parent)
		t.startTool(body).parent = parent
	case runtimes.ReasoningDelta, runtimes.Plan, runtimes.Context:
	default:
		return false
	}
	return true
}

func (t *thread) endSaying(c *tool) {
	if said := tt.OneLine(c.said); said != "" {
		t.step(c, []string{tt.Cut(tt.Faint.Paint(said), t.width-nested*(c.depth()+1))})
	}
	c.said = ""
}

// endBackground prints what the subagents that outlasted their calls have said last.
func (t *thread) endBackground() {
	for _, id := range slices.Sorted(maps.Keys(t.tools)) {
		if c := t.tools[id]; c.done && strings.TrimSpace(c.said) != "" {
			t.step(c, t.excerpt(tt.Faint, strings.TrimSpace(c.said), outputLines, t.width-nested))
			c.said = ""
		}
	}
}

// step adds lines under a call. A subagent in the background outlasts its call, so its steps
// are printed as they come, under the call's title.
func (t *thread) step(c *tool, lines []string) {
	if !c.done {
		c.steps = append(c.steps, lines...)
		return
	}
	if t.lastPrinted != c {
		t.print([]string{tt.Cut(tt.Faint.Paint("↳ ")+c.title(), t.width)})
	}
	t.finished = append(t.finished, nest(lines)...)
	t.lastPrinted = c
}

// showRequest prints all of what a request would run or change, however long it is.
func (t *thread) showRequest(request runtimes.PermissionRequest) {
	t.endText()
	t.requests[request.ID] = request
	t.shown[request.ID] = true
	if c := t.tools[cmp.Or(request.ToolID, request.ID)]; c != nil {
		c.asked = true
	}
	width := t.width - nested
	var details []string
	switch {
	case len(request.Questions) > 0:
		return
	case request.Plan != "":
		details = tt.Markdown(request.Plan, width)
	case request.Command != "" || request.Diff != "":
		if request.Command != "" {
			details = tt.Hang(tt.Faint.Paint("$ "), tt.Exact(tt.Plain, request.Command, width-2))
		}
		if request.Diff != "" {
			details = append(details, tt.Diff(request.Diff, width)...)
		}
	default:
		var input bytes.Buffer
		_ = json.Indent(&input, request.Input, "", "  ")
		details = tt.Exact(tt.Plain, input.String(), width)
	}
	t.say(tt.Yellow, "?", cmp.Or(request.Prompt, request.ToolName))
	t.finished = append(t.finished, nest(details)...)
}

func (t *thread) resolve(resolved runtimes.PermissionResolved) {
	request := t.requests[resolved.ID]
	c := t.tools[cmp.Or(request.ToolID, resolved.ID)]
	width := t.width - 2*nested
	var outcome []string
	for _, question := range request.Questions {
		if answers := resolved.Answers[question.ID]; len(answers) > 0 {
			text := tt.Faint.Paint(question.Text+" → ") + tt.Plain.Paint(strings.Join(answers, ", "))
			outcome = append(outcome, tt.Wrap(text, width)...)
		}
	}
	if request.Plan != "" && !t.shown[request.ID] {
		outcome = tt.Markdown(request.Plan, width)
	}
	if resolved.OptionID == "" {
		outcome = append(outcome, tt.Yellow.Paint("Not answered"))
	} else if resolved.Mode != "" {
		outcome = append(outcome, tt.Green.Paint("Accepted. The mode is now "+string(resolved.Mode)+"."))
	}
	if c != nil && !c.done {
		c.outcome = append(c.outcome, outcome...)
	} else if outcome != nil {
		t.print(tt.Hang("● ", outcome))
	}
}

func (t *thread) deny(denial runtimes.PermissionDenied) {
	request := t.requests[denial.ID]
	label := "Denied. "
	if request.Plan != "" {
		label = "Keep planning. "
	}
	c := t.tools[cmp.Or(request.ToolID, denial.ID)]
	if c == nil || c.done {
		t.endText()
		t.say(tt.Yellow, "✗", denial.ToolName+": "+label+denial.Reason)
		return
	}
	c.failed = true
	c.outcome = append(c.outcome, t.excerpt(tt.Yellow, label+denial.Reason, outputLines, t.width-2*nested)...)
}
