package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"unicode/utf8"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/runs/spool"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/datadir"
)

// The far side's methods for a [trip]. It carries out one command at a time.
const (
	methodStart     = "command.start"  // order → the first notes
	methodOutput    = "command.output" // a place in the notes → the next ones, once there are any
	methodType      = "command.type"   // a question's number, the line, and false if the input has ended
	methodCode      = "command.code"   // a code of a sign-in
	methodInterrupt = "command.interrupt"
)

// An order is a command line for another machine, and what its terminal is like.
type order struct {
	CommandLine []string
	// Arguments replace those of the command line.
	Arguments []string
	// Machine is the user's name for the far side.
	Machine                string
	Out, Err               traits
	HasPerson, HasKeyboard bool
	// Follows is set if the command waits for a machine that is out of reach, and so the far side for it.
	Follows bool
	// Run is what the near side has read for a run or a chat.
	Run *preparedRun `json:",omitempty"`
}

// A note is a line of a command's output on another machine. It has one field set.
type note struct {
	Out []byte `json:"out,omitempty"`
	Err []byte `json:"err,omitempty"`
	// Question numbers a wait for a typed line.
	Question   int  `json:"question,omitempty"`
	WantsCodes bool `json:"wantsCodes,omitempty"`
	// Session names one that later commands may be given.
	Session string       `json:"session,omitempty"`
	Chat    *settledChat `json:"chat,omitempty"`
	Exit    *exitStatus  `json:"exit,omitempty"`
}

// A visit is a command that this machine carries out for another.
type visit struct {
	order
	notes *spool.Spool
	codes chan string
	// present ends when the near side has left for good. Unlike Ctrl+C, that stops no run.
	present   context.Context
	interrupt context.CancelFunc
	done      chan struct{}

	mu       sync.Mutex
	question int
	typed    chan string
}

// A host receives the visits of one near side.
type host struct {
	service.Far
	present context.Context

	mu    sync.Mutex
	visit *visit
	// interrupted is for an interrupt that has overtaken its command.
	interrupted bool
}

// FarFace serves the command of another machine.
func FarFace(far service.Far) (machines.Methods, func()) {
	present, leave := context.WithCancel(context.Background())
	h := &host{Far: far, present: present}
	methods := machines.Methods{
		methodStart: h.start, methodInterrupt: h.interrupt,
		methodOutput: func(ctx context.Context, from int64) (string, error) { return h.current().read(ctx, from) },
		methodType:   func(question int, line string, ok bool) { h.current().takeLine(question, line, ok) },
		methodCode:   func(ctx context.Context, code string) { h.current().takeCode(ctx, code) },
	}
	return methods, func() {
		leave()
		h.current().end()
	}
}

func (h *host) current() *visit {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.visit
}

func (h *host) interrupt() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.interrupted = true
	if h.visit != nil {
		h.visit.interrupt()
	}
}

func (h *host) start(call context.Context, o order) (string, error) {
	h.current().end()
	ctx, cancel := context.WithCancel(context.WithoutCancel(call))
	v := &visit{
		order: o, notes: spool.New(filepath.Clean(datadir.Join(os.Environ()))), codes: make(chan string),
		present: h.present, interrupt: cancel, done: make(chan struct{}),
	}
	h.mu.Lock()
	h.visit = v
	if h.interrupted {
		cancel()
	}
	h.mu.Unlock()
	if o.Follows {
		context.AfterFunc(h.present, h.Stay())
	}
	c := &cli{
		program: h.Program, services: h.Services, visit: v,
		out: o.Out.screen(noteWriter(func(text []byte) { v.tell(note{Out: text}) }), o.Machine),
		err: o.Err.screen(noteWriter(func(text []byte) { v.tell(note{Err: text}) }), o.Machine),
	}
	go func() {
		defer close(v.done)
		defer cancel()
		v.tell(note{Exit: new(c.execute(ctx, o.CommandLine))})
	}()
	return v.read(call, 0)
}

func (v *visit) end() {
	if v != nil {
		v.interrupt()
		<-v.done
		v.notes.Close()
	}
}

func (v *visit) read(ctx context.Context, from int64) (string, error) {
	if v == nil {
		return "", errors.New("the command's output is no longer there")
	}
	lines, err := v.notes.Read(ctx, from)
	return string(lines), err
}

// tell does nothing for a command that is carried out for this machine.
func (v *visit) tell(n note) {
	if v == nil {
		return
	}
	line, _ := json.Marshal(n) // All its parts have come as JSON.
	v.notes.Append(append(line, '\n'))
}

// ask returns where the next typed line will come.
func (v *visit) ask() <-chan string {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.question++
	v.typed = make(chan string, 1)
	v.tell(note{Question: v.question})
	return v.typed
}

func (v *visit) takeLine(question int, line string, ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if question != v.question || v.typed == nil {
		return
	}
	if ok {
		v.typed <- line
	}
	close(v.typed)
	v.typed = nil
}

func (v *visit) takeCode(ctx context.Context, code string) {
	select {
	case v.codes <- code:
	case <-ctx.Done():
	}
}

// A noteWriter cuts text into pieces that fit a message, between characters.
type noteWriter func(piece []byte)

func (w noteWriter) Write(text []byte) (int, error) {
	const longest = 1 << 20
	for rest := text; len(rest) > 0; {
		end := min(len(rest), longest)
		for end < len(rest) && end > longest-utf8.UTFMax && !utf8.RuneStart(rest[end]) {
			end--
		}
		w(rest[:end])
		rest = rest[end:]
	}
	return len(text), nil
}
