package history

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/terminal"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
)

// ResumeCommand returns what to type to continue a session in the agent itself, on the
// account that it began on. While the session is open elsewhere, the command makes a fork.
func (h History) ResumeCommand(ctx context.Context, session Session) (string, error) {
	command, err := h.agentCommand(ctx, session)
	if err != nil {
		return "", err
	}
	return command.String(), nil
}

// ResumesInTerminal reports whether a session has a resume command.
func (h History) ResumesInTerminal(session Session) bool {
	plain, _ := regexp.MatchString(`^\w[\w.-]*$`, session.NativeID)
	return plain && session.Machine == "" && session.Resumable && h.resumer(session.Runtime) != nil
}

func (h History) agentCommand(ctx context.Context, session Session) (terminal.Command, error) {
	if session.Machine != "" {
		return terminal.Command{}, problem.Invalidf(
			`the session %s is on the machine %s: continue it with "paddock chat --resume %[1]s"`,
			session.ID, session.Machine)
	}
	env, err := h.accountEnv(ctx, session)
	if err != nil {
		return terminal.Command{}, err
	}
	if !h.ResumesInTerminal(session) {
		return terminal.Command{}, problem.Invalidf("%s can't resume %s in a terminal", session.Runtime, session.ID)
	}
	fork := session.Status == store.StatusRunning || h.openElsewhere(ctx, session)
	args := h.resumer(session.Runtime).ResumeCommand(session.NativeID, fork)
	return terminal.Command{Dir: session.Dir, Env: env, Args: args}, nil
}

// OpenInTerminal runs the session's resume command in a new terminal window.
func (h History) OpenInTerminal(ctx context.Context, session Session) error {
	command, err := h.agentCommand(ctx, session)
	if err != nil {
		return err
	}
	if !exists(session.Dir) {
		return problem.Invalidf("the session's folder %q is gone", session.Dir)
	}
	err = terminal.Open(command)
	if errors.Is(err, terminal.ErrNone) {
		return fmt.Errorf("%w: set TERMINAL, or copy the resume command", err)
	}
	return err
}

func (h History) resumer(runtime string) transcript.Resumer {
	resumer, _ := h.reader(runtime).(transcript.Resumer)
	return resumer
}

// OpenElsewhere reports whether another program has a session open. It leaves out
// Paddock's own runs, which hold the session's lock.
func (h History) OpenElsewhere(ctx context.Context, session store.Session) bool {
	return h.openElsewhere(ctx, sessionOf(session))
}

func (h History) openElsewhere(ctx context.Context, session Session) bool {
	resumer := h.resumer(session.Runtime)
	if resumer == nil || session.Machine != "" || session.Status == store.StatusRunning {
		return false
	}
	path, _ := h.store.Transcript(ctx, session.ID)
	return path != "" && resumer.InUse(ctx, h.placeOf(ctx, session), session.NativeID, path)
}
