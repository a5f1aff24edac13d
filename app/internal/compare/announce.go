package compare

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-app/paddock/app/internal/instance"
	"github.com/paddock-app/paddock/app/internal/notify"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// unanswered is how long a request waits before the user is taken to be looking elsewhere.
const unanswered = 20 * time.Second

// An announcer shows the notifications of a comparison that has no terminal.
type announcer struct {
	ctx      context.Context
	launcher runs.Launcher
	notifier func() *notify.Notifier
	waiting  sync.WaitGroup
	// endedByStop is set if the entry that ended last was stopped.
	endedByStop atomic.Bool
}

func newAnnouncer(ctx context.Context, launcher runs.Launcher) *announcer {
	openWindow := func(string, string) {
		if window := instance.Window(); window != "" {
			_ = proc.Launch(window)
		}
	}
	notifier := sync.OnceValue(func() *notify.Notifier { return notify.New(openWindow) })
	return &announcer{ctx: ctx, launcher: launcher, notifier: notifier}
}

func (a *announcer) noteChange(entry Entry) {
	a.endedByStop.Store(entry.Status == runtimes.StatusCancelled)
}

func (a *announcer) watchRequest(entry Entry, watch *runs.Watch, event runtimes.Event) {
	if _, asks := event.Body.(runtimes.PermissionRequest); !asks {
		return
	}
	a.waiting.Go(func() {
		pending, cancel := watch.WhilePending(a.ctx, event)
		defer cancel()
		if !wait.Sleep(pending, unanswered) {
			return
		}
		if message, err := a.launcher.Announcement(a.ctx, entry.SessionID, "waits for an answer"); err == nil {
			a.show(message)
		}
	})
}

// finish says nothing of a comparison that a stop ended: the user did that. Nor does it
// while an entry goes on, on a machine that is out of reach.
func (a *announcer) finish(comparison Comparison, err error) {
	a.waiting.Wait()
	if err != nil || a.endedByStop.Load() || comparison.Status == store.StatusRunning {
		return
	}
	heading := "The comparison has finished"
	if comparison.CheckCommand != "" {
		passed := 0
		for _, entry := range comparison.Entries {
			if entry.Passed() {
				passed++
			}
		}
		heading += fmt.Sprintf(": %d of %d passed", passed, len(comparison.Entries))
	}
	a.show(notify.Message{Heading: heading, Detail: subjectOf(comparison.Prompt)})
}

func (a *announcer) show(message notify.Message) {
	if err := a.notifier().Show(message); err != nil {
		slog.Debug("a notification was not shown", "error", err)
	}
}
