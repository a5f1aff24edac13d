package termchat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/runtimes"
)

// A thread turns a session's events into lines. What can no longer change goes to finished, and
// from there to the terminal's scrollback. The rest is drawn again for each frame.
type thread struct {
	width int
	// verbatim is for a runtime whose answers are no Markdown.
	verbatim bool
	finished []string
	seen     seen
	// lastPrinted is the call whose lines come last, if any.
	lastPrinted *tool

	answer    *answer
	reasoning string
	running   []*tool
	tools     map[string]*tool // Those of the current run, by id.
	requests  map[string]runtimes.PermissionRequest
	shown     map[string]bool // The requests that were printed in full.
	todos     []runtimes.PlanItem
	retrying  string
	// shortened is the whole of the latest text that was shown only in part.
	shortened string

	prompts []prompt
	model   string
	context runtimes.Context
	quota   runtimes.Quota
	usage   runtimes.Usage
}

// A prompt is the message that began a run.
type prompt struct {
	runID string
	input runtimes.UserInput
}

func newThread(width int) *thread {
	return &thread{
		width:    width,
		tools:    map[string]*tool{},
		requests: map[string]runtimes.PermissionRequest{},
		shown:    map[string]bool{},
		seen:     seen{},
	}
}

// print finishes a block, with an empty line before it.
func (t *thread) print(lines []string) {
	t.finished = append(append(t.finished, ""), lines...)
	t.lastPrinted = nil
}

// marked returns a message with a mark in the margin.
func (t *thread) marked(style tt.Style, mark, text string) []string {
	return tt.Hang(style.Paint(mark+" "), tt.Wrap(style.Paint(strings.TrimSpace(text)), t.width-margin))
}

func (t *thread) say(style tt.Style, mark, text string) { t.print(t.marked(style, mark, text)) }

func (t *thread) add(event runtimes.Event) {
	t.seen.note(event)
	if event.ParentID != "" && t.addStep(event) {
		return
	}
	switch body := event.Body.(type) {
	case runtimes.SessionStarted:
		t.model = cmp.Or(body.Model, t.model)
	case runtimes.UserInput:
		t.addInput(event.RunID, body)
	case runtimes.TextDelta:
		t.addText(body)
	case runtimes.ReasoningDelta:
		t.endAnswer()
		t.retrying = ""
		if body.Replace {
			t.reasoning = ""
		}
		t.reasoning += body.Text
	case runtimes.ToolStarted:
		t.endText()
		t.retrying = ""
		t.running = append(t.running, t.startTool(body))
	case runtimes.ToolFinished:
		t.finishTool(body)
	case runtimes.PermissionRequest:
		t.requests[body.ID] = body
	case runtimes.PermissionResolved:
		t.resolve(body)
	case runtimes.PermissionDenied:
		t.deny(body)
	case runtimes.Plan:
		t.todos = body.Items
	case runtimes.Context:
		t.context = body
	case runtimes.Quota:
		t.quota = body
	case runtimes.Usage:
		t.usage = t.usage.Add(body)
	case runtimes.Notice:
		t.addNotice(body)
	case runtimes.Failure:
		t.endText()
		t.say(tt.Red, "✗", body.Error.Message+"\n"+body.Error.Fix)
	case runtimes.Done:
		t.endRun(body.Status)
	}
}

func (t *thread) addInput(runID string, input runtimes.UserInput) {
	t.endText()
	if len(t.prompts) == 0 || t.prompts[len(t.prompts)-1].runID != runID {
		t.prompts = append(t.prompts, prompt{runID: runID, input: input})
	}
	const mostLines = 20
	lines := t.excerpt(tt.Bold, input.Text, mostLines, t.width-margin)
	for i := range input.Images {
		lines = append(lines, tt.Faint.Paint(fmt.Sprintf("[Image %d]", i+1)))
	}
	t.print(tt.Hang(tt.Magenta.With(tt.Bold).Paint("> "), lines))
}

func (t *thread) addNotice(notice runtimes.Notice) {
	if notice.Code == runtimes.NoticeRetrying {
		t.retrying = notice.Message
		return
	}
	lines := t.marked(tt.Yellow, "!", notice.Message)
	switch notice.Code {
	case runtimes.NoticeCompacted, runtimes.NoticeHook, runtimes.NoticeLog, "stderr":
		lines = t.marked(tt.Faint, "·", notice.Message)
	}
	if t.answer != nil { // It may go on, in the middle of a word or a table.
		t.answer.notices = append(append(t.answer.notices, ""), lines...)
		return
	}
	t.endReasoning()
	t.print(lines)
}

func (t *thread) endRun(status runtimes.Status) {
	t.endText()
	for _, unfinished := range slices.Clone(t.running) {
		t.finishTool(runtimes.ToolFinished{ID: unfinished.ID})
	}
	t.endBackground()
	if len(t.todos) > 0 {
		t.print(t.todoLines(len(t.todos)))
	}
	switch status {
	case runtimes.StatusCompleted, runtimes.StatusFailed, runtimes.StatusTimeout:
	case runtimes.StatusCancelled:
		t.say(tt.Yellow, "■", "Stopped")
	default:
		t.say(tt.Yellow, "■", "The run was "+string(status)+".")
	}
	t.todos = nil
	t.retrying = ""
	clear(t.tools)
	clear(t.requests)
	clear(t.shown)
}

// todoLines shows at most that many to-dos, from just before the first that is open.
func (t *thread) todoLines(most int) []string {
	var items []string
	done := 0
	for _, item := range t.todos {
		text := tt.OneLine(item.Text)
		switch item.Status {
		case runtimes.PlanCompleted:
			done++
			text = tt.Green.Paint("✓ ") + tt.Faint.Paint(text)
		case runtimes.PlanInProgress:
			text = tt.Cyan.With(tt.Bold).Paint("▸ " + text)
		default:
			text = tt.Plain.Paint("○ " + text)
		}
		items = append(items, tt.Cut("  "+text, t.width))
	}
	open := slices.IndexFunc(t.todos, func(item runtimes.PlanItem) bool {
		return item.Status != runtimes.PlanCompleted
	})
	first := max(0, min(open-1, len(items)-most))
	title := tt.Bold.Paint("● To-dos") + tt.Faint.Paint(fmt.Sprintf(" %d of %d done", done, len(items)))
	return append([]string{title}, items[first:min(first+most, len(items))]...)
}

// live returns the lines that may still change.
func (t *thread) live() (lines []string) {
	for _, running := range t.running {
		if !running.asked || len(running.steps) > 0 {
			lines = append(append(lines, ""), running.live(t.width)...)
		}
	}
	if text := strings.TrimSpace(t.reasoning); text != "" {
		end := strings.ToValidUTF8(text[max(0, len(text)-2000):], "")
		wrapped := tt.Wrap(reasoningStyle.Paint(end), t.width-margin)
		lines = append(append(lines, ""), tt.Hang(tt.Faint.Paint("∴ "), last(wrapped, reasoningLines))...)
	}
	if t.answer != nil {
		lines = append(lines, t.answer.indent(t.answer.stream.Rest(t.width-margin))...)
		lines = append(lines, t.answer.notices...)
	}
	if len(t.todos) > 0 {
		const mostTodos = 6
		lines = append(append(lines, ""), t.todoLines(mostTodos)...)
	}
	return lines
}

func last(lines []string, n int) []string { return lines[max(0, len(lines)-max(n, 0)):] }
