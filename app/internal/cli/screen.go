package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/fatih/color"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/paddock-app/paddock/app/internal/export"
	"github.com/paddock-app/paddock/app/internal/terminal"
	"github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/internal/lazyregexp"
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
	io.Writer
	// file is nil, and machine is the name of this one, if the screen is another machine's.
	file             *os.File
	machine          string
	terminal, colour bool
	// folder is the one that the command was told to work in, if any.
	folder string
	// width is 0 where lines may be of any length.
	width int
	// writeErr is that of the latest write that failed.
	writeErr atomic.Pointer[error]
}

// Write notes a failure, so that no caller has to.
func (s *screen) Write(text []byte) (int, error) {
	n, err := s.Writer.Write(text)
	if err != nil {
		s.writeErr.Store(&err)
	}
	return n, err
}

// explain returns a command's outcome, given what became of its output. Output that was lost,
// as on a full disk, is a failure. A reader that has seen enough, such as head, needs no message.
func (s *screen) explain(outcome error) error {
	failure := s.writeErr.Load()
	_, reported := errors.AsType[exitStatus](outcome)
	switch {
	case failure == nil:
		return outcome
	case isClosedPipe(outcome):
		return exitCancelled
	case !isClosedPipe(*failure) && (outcome == nil || reported):
		return *failure
	default:
		return outcome
	}
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232)
	if runtime.GOOS == "windows" {
		return errors.Is(err, brokenPipe) || errors.Is(err, noData)
	}
	return errors.Is(err, syscall.EPIPE)
}

func newScreen(file *os.File) *screen {
	fd := int(file.Fd())
	s := &screen{Writer: file, file: file, terminal: term.IsTerminal(fd)}
	if s.terminal {
		s.width, _, _ = term.GetSize(fd)
		s.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return s
}

// traits are what another machine needs to know of a screen.
type traits struct {
	Terminal, Colour bool
	Width            int
}

func (s *screen) traits() traits {
	return traits{Terminal: s.terminal, Colour: s.colour, Width: s.width}
}

func (t traits) screen(w io.Writer, machine string) *screen {
	return &screen{Writer: w, machine: machine, terminal: t.Terminal, colour: t.Colour, width: t.Width}
}

// machineCommand matches the start of a command that does not find its machine by itself.
var machineCommand = lazyregexp.New(
	`\bpaddock (?:doctor|inspect|install|login|ps|(?:worktrees|trust|grants|accounts) [a-z]+)\b`)

// folderCommand matches the start of a command that works on the current folder's repository.
var folderCommand = lazyregexp.New(`\bpaddock worktrees [a-z]+\b`)

// advice returns printable text whose commands work where the user reads them.
func (s *screen) advice(text string) string {
	if s.folder != "" {
		flag := terminal.Command{Args: []string{"--cwd", s.folder}}.String()
		text = folderCommand().ReplaceAllStringFunc(text, func(command string) string {
			return command + " " + flag
		})
	}
	if s.machine != "" {
		text = machineCommand().ReplaceAllString(text, "$0 --machine "+s.machine)
	}
	return printable(text)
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

func (s *screen) json(value any) error { return export.JSON(s.document(), value) }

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
