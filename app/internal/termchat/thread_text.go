package termchat

import (
	"fmt"
	"strings"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/runtimes"
)

// An answer is the part of the agent's text that is being written.
type answer struct {
	partID  string
	stream  tt.Stream
	started bool // Some of it is finished.
	// notices came while it was written, and are printed after it.
	notices []string
}

func (t *thread) addText(delta runtimes.TextDelta) {
	t.retrying = ""
	t.endReasoning()
	if t.answer != nil && t.answer.partID != delta.PartID {
		t.endAnswer()
	}
	if t.answer != nil && delta.Replace {
		if t.answer.started {
			t.say(tt.Faint, "↻", "That was cut off, and the agent starts again.")
		}
		t.answer = &answer{partID: delta.PartID, stream: tt.Stream{Verbatim: t.verbatim}, notices: t.answer.notices}
	}
	if t.answer == nil {
		t.answer = &answer{partID: delta.PartID, stream: tt.Stream{Verbatim: t.verbatim}}
	}
	t.finishAnswerLines(t.answer.stream.Write(delta.Text, t.width-margin))
}

func (t *thread) finishAnswerLines(lines []string) {
	if len(lines) > 0 {
		t.finished = append(t.finished, t.answer.indent(lines)...)
		t.answer.started = true
		t.lastPrinted = nil
	}
}

func (a *answer) indent(lines []string) []string {
	if a.started || len(lines) == 0 {
		return tt.Prefix("  ", lines)
	}
	return append([]string{""}, tt.Hang("● ", lines)...)
}

func (t *thread) endText() {
	t.endReasoning()
	t.endAnswer()
}

func (t *thread) endAnswer() {
	if t.answer != nil {
		t.finishAnswerLines(t.answer.stream.Rest(t.width - margin))
		t.finished = append(t.finished, t.answer.notices...)
		t.answer = nil
	}
}

const (
	reasoningStyle = tt.Faint + ";" + tt.Italic
	reasoningLines = 3
)

func (t *thread) endReasoning() {
	if text := strings.TrimSpace(t.reasoning); text != "" {
		t.print(tt.Hang(tt.Faint.Paint("∴ "), t.excerpt(reasoningStyle, text, reasoningLines, t.width-margin)))
	}
	t.reasoning = ""
}

// excerpt returns the start of a text. It says so if there is more, and keeps that for Ctrl+O.
func (t *thread) excerpt(style tt.Style, text string, most, width int) []string {
	text = strings.TrimRight(text, "\r\n")
	start := strings.ToValidUTF8(text[:min(len(text), 4*(most+2)*max(width, 1))], "")
	lines := tt.Wrap(style.Paint(start), width)
	if len(lines) <= most+1 && len(start) == len(text) {
		return lines
	}
	t.shortened = text
	more := "… (ctrl+o shows all)"
	if count := strings.Count(text, "\n") + 1; count > most {
		more = fmt.Sprintf("… (ctrl+o shows all %d lines)", count)
	}
	return append(lines[:min(len(lines), most)], tt.Faint.Paint(more))
}
