// Package termtext turns text that strangers wrote into lines for a terminal: plain, as Markdown
// or as a diff. The only escape sequences in what it returns are its own colours.
package termtext

import (
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Printable makes control characters visible, so that an agent's text can neither
// drive the terminal nor hide part of a command that the user is asked to allow.
func Printable(text string) string {
	return strings.Map(Visible, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Visible is Printable for one character.
func Visible(r rune) rune {
	const controlPictures = '␀'
	switch {
	case r == '\n' || r == '\t':
		return r
	case r < ' ':
		return controlPictures + r
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	default:
		return r
	}
}

// A Style is a list of SGR parameters. Colours come from the terminal's own palette, so they
// suit a light theme as well as a dark one.
type Style string

// The styles.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Faint     Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Struck    Style = "9"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

// With returns both styles together.
func (s Style) With(other Style) Style {
	if s == Plain || other == Plain {
		return s + other
	}
	return s + ";" + other
}

// Paint returns printable text without tabs. Each of its lines has the style by itself.
func (s Style) Paint(text string) string {
	text = strings.ReplaceAll(Printable(text), "\t", "    ")
	if s == Plain || text == "" {
		return text
	}
	start := "\x1b[" + string(s) + "m"
	return start + strings.ReplaceAll(text, "\n", ansi.ResetStyle+"\n"+start) + ansi.ResetStyle
}

// narrowest keeps deeply nested text readable, at the price of lines that are too long.
const narrowest = 8

// Wrap breaks painted text between words.
func Wrap(painted string, width int) []string {
	return strings.Split(lipgloss.Wrap(painted, max(width, narrowest), ""), "\n")
}

// Exact breaks text at the width and drops no space, as a command needs.
func Exact(style Style, text string, width int) []string {
	wrapped := ansi.Hardwrap(Plain.Paint(strings.TrimRight(text, "\n")), max(width, narrowest), true)
	return strings.Split(style.Paint(wrapped), "\n")
}

// OneLine joins the words of a text.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Cut shortens a painted line to the width.
func Cut(painted string, width int) string { return ansi.Truncate(painted, max(width, 1), "…") }

// Hang puts first before the first line, and as many spaces before the others.
func Hang(first string, lines []string) []string {
	hung := Prefix(strings.Repeat(" ", ansi.StringWidth(first)), lines)
	if len(lines) == 0 {
		return []string{first}
	}
	hung[0] = first + lines[0]
	return hung
}

// Prefix puts prefix before each line.
func Prefix(prefix string, lines []string) []string {
	prefixed := make([]string, len(lines))
	for i, line := range lines {
		if line == "" {
			prefixed[i] = strings.TrimRight(prefix, " ")
		} else {
			prefixed[i] = prefix + line
		}
	}
	return prefixed
}
