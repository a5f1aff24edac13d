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

// The far side's methods for a [remoteCommand]. It carries out one command at a time.
const (
	methodStart     = "command.start"  // commandRequest → the first events
	methodOutput    = "command.output" // a place in the events → the next ones, once there are any
	methodType      = "command.type"   // a question's number, the line, and false if the input has ended
	methodCode      = "command.code"   // a code of a sign-in
	methodInterrupt = "command.interrupt"
)

// A commandRequest is a command line for another machine, and what its terminal is like.
type commandRequest struct {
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

// A commandEvent is a line of a command's output on another machine. It has one field set.
type commandEvent struct {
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

// A servedCommand is a command that this machine carries out for another.
type servedCommand struct {
	commandRequest
	events *spool.Spool
	codes  chan string
	// present ends when the near side has left for good. Unlike Ctrl+C, that stops no run.
	present   context.Context
	interrupt context.CancelFunc
	done      chan struct{}

	mu       sync.Mutex
	question int
	typed    chan string
}

// A commandServer carries out the commands of one near side.
type commandServer struct {
	service.Far
	present context.Context

	mu     sync.Mutex
	served *servedCommand
	// interrupted is for an interrupt that has overtaken its command.
	interrupted bool
}

// FarFace serves the command of another machine.
func FarFace(far service.Far) (machines.Methods, func()) {
	present, leave := context.WithCancel(context.Background())
	s := &commandServer{Far: far, present: present}
	methods := machines.Methods{
		methodStart: s.start, methodInterrupt: s.interrupt,
		methodOutput: func(ctx context.Context, from int64) (string, error) { return s.current().read(ctx, from) },
		methodType:   func(question int, line string, ok bool) { s.current().takeLine(question, line, ok) },
		methodCode:   func(ctx context.Context, code string) { s.current().takeCode(ctx, code) },
	}
	return methods, func() {
		leave()
		s.current().end()
	}
}

func (s *commandServer) current() *servedCommand {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.served
}

func (s *commandServer) interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupted = true
	if s.served != nil {
		s.served.interrupt()
	}
}

func (s *commandServer) start(call context.Context, request commandRequest) (string, error) {
	s.current().end()
	ctx, cancel := context.WithCancel(context.WithoutCancel(call))
	cmd := &servedCommand{
		commandRequest: request, events: spool.New(filepath.Clean(datadir.Join(os.Environ()))),
		codes: make(chan string), present: s.present, interrupt: cancel, done: make(chan struct{}),
	}
	s.mu.Lock()
	s.served = cmd
	if s.interrupted {
		cancel()
	}
	s.mu.Unlock()
	if request.Follows {
		context.AfterFunc(s.present, s.Stay())
	}
	stdout := pieceWriter(func(text []byte) { cmd.emit(commandEvent{Out: text}) })
	stderr := pieceWriter(func(text []byte) { cmd.emit(commandEvent{Err: text}) })
	c := &cli{
		program: s.Program, services: s.Services, served: cmd,
		out: request.Out.screen(stdout, request.Machine),
		err: request.Err.screen(stderr, request.Machine),
	}
	go func() {
		defer close(cmd.done)
		defer cancel()
		cmd.emit(commandEvent{Exit: new(c.execute(ctx, request.CommandLine))})
	}()
	return cmd.read(call, 0)
}

func (cmd *servedCommand) end() {
	if cmd != nil {
		cmd.interrupt()
		<-cmd.done
		cmd.events.Close()
	}
}

func (cmd *servedCommand) read(ctx context.Context, from int64) (string, error) {
	if cmd == nil {
		return "", errors.New("the command's output is no longer there")
	}
	lines, err := cmd.events.Read(ctx, from)
	return string(lines), err
}

// emit does nothing for a command that is carried out for this machine.
func (cmd *servedCommand) emit(event commandEvent) {
	if cmd == nil {
		return
	}
	line, _ := json.Marshal(event) // All its parts have come as JSON.
	cmd.events.Append(append(line, '\n'))
}

// ask returns where the next typed line will come.
func (cmd *servedCommand) ask() <-chan string {
	cmd.mu.Lock()
	defer cmd.mu.Unlock()
	cmd.question++
	cmd.typed = make(chan string, 1)
	cmd.emit(commandEvent{Question: cmd.question})
	return cmd.typed
}

func (cmd *servedCommand) takeLine(question int, line string, ok bool) {
	if cmd == nil {
		return
	}
	cmd.mu.Lock()
	defer cmd.mu.Unlock()
	if question != cmd.question || cmd.typed == nil {
		return
	}
	if ok {
		cmd.typed <- line
	}
	close(cmd.typed)
	cmd.typed = nil
}

func (cmd *servedCommand) takeCode(ctx context.Context, code string) {
	if cmd == nil {
		return
	}
	select {
	case cmd.codes <- code:
	case <-ctx.Done():
	}
}

// A pieceWriter cuts text into pieces that fit a message, between characters.
type pieceWriter func(piece []byte)

func (w pieceWriter) Write(text []byte) (int, error) {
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
