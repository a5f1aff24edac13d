package cli

import (
	"context"
	"errors"
	"os"
	"runtime"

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
	if _, err := c.update(ctx, s.History.Import); err != nil {
		return history.Session{}, err
	}
	dir = workspace.Resolve(dir)
	sessions, err := termchat.SessionsIn(ctx, s.History, runtimeID, dir)
	if err != nil {
		return history.Session{}, err
	}
	if len(sessions) == 0 {
		return history.Session{}, problem.Invalidf("there is no session to resume in %s", dir)
	}
	session, err := termchat.PickSession(ctx, keyboard, c.err.File, sessions)
	if errors.Is(err, termchat.ErrCancelled) {
		return session, exitCancelled
	}
	return session, err
}

// openKeyboard opens the terminal itself, since stdin may hold a prompt.
func (c *cli) openKeyboard() (*os.File, error) {
	if !c.err.terminal {
		return nil, errors.New("there is no terminal")
	}
	if runtime.GOOS == "windows" {
		return os.OpenFile("CONIN$", os.O_RDWR, 0)
	}
	return os.Open("/dev/tty")
}
