package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/termchat"
	"github.com/paddock-app/paddock/app/internal/workspace"
)

// pickSession lets the user choose among the sessions of a folder's repository. An empty
// runtimeID means any.
func (c *cli) pickSession(ctx context.Context, s *service.Services, runtimeID, dir string) (history.Session, error) {
	keyboard, err := c.openKeyboard()
	if err != nil {
		return history.Session{}, problem.Invalidf(`--resume needs a session or a terminal: see "paddock history list"`)
	}
	defer keyboard.Close()
	sessions, err := c.sessionsIn(ctx, s, runtimeID, dir)
	if err != nil {
		return history.Session{}, err
	}
	session, err := termchat.PickSession(ctx, keyboard, c.err.file, sessions)
	if errors.Is(err, termchat.ErrCancelled) {
		return session, exitCancelled
	}
	return session, err
}

func (c *cli) newestSession(ctx context.Context, s *service.Services, dir string) (history.Session, error) {
	sessions, err := c.sessionsIn(ctx, s, "", dir)
	if err != nil {
		return history.Session{}, err
	}
	return sessions[0], nil
}

// sessionsIn fails if there is none.
func (c *cli) sessionsIn(ctx context.Context, s *service.Services, runtimeID, dir string) ([]history.Session, error) {
	if err := c.takeIn(ctx, s); err != nil {
		return nil, err
	}
	if c.machine == nil {
		dir = workspace.Resolve(dir)
	}
	sessions, err := c.library(s).Sessions(ctx, runtimeID, dir)
	if err == nil && len(sessions) == 0 {
		return nil, problem.Invalidf("there is no session to resume in %s", cmp.Or(dir, "the home folder there"))
	}
	return sessions, err
}

// takeIn reads the agents' new transcripts. Another machine's library does that by itself.
func (c *cli) takeIn(ctx context.Context, s *service.Services) (err error) {
	if c.machine == nil {
		_, err = c.update(ctx, s.History.Import)
	}
	return err
}

// pickTarget asks only if there is a choice.
func (c *cli) pickTarget(ctx context.Context, s *service.Services) (string, error) {
	targets, err := c.library(s).Targets(ctx)
	switch {
	case err != nil:
		return "", err
	case len(targets) == 0:
		return "", problem.Invalidf(`no agent is ready: see "paddock doctor"`)
	case len(targets) == 1:
		return targets[0].Name, nil
	}
	target, err := termchat.PickTarget(ctx, os.Stdin, c.out.file, targets)
	if errors.Is(err, termchat.ErrCancelled) {
		return "", exitCancelled
	}
	return target.Name, err
}

// openKeyboard opens the terminal itself, since stdin may hold a prompt.
func (c *cli) openKeyboard() (*os.File, error) {
	if !c.err.terminal {
		return nil, errors.New("there is no terminal")
	}
	return openTerminal()
}
