// Package termtest gives tests a terminal: a real pty, and an emulator that shows what a
// person would see on it.
package termtest

import (
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Keys that have no letter.
const (
	Enter    = "\r"
	Esc      = "\x1b[27u" // The form that can't be taken for the start of another key.
	Up       = "\x1b[A"
	Down     = "\x1b[B"
	ShiftTab = "\x1b[Z"
	CtrlC    = "\x03"
	CtrlD    = "\x04"
	CtrlO    = "\x0f"
	CtrlR    = "\x12"
)

// A Terminal lasts as long as its test.
type Terminal struct {
	// TTY is the program's end.
	TTY *os.File

	t   testing.TB
	pty *os.File

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
}

// Open returns a terminal of that size. It skips the test where there are no ptys.
func Open(t testing.TB, columns, rows uint16) *Terminal {
	master, tty, err := pty.Open()
	if err != nil {
		t.Skip("it needs a pty: ", err)
	}
	require.NoError(t, pty.Setsize(master, &pty.Winsize{Cols: columns, Rows: rows}))
	term := &Terminal{TTY: tty, t: t, pty: master, emulator: vt.NewEmulator(int(columns), int(rows))}
	go func() { _, _ = io.Copy(term, master) }()
	go func() { _, _ = io.Copy(master, term.emulator) }() // Its answers to queries.
	t.Cleanup(func() {
		_ = tty.Close()
		_ = master.Close()
		if replies, ok := term.emulator.InputPipe().(io.Closer); ok {
			_ = replies.Close()
		}
	})
	return term
}

// Write takes what the program prints.
func (term *Terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw.Write(p)
	return term.emulator.Write(p)
}

// Raw returns every byte that the program has printed.
func (term *Terminal) Raw() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.raw.String()
}

// Text returns the scrollback and the screen.
func (term *Terminal) Text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	var text strings.Builder
	for _, line := range term.emulator.Scrollback().Lines() {
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	for line := range strings.Lines(term.emulator.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

// Type presses keys.
func (term *Terminal) Type(keys ...string) *Terminal {
	_, err := term.pty.WriteString(strings.Join(keys, ""))
	require.NoError(term.t, err)
	return term
}

// Paste pastes a text, as terminals do.
func (term *Terminal) Paste(text string) *Terminal {
	return term.Type("\x1b[200~", strings.ReplaceAll(text, "\n", "\r"), "\x1b[201~")
}

// Sees waits until the terminal has the texts, in this order.
func (term *Terminal) Sees(texts ...string) *Terminal {
	term.t.Helper()
	return term.until("to see "+strings.Join(texts, " … "), func(rest string) (found bool) {
		for _, text := range texts {
			_, rest, found = strings.Cut(rest, text)
			if !found {
				break
			}
		}
		return found
	})
}

// Lacks waits until the terminal does not have the text.
func (term *Terminal) Lacks(text string) *Terminal {
	term.t.Helper()
	return term.until("to be rid of "+text, func(all string) bool { return !strings.Contains(all, text) })
}

func (term *Terminal) until(what string, holds func(text string) bool) *Terminal {
	term.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(term.Text()); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("still waiting %s in:\n%s", what, term.Text())
		}
	}
	return term
}
