package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/paddock-app/paddock/app/internal/export"
	"github.com/paddock-app/paddock/app/internal/termtext"
)

const (
	bold   = color.Bold
	faint  = color.Faint
	red    = color.FgRed
	green  = color.FgGreen
	yellow = color.FgYellow
	cyan   = color.FgCyan
)

// A screen is stdout or stderr, which may or may not be a terminal.
type screen struct {
	*os.File
	terminal, colour bool
	// width is 0 where lines may be of any length.
	width int
}

func newScreen(file *os.File) *screen {
	fd := int(file.Fd())
	s := &screen{File: file, terminal: term.IsTerminal(fd)}
	if s.terminal {
		s.width, _, _ = term.GetSize(fd)
		s.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return s
}

// paint returns printable text, coloured where that is wanted.
func (s *screen) paint(attribute color.Attribute, text string) string {
	text = printable(text)
	if !s.colour || text == "" {
		return text
	}
	pen := color.New(attribute)
	pen.EnableColor()
	return pen.Sprint(text)
}

func (s *screen) line(text string) { _, _ = fmt.Fprintln(s, text) }

func (s *screen) json(value any) error { return export.JSON(s, value) }

// rawJSON prints a document as it is, or indented and printable on a terminal.
func (s *screen) rawJSON(doc json.RawMessage) error {
	text := string(doc)
	if indented := new(bytes.Buffer); s.terminal && json.Indent(indented, doc, "", "  ") == nil {
		text = printable(indented.String())
	}
	_, err := fmt.Fprintln(s, text)
	return err
}

// document returns where to write a file's text: as it is, unless to a terminal.
func (s *screen) document() io.Writer {
	if s.terminal {
		return transform.NewWriter(s, runes.Map(termtext.Visible))
	}
	return s
}

func printable(text string) string { return termtext.Printable(text) }

func indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix)
}
