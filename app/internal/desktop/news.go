package desktop

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/paddock-app/paddock/app/internal/notify"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// news is what a user who is looking elsewhere would want to hear of a session.
type news struct{ sessionID, what string }

// A watcher follows the chats' updates, and logs how runs end.
type watcher struct {
	// busy has the latest state of each session that is busy.
	busy map[string]runs.State
}

func (w *watcher) newsIn(updates []runs.Update) (found []news) {
	if w.busy == nil {
		w.busy = map[string]runs.State{}
	}
	for _, update := range updates {
		if update.Event != nil {
			logEnding(*update.Event)
		}
		if update.State == nil {
			continue
		}
		id := update.SessionID
		if what := runs.News(w.busy[id], *update.State); what != "" {
			found = append(found, news{sessionID: id, what: what})
		}
		delete(w.busy, id)
		if update.State.Busy() {
			w.busy[id] = *update.State
		}
	}
	return found
}

func (a *API) announcement(ctx context.Context, n news) (notify.Message, error) {
	far, err := a.farFor(ctx, n.sessionID, "")
	if err != nil {
		return notify.Message{}, err
	}
	if far != nil {
		return far.announcement(ctx, n)
	}
	return a.services.Launcher.Announcement(ctx, n.sessionID, n.what)
}

func logEnding(event runtimes.Event) {
	switch body := event.Body.(type) {
	case runtimes.Failure:
		slog.Warn("a run failed", "run", event.RunID, "code", body.Error.Code, "error", body.Error.Message)
	case runtimes.Done:
		slog.Info("a run ended", "run", event.RunID, "status", body.Status)
	}
}

// routeName is the name under which the page remembers its screen.
const routeName = "route"

// shows reports whether a session's chat is on screen.
func (a *API) shows(ctx context.Context, sessionID string) bool {
	last := a.lastSentTo.Load()
	var route struct{ Screen, SessionID string }
	kept, _ := a.services.Memory.Recall(ctx, memoryPrefix+routeName)
	if json.Unmarshal(kept[""], &route) != nil || route.Screen != "chat" {
		return false
	}
	// A quick run may end before the page has gone from the new chat to its session.
	isAboutTo := route.SessionID == "" && last != nil && *last == sessionID
	return isAboutTo || route.SessionID == sessionID
}
