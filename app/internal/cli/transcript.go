package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

func (s *screen) transcript(t history.Transcript) {
	cost := cmp.Or(formatCost(t.Usage), "cost unknown")
	tokens := formatCount(t.Usage.Tokens()) + " tokens"
	if t.TokensUnknown {
		tokens = "tokens unknown"
	}
	facts := []string{t.Runtime, cmp.Or(t.Dir, "folder unknown"), formatTime(t.StartedAt), tokens, cost}
	s.line(strings.TrimSpace(s.paint(bold, t.ID) + " " + s.status(t.Status)))
	s.line(s.paint(faint, strings.Join(facts, " · ")))
	for _, link := range t.Links {
		direction := "to"
		if link.Parent {
			direction = "of"
		}
		s.line(s.paint(faint, fmt.Sprintf("%s %s %s", link.Kind, direction, link.SessionID)))
	}
	for _, m := range t.Messages {
		text := s.message(m)
		if text == "" {
			continue
		}
		if m.Subagent != "" {
			text = indent(s.paint(faint, "    ┆ "), strings.TrimLeft(text, "\n"))
		}
		if m.Undone {
			text = indent(s.paint(faint, "undone │ "), strings.Trim(text, "\n"))
		}
		s.line(text)
	}
}

func (s *screen) message(m history.Message) string {
	text := strings.TrimRight(m.Text, "\n")
	switch {
	case m.Role == runtimes.RoleUser:
		if m.ImageCount > 0 {
			text += fmt.Sprintf(" [images: %d]", m.ImageCount)
		}
		return "\n" + s.paint(bold, indent("> ", text)) + "\n"
	case m.Role == runtimes.RoleReasoning:
		return s.paint(faint, text)
	case len(m.Todos) > 0:
		return s.toolCall("To-dos", runtimes.Preview{}) + "\n" + indent("  ", printable(history.Checklist(m.Todos)))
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
