package termchat

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
)

// A menu is a list to choose from, by arrows and Enter or by a choice's key.
type menu struct {
	title   string
	choices []choice
	// filters makes typing narrow the list. Otherwise the choices have numbers.
	filters bool
	// confirm, if set, lets several choices be ticked, and gets their labels.
	confirm func(labels []string)
	// escape says what Esc does.
	escape string

	cursor int
	filter string
	// entry takes the text that the choice under the cursor asks for.
	entry *editor
}

type choice struct {
	label, detail string
	key           string
	ticked        bool
	do            func()
	// A choice with doWith first asks for a text, which starts as preset.
	asks, preset string
	doWith       func(text string)
}

const (
	menuRows    = 8
	widestLabel = 70
)

// visible returns the choices that have every word of the filter.
func (u *menu) visible() (found []*choice) {
	words := strings.Fields(strings.ToLower(u.filter))
	for i := range u.choices {
		text := strings.ToLower(u.choices[i].label + " " + u.choices[i].detail)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, &u.choices[i])
		}
	}
	return found
}

// key returns the action that was chosen, if any, and whether the menu had a use for the key.
func (u *menu) key(key tea.KeyPressMsg) (action func(), used bool) {
	choices := u.visible()
	if u.entry != nil {
		return u.entryKey(key, choices[u.cursor]), true
	}
	count := max(len(choices), 1)
	switch name := key.String(); {
	case name == "up" || name == "ctrl+p":
		u.cursor = (u.cursor + count - 1) % count
	case name == "down" || name == "ctrl+n" || name == "ctrl+r":
		u.cursor = (u.cursor + 1) % count
	case name == "enter" && len(choices) > 0:
		return u.enter(choices[u.cursor]), true
	case name == "space" && u.confirm != nil:
		return u.choose(choices[u.cursor]), true
	case u.filters:
		return nil, u.filterKey(key)
	default:
		for i, c := range choices {
			if name == fmt.Sprint(i+1) || name == c.key {
				u.cursor = i
				return u.choose(c), true
			}
		}
		return nil, false
	}
	return nil, true
}

func (u *menu) filterKey(key tea.KeyPressMsg) (used bool) {
	letters := []rune(u.filter)
	switch {
	case key.Text != "":
		u.filter += key.Text
	case key.String() == "backspace":
		u.filter = string(letters[:max(len(letters)-1, 0)])
	case key.String() == "ctrl+u":
		u.filter = ""
	default:
		return false
	}
	u.cursor = 0
	return true
}

func (u *menu) paste(text string) {
	if u.entry != nil {
		u.entry.paste(text)
	} else if u.filters {
		u.filter += tt.OneLine(text)
		u.cursor = 0
	}
}

// typed returns the text that is being entered, unless it is still the preset.
func (u *menu) typed() string {
	if u.entry == nil || u.entry.text() == u.visible()[u.cursor].preset {
		return ""
	}
	return u.entry.text()
}

func (u *menu) entryKey(key tea.KeyPressMsg, c *choice) func() {
	switch key.String() {
	case "enter":
		text := strings.TrimSpace(u.entry.text())
		u.entry = nil
		return func() { c.doWith(text) }
	case "esc", "ctrl+c":
		u.entry = nil
	default:
		u.entry.key(key)
	}
	return nil
}

func (u *menu) enter(c *choice) func() {
	if u.confirm == nil || c.doWith != nil {
		return u.choose(c)
	}
	labels := u.ticked()
	if len(labels) == 0 {
		labels = []string{c.label}
	}
	return func() { u.confirm(labels) }
}

func (u *menu) ticked() (labels []string) {
	for _, c := range u.choices {
		if c.ticked {
			labels = append(labels, c.label)
		}
	}
	return labels
}

func (u *menu) choose(c *choice) func() {
	switch {
	case c.doWith != nil:
		u.entry = newEditor(c.asks)
		u.entry.set(c.preset)
	case u.confirm != nil:
		c.ticked = !c.ticked
	default:
		return c.do
	}
	return nil
}

// view draws the menu in about that many rows. The cursor is nil unless text is being entered.
func (u *menu) view(width, height int) ([]string, *tea.Cursor) {
	lines := tt.Wrap(tt.Bold.Paint(u.title), width)
	if u.entry != nil {
		u.entry.area.SetWidth(width)
		lines = append(lines, tt.Cut(tt.Cyan.Paint("❯ "+u.visible()[u.cursor].label), width))
		cursor := u.entry.area.Cursor()
		cursor.Y += len(lines)
		return append(lines, u.entry.lines()...), cursor
	}
	var cursor *tea.Cursor
	if u.filters {
		search := tt.Cut(tt.Faint.Paint("Search: ")+tt.Plain.Paint(u.filter), width-1)
		cursor = tea.NewCursor(ansi.StringWidth(search), len(lines))
		lines = append(lines, search)
	}
	choices := u.visible()
	rows := max(1, min(menuRows, height-len(lines)-1))
	first := max(0, min(u.cursor-rows/2, len(choices)-rows))
	for i := first; i < min(first+rows, len(choices)); i++ {
		lines = append(lines, u.row(i, choices[i], width)...)
	}
	if len(choices) == 0 {
		lines = append(lines, tt.Faint.Paint("  Nothing matches."))
	} else if len(choices) > rows {
		lines = append(lines, tt.Faint.Paint(fmt.Sprintf("  %d of %d", u.cursor+1, len(choices))))
	}
	return lines, cursor
}

// row cuts a long list's choices short. A request's are wrapped, since one may hold a rule.
func (u *menu) row(i int, c *choice, width int) []string {
	style := tt.Plain
	mark := "  "
	if i == u.cursor {
		style = tt.Cyan
		mark = "❯ "
	}
	if u.filters {
		label := style.Paint(mark + tt.OneLine(c.label))
		if c.detail == "" {
			return []string{tt.Cut(label, width)}
		}
		column := min(width*3/5, widestLabel)
		label = tt.Cut(label, column-2)
		padding := strings.Repeat(" ", max(column-ansi.StringWidth(label), 1))
		return []string{tt.Cut(label+padding+tt.Faint.Paint(tt.OneLine(c.detail)), width)}
	}
	mark += fmt.Sprint(i+1, ". ")
	if c.ticked {
		mark += "[✓] "
	} else if u.confirm != nil && c.doWith == nil {
		mark += "[ ] "
	}
	text := style.Paint(c.label)
	if c.key != "" {
		text += tt.Faint.Paint(" (" + c.key + ")")
	}
	if c.detail != "" {
		text += "  " + tt.Faint.Paint(c.detail)
	}
	return tt.Hang(style.Paint(mark), tt.Wrap(text, width-ansi.StringWidth(mark)))
}

func (u *menu) hint() string {
	switch {
	case u.entry != nil:
		return "enter sends · esc goes back"
	case u.confirm != nil:
		return "space ticks · enter confirms · esc " + u.escape
	}
	return "↑↓ moves · enter chooses · esc " + u.escape
}
