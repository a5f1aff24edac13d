package termchat

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
)

const (
	// margin is the width of the mark that the editor, and each block of a thread, starts with.
	margin      = 2
	editorLines = 10
	// A longer paste stands in the editor as a label.
	pasteLines = 8
	pasteBytes = 1000
	// The text area would turn a tab into spaces, so it gets this picture of one.
	tabPicture = "␉"
)

// An editor is a text area that keeps pasted text exactly, and recalls earlier messages.
type editor struct {
	area   textarea.Model
	pastes []string // Labels and their texts, in turn.

	history []string // The newest comes last.
	// recalled counts back from the newest, and is 0 while the draft is shown.
	recalled int
	draft    string
}

func newEditor(placeholder string) *editor {
	area := textarea.New()
	area.Placeholder = placeholder
	area.ShowLineNumbers = false
	area.DynamicHeight = true
	area.MinHeight = 1
	area.MaxHeight = editorLines
	area.MaxContentHeight = 10_000
	area.MaxWidth = 0
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	// These two would start a clipboard program. The terminal has its own keys for them.
	area.KeyMap.Paste.Unbind()
	area.KeyMap.CopySelection.Unbind()
	area.SetPromptFunc(margin, func(line textarea.PromptInfo) string {
		if line.LineNumber == 0 {
			return "> "
		}
		return "  "
	})
	state := textarea.StyleState{
		Placeholder: lipgloss.NewStyle().Faint(true),
		Prompt:      lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Magenta),
		Selection:   lipgloss.NewStyle().Reverse(true),
	}
	area.SetStyles(textarea.Styles{Focused: state, Blurred: state, Cursor: textarea.CursorStyle{Blink: true}})
	area.SetVirtualCursor(false)
	area.Focus()
	area.SetHeight(1)
	return &editor{area: area}
}

func (e *editor) empty() bool { return e.area.Value() == "" }

func (e *editor) text() string {
	return strings.NewReplacer(append([]string{tabPicture, "\t"}, e.pastes...)...).Replace(e.area.Value())
}

func (e *editor) set(text string) {
	e.area.Reset()
	if strings.Count(text, "\n") > 200 || len(text) > 20*pasteBytes {
		e.insertLabel(text)
	} else {
		e.insert(text)
	}
}

func (e *editor) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if strings.Count(text, "\n") > pasteLines || len(text) > pasteBytes {
		e.insertLabel(text)
	} else {
		e.insert(text)
	}
}

func (e *editor) insert(text string) {
	if tt.Printable(text) != text || strings.Contains(text, tabPicture) {
		e.insertLabel(text)
		return
	}
	e.area, _ = e.area.Update(tea.PasteMsg{Content: strings.ReplaceAll(text, "\t", tabPicture)})
}

func (e *editor) insertLabel(text string) {
	size := fmt.Sprint(len([]rune(text)), " characters")
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; lines > 1 {
		size = fmt.Sprint(lines, " lines")
	}
	label := fmt.Sprintf("[Text %d: %s]", len(e.pastes)/2+1, size)
	e.pastes = append(e.pastes, label, text)
	e.insert(label)
}

func (e *editor) key(key tea.KeyPressMsg) {
	if key.String() == "backspace" {
		// A label goes as a whole, or what is left of it would be sent in place of its text.
		for i := 0; i < len(e.pastes); i += 2 {
			if strings.HasSuffix(e.beforeCursor(), e.pastes[i]) {
				e.replaceBeforeCursor(e.pastes[i], "")
				return
			}
		}
	}
	e.area, _ = e.area.Update(key)
}

// beforeCursor returns the start of the cursor's line.
func (e *editor) beforeCursor() string {
	line := []rune(strings.Split(e.area.Value(), "\n")[e.area.Line()])
	return string(line[:min(e.area.Column(), len(line))])
}

func (e *editor) replaceBeforeCursor(old, text string) {
	for range []rune(old) {
		e.area, _ = e.area.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	e.insert(text)
}

// take empties the editor, and adds its text to the history.
func (e *editor) take() string {
	text := e.text()
	if strings.TrimSpace(text) != "" {
		e.history = append(slices.DeleteFunc(e.history, func(old string) bool { return old == text }), text)
	}
	e.recalled = 0
	e.set("")
	return text
}

func (e *editor) atTop() bool { return e.area.Line() == 0 && e.area.LineInfo().RowOffset == 0 }

func (e *editor) atBottom() bool {
	row := e.area.LineInfo()
	return e.area.Line() == e.area.LineCount()-1 && row.RowOffset >= row.Height-1
}

// recall moves back in the history by a step of 1 or -1. The draft comes back at its end.
func (e *editor) recall(step int) {
	next := e.recalled + step
	if next < 0 || next > len(e.history) {
		return
	}
	if e.recalled == 0 {
		e.draft = e.text()
	}
	e.recalled = next
	if next == 0 {
		e.set(e.draft)
	} else {
		e.set(e.history[len(e.history)-next])
	}
}

func (e *editor) lines() []string { return strings.Split(e.area.View(), "\n") }
