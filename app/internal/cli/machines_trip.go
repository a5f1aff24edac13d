package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/termtext"
)

// stopTimeout is how long a command on another machine gets to end after Ctrl+C.
const stopTimeout = 10 * time.Second

// A trip has another machine carry out this command line, and shows what it prints. All that
// the far side can do here is to print text, and to wait for a line from the terminal.
type trip struct {
	*cli
	order  order
	person *person
	// takesCodes is set for a sign-in.
	takesCodes bool

	// sessionID is that of the latest session that the far side has named, as it is known here.
	sessionID string
	// chat is the outcome of a chat's command line.
	chat *settledChat
	// printed is set once anything has gone to stdout.
	printed bool

	interrupt  context.CancelCauseFunc
	stopAsking context.CancelFunc
	askCodes   sync.Once
}

func (c *cli) newTrip(arguments []string) *trip {
	t := &trip{cli: c, person: c.findPerson(), stopAsking: func() {}}
	t.order = order{
		CommandLine: c.args, Arguments: arguments, Machine: c.machine.Name,
		Out: c.out.traits(), Err: c.err.traits(), HasPerson: t.person != nil, HasKeyboard: isTerminal(os.Stdin),
	}
	return t
}

// take returns the command's exit status, or why that is not known.
func (t *trip) take(interrupted context.Context) error {
	interrupted, t.interrupt = context.WithCancelCause(interrupted)
	defer t.interrupt(nil)
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupted))
	defer cancel()
	defer context.AfterFunc(interrupted, func() {
		time.AfterFunc(stopTimeout, cancel)
		if t.machine.Info().State == wire.Unreachable || t.machine.Await(ctx, methodInterrupt, nil) != nil {
			cancel()
		}
	})()
	if t.takesCodes {
		defer keepTerminal(os.Stdin)()
	}
	if t.order.Follows {
		t.reportOutages()
	}
	status, err := t.show(ctx)
	switch cause := context.Cause(interrupted); {
	case err != nil && cause != nil:
		t.say(t.machine.Name + " did not confirm that this has stopped. See: paddock ps --machine " + t.machine.Name)
		return exitCancelled
	case err != nil:
		return err
	case errors.Is(cause, errNoCode) && status != 0:
		return cause
	case status != 0:
		return status
	}
	return nil
}

func (t *trip) show(ctx context.Context) (exitStatus, error) {
	call := t.machine.Call
	if t.order.Follows {
		call = t.machine.Await
	}
	var output string
	err := call(ctx, methodStart, &output, t.order)
	ctx = machines.WithoutBrought(ctx)
	for place := 0; err == nil; err = call(ctx, methodOutput, &output, place) {
		place += len(output)
		for line := range bytes.Lines([]byte(output)) {
			var n note
			if err := json.Unmarshal(line, &n); err != nil {
				return 0, fmt.Errorf("%s sent something that Paddock does not accept", t.machine.Name)
			}
			if n.Exit != nil {
				return knownStatus(*n.Exit), nil
			}
			if err := t.apply(ctx, n); err != nil {
				return 0, err
			}
		}
	}
	return 0, err
}

func knownStatus(status exitStatus) exitStatus {
	if status == 0 || status == exitInvalid || status == exitCancelled {
		return status
	}
	return exitFailed
}

func (t *trip) apply(ctx context.Context, n note) (err error) {
	switch {
	case n.Out != nil:
		t.printed = true
		if t.out.terminal {
			n.Out = []byte(termtext.Filter(string(n.Out), t.out.colour))
		}
		if _, err := t.out.Write(n.Out); err != nil {
			t.interrupt(err) // The reader has gone.
		}
	case n.Err != nil:
		_, _ = fmt.Fprint(t.err, termtext.Filter(string(n.Err), t.err.colour))
	case n.Question > 0 && t.person != nil:
		t.stopAsking()
		ctx, t.stopAsking = context.WithCancel(ctx)
		go t.answerQuestion(ctx, n.Question, t.person.typed())
	case n.WantsCodes && t.takesCodes:
		t.askCodes.Do(func() { go t.passCodes(ctx) })
	case n.Session != "":
		t.sessionID, err = t.machine.NoteSession(ctx, n.Session)
	case n.Chat != nil:
		t.chat = n.Chat
	}
	return err
}

// answerQuestion names the question, so that a line which was typed during an outage can't answer a later one.
func (t *trip) answerQuestion(ctx context.Context, question int, typed <-chan string) {
	select {
	case line, ok := <-typed:
		_ = t.machine.Await(ctx, methodType, nil, question, line, ok) // The output shows what went wrong.
	case <-ctx.Done():
	}
}

func (t *trip) passCodes(ctx context.Context) {
	codes := make(chan string)
	go func() {
		defer close(codes)
		t.interrupt(t.readCodes(ctx, codes))
	}()
	for code := range codes {
		_ = t.machine.Call(ctx, methodCode, nil, code) // The output shows what went wrong.
	}
}

// reportOutages says nothing of a connection that comes back at once.
func (t *trip) reportOutages() {
	var mu sync.Mutex
	lost := false
	t.services.Machines.OnChange(func(machines.Info) {
		mu.Lock()
		defer mu.Unlock()
		switch state := t.machine.Info().State; {
		case state == wire.Unreachable && !lost:
			lost = true
			t.warn(t.machine.Name + " is out of reach. The run goes on there, and Paddock keeps trying to reconnect.")
		case state == wire.Connected && lost:
			lost = false
			t.say("Reconnected to " + t.machine.Name + ".")
		}
	})
}
