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

// A remoteCommand has another machine carry out this command line, and shows what it prints. All that
// the far side can do here is to print text, and to wait for a line from the terminal.
type remoteCommand struct {
	*cli
	request commandRequest
	person  *person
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

func (c *cli) newRemoteCommand(arguments []string) *remoteCommand {
	r := &remoteCommand{cli: c, person: c.findPerson(), stopAsking: func() {}}
	r.request = commandRequest{
		CommandLine: c.args, Arguments: arguments, Machine: c.machine.Name,
		Out: c.out.traits(), Err: c.err.traits(), HasPerson: r.person != nil, HasKeyboard: isTerminal(os.Stdin),
	}
	return r
}

// run returns the command's exit status, or why that is not known.
func (r *remoteCommand) run(interrupted context.Context) error {
	interrupted, r.interrupt = context.WithCancelCause(interrupted)
	defer r.interrupt(nil)
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupted))
	defer cancel()
	defer context.AfterFunc(interrupted, func() {
		time.AfterFunc(stopTimeout, cancel)
		if r.machine.Info().State == wire.Unreachable || r.machine.Await(ctx, methodInterrupt, nil) != nil {
			cancel()
		}
	})()
	if r.takesCodes {
		defer keepTerminal(os.Stdin)()
	}
	if r.request.Follows {
		r.reportOutages()
	}
	status, err := r.show(ctx)
	switch cause := context.Cause(interrupted); {
	case err != nil && cause != nil:
		r.say(r.machine.Name + " did not confirm that this has stopped. See: paddock ps --machine " + r.machine.Name)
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

func (r *remoteCommand) show(ctx context.Context) (exitStatus, error) {
	call := r.machine.Call
	if r.request.Follows {
		call = r.machine.Await
	}
	var output string
	err := call(ctx, methodStart, &output, r.request)
	ctx = machines.WithoutBrought(ctx)
	place := 0
	for err == nil {
		place += len(output)
		for line := range bytes.Lines([]byte(output)) {
			var event commandEvent
			if err := json.Unmarshal(line, &event); err != nil {
				return 0, fmt.Errorf("%s sent something that Paddock does not accept", r.machine.Name)
			}
			if event.Exit != nil {
				return knownStatus(*event.Exit), nil
			}
			if err := r.apply(ctx, event); err != nil {
				return 0, err
			}
		}
		err = call(ctx, methodOutput, &output, place)
	}
	return 0, err
}

func knownStatus(status exitStatus) exitStatus {
	if status == 0 || status == exitInvalid || status == exitCancelled {
		return status
	}
	return exitFailed
}

func (r *remoteCommand) apply(ctx context.Context, event commandEvent) (err error) {
	switch {
	case event.Out != nil:
		r.printed = true
		if r.out.terminal {
			event.Out = []byte(termtext.Filter(string(event.Out), r.out.colour))
		}
		if _, err := r.out.Write(event.Out); err != nil {
			r.interrupt(err) // The reader has gone.
		}
	case event.Err != nil:
		_, _ = fmt.Fprint(r.err, termtext.Filter(string(event.Err), r.err.colour))
	case event.Question > 0 && r.person != nil:
		r.stopAsking()
		ctx, r.stopAsking = context.WithCancel(ctx)
		go r.answerQuestion(ctx, event.Question, r.person.typed())
	case event.WantsCodes && r.takesCodes:
		r.askCodes.Do(func() { go r.passCodes(ctx) })
	case event.Session != "":
		r.sessionID, err = r.machine.NoteSession(ctx, event.Session)
	case event.Chat != nil:
		r.chat = event.Chat
	}
	return err
}

// answerQuestion names the question, so that a line which was typed during an outage can't answer a later one.
func (r *remoteCommand) answerQuestion(ctx context.Context, question int, typed <-chan string) {
	select {
	case line, ok := <-typed:
		_ = r.machine.Await(ctx, methodType, nil, question, line, ok) // The output shows what went wrong.
	case <-ctx.Done():
	}
}

func (r *remoteCommand) passCodes(ctx context.Context) {
	codes := make(chan string)
	go func() {
		defer close(codes)
		r.interrupt(r.readCodes(ctx, codes))
	}()
	for code := range codes {
		_ = r.machine.Call(ctx, methodCode, nil, code) // The output shows what went wrong.
	}
}

// reportOutages says nothing of a connection that comes back at once.
func (r *remoteCommand) reportOutages() {
	var mu sync.Mutex
	lost := false
	r.services.Machines.OnChange(func(machines.Info) {
		mu.Lock()
		defer mu.Unlock()
		switch state := r.machine.Info().State; {
		case state == wire.Unreachable && !lost:
			lost = true
			r.warn(r.machine.Name + " is out of reach. The run goes on there, and Paddock keeps trying to reconnect.")
		case state == wire.Connected && lost:
			lost = false
			r.say("Reconnected to " + r.machine.Name + ".")
		}
	})
}
