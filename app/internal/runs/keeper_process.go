package runs

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/instance"
	"github.com/paddock-app/paddock/app/internal/notify"
	"github.com/paddock-app/paddock/internal/proc"
)

// KeeperCommand is the hidden command that calls [Launcher.Keep], with the session's id.
const KeeperCommand = "keeper"

// readyPrefix starts the line in which a new keeper names its socket. Any other line is an error.
const readyPrefix = "listening "

// A Program is this Paddock, as it is installed.
type Program struct {
	Version string
	// Command is the path of the program that runs keepers. Without it, they are in this process.
	Command string
	// InsideRun is set on a far side whose near side was started by a run. Like such a process
	// here, it may instruct only the keepers that it starts.
	InsideRun bool
}

// Keep makes this process the keeper of a session, until that has nothing left to do. It
// tells its starter on out where to connect.
func (l Launcher) Keep(ctx context.Context, sessionID string, out io.WriteCloser) error {
	k := newKeeper(ctx, l, sessionID)
	defer k.log.Close()
	k.starter = os.Getppid()
	k.announce = l.announcer()
	k.mu.Lock()
	name, err := k.listen()
	k.mu.Unlock()
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintln(out, readyPrefix+name)
	_ = out.Close()
	go k.live()
	select {
	case <-k.done:
	case <-ctx.Done():
		<-k.closed // At a logout, nobody waits for a slow watcher.
	}
	return nil
}

// launchKeeper starts a keeper's process, and returns the name of its socket.
func (l Launcher) launchKeeper(ctx context.Context, sessionID string) (string, error) {
	line, err := proc.Detach(ctx, l.program.Command, KeeperCommand, "--", sessionID)
	if err != nil {
		return "", fmt.Errorf("can't start the session's keeper: %w", err)
	}
	name, ready := strings.CutPrefix(line, readyPrefix)
	if !ready {
		return "", fmt.Errorf("can't start the session's keeper: %s", line)
	}
	return name, nil
}

// announcer connects to the desktop only when there is news.
func (l Launcher) announcer() func(sessionID, news string, stays bool) {
	notifier := sync.OnceValue(func() *notify.Notifier {
		return notify.New(func(string, string) {
			if window := instance.Window(); window != "" {
				_ = proc.Launch(window)
			}
		})
	})
	return func(sessionID, news string, stays bool) {
		message, err := l.Announcement(context.Background(), sessionID, news)
		if !stays {
			message.SessionID = "" // No process would be left to hear the click.
		}
		if err == nil {
			err = notifier().Show(message)
		}
		if err != nil {
			slog.Debug("a notification was not shown", "error", err)
		}
	}
}

// Announcement names the session by its stored title, which is short and redacted.
func (l Launcher) Announcement(ctx context.Context, sessionID, news string) (notify.Message, error) {
	session, err := l.store.Session(ctx, sessionID)
	if err != nil {
		return notify.Message{}, err
	}
	runtime, err := l.registry.Lookup(session.Runtime)
	if err != nil {
		return notify.Message{}, err
	}
	heading := runtime.Describe().Name + " " + news
	return notify.Message{Heading: heading, Detail: session.Title, SessionID: sessionID}, nil
}
