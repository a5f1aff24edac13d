package termchat

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/runtimes"
)

const (
	completionRows = 8
	mostFiles      = 50
)

// A completion offers ways to finish the /command or @file before the cursor.
type completion struct {
	typed string
	// offered is what was typed when the offers were made.
	offered string
	offers  []offer
	cursor  int
}

type offer struct {
	text, detail string
	// whole is set for a command that Enter may send as it is.
	whole bool
}

// completable returns the /command or @file that is being typed, or "".
func completable(beforeCursor string, onFirstLine bool) string {
	if onFirstLine && strings.HasPrefix(beforeCursor, "/") && !strings.ContainsAny(beforeCursor[1:], " /") {
		return beforeCursor
	}
	spaced := " " + beforeCursor
	if at := strings.LastIndex(spaced, ` @"`); at >= 0 && !strings.Contains(spaced[at+3:], `"`) {
		return spaced[at+1:]
	}
	if word := spaced[strings.LastIndex(spaced, " ")+1:]; strings.HasPrefix(word, "@") {
		return word
	}
	return ""
}

func (m *model) complete() {
	typed := completable(m.editor.beforeCursor(), m.editor.area.Line() == 0)
	if typed == m.completion.typed {
		return
	}
	m.completion.typed = typed
	switch {
	case strings.HasPrefix(typed, "/"):
		m.loadCommands()
		m.offerCommands()
	case strings.HasPrefix(typed, "@") && m.agent.Can.FileMentions:
		m.offerFiles(typed)
	default:
		m.completion.offers = nil
	}
}

// loadCommands asks the agent for its commands, once they are wanted: that may start it.
func (m *model) loadCommands() {
	if m.commandsWanted {
		return
	}
	m.commandsWanted = true
	settings := m.settings
	m.background(func() func() {
		commands, err := m.chats.Commands(m.ctx, settings)
		return func() {
			if settings.Target() != m.settings.Target() {
				return
			}
			m.commandsWanted = err == nil // Sending a command reports the error.
			m.agentCommands = commands
			if strings.HasPrefix(m.completion.typed, "/") {
				m.offerCommands()
			}
		}
	})
}

func (m *model) offerCommands() {
	var commands []runtimes.Command
	for _, own := range ownCommands() {
		commands = append(commands, own.Command)
	}
	for _, command := range m.agentCommands {
		if findCommand(command.Name) == nil {
			commands = append(commands, command)
		}
	}
	query := strings.ToLower(m.completion.typed[1:])
	commands = slices.DeleteFunc(commands, func(c runtimes.Command) bool { return commandRank(c, query) == 0 })
	slices.SortStableFunc(commands, func(a, b runtimes.Command) int {
		return commandRank(b, query) - commandRank(a, query)
	})
	var offers []offer
	for _, c := range commands {
		offers = append(offers, offer{
			text:   "/" + c.Name,
			detail: strings.TrimSpace(c.ArgumentHint + " " + c.Description),
			whole:  c.ArgumentHint == "" || commandRank(c, query) == exactly,
		})
	}
	m.completion = completion{typed: m.completion.typed, offered: m.completion.typed, offers: offers}
}

// How a command's name matches what is typed.
const (
	somewhere = iota + 1
	atStart
	exactly
)

func commandRank(command runtimes.Command, query string) (rank int) {
	for _, name := range append([]string{command.Name}, command.Aliases...) {
		name = strings.ToLower(name)
		switch {
		case name == query:
			return exactly
		case strings.HasPrefix(name, query):
			rank = atStart
		case strings.Contains(name, query):
			rank = max(rank, somewhere)
		}
	}
	return rank
}

func (m *model) offerFiles(typed string) {
	dir := m.settings.Dir
	m.background(func() func() {
		paths, _ := m.files.Search(m.ctx, dir, strings.TrimPrefix(typed[1:], `"`), mostFiles)
		return func() {
			if m.completion.typed != typed {
				return
			}
			m.completion = completion{typed: typed, offered: typed}
			for _, path := range paths {
				m.completion.offers = append(m.completion.offers, offer{text: mention(path)})
			}
		}
	})
}

// mention leaves the quote of a folder open, so that completion goes on inside it.
func mention(path string) string {
	switch {
	case !strings.Contains(path, " "):
		return "@" + path
	case strings.HasSuffix(path, "/"):
		return `@"` + path
	}
	return `@"` + path + `"`
}

// completionKey reports whether the list of offers has used the key.
func (m *model) completionKey(name string) bool {
	c := &m.completion
	if len(c.offers) == 0 {
		return false
	}
	chosen := c.offers[c.cursor]
	switch name {
	case "up", "ctrl+p":
		c.cursor = (c.cursor + len(c.offers) - 1) % len(c.offers)
	case "down", "ctrl+n":
		c.cursor = (c.cursor + 1) % len(c.offers)
	case "esc":
		c.offers = nil
	case "tab", "enter":
		if name == "enter" && (c.offered != c.typed || chosen.text == c.typed) {
			return false // The typing has outrun the offers, or needs none.
		}
		if !strings.HasSuffix(chosen.text, "/") {
			chosen.text += " "
		}
		m.editor.replaceBeforeCursor(c.typed, chosen.text)
		m.complete()
		return name == "tab" || !chosen.whole
	default:
		return false
	}
	return true
}

func (c *completion) lines(width, rows int) (lines []string) {
	first := max(0, min(c.cursor-rows/2, len(c.offers)-rows))
	shown := c.offers[first:min(first+rows, len(c.offers))]
	column := 0
	for _, o := range shown {
		column = max(column, ansi.StringWidth(o.text))
	}
	for i, o := range shown {
		text := tt.Plain.Paint("  " + tt.OneLine(o.text))
		if first+i == c.cursor {
			text = tt.Cyan.Paint("❯ " + tt.OneLine(o.text))
		}
		padding := strings.Repeat(" ", column-ansi.StringWidth(o.text)+2)
		lines = append(lines, tt.Cut(text+padding+tt.Faint.Paint(tt.OneLine(o.detail)), width))
	}
	return lines
}
