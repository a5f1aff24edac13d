package desktop

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// news is what a user who is looking elsewhere would want to hear of a session.
type news struct{ sessionID, what string }

// A cancelled run is no news: the user did it.
var endings = map[runtimes.Status]string{
	runtimes.StatusCompleted: "has finished", runtimes.StatusFailed: "has failed", runtimes.StatusTimeout: "ran out of time",
}

// A watcher follows the chats' updates, and logs how runs end.
type watcher struct{ waiting map[string]bool }

func (w *watcher) sift(updates []runs.Update) (found []news) {
	for _, update := range updates {
		what := ""
		if update.State != nil {
			what = w.inState(update.SessionID, update.State.Pending)
		} else if update.Event != nil {
			what = inEvent(*update.Event)
		}
		if what != "" {
			found = append(found, news{update.SessionID, what})
		}
	}
	return found
}

// inState goes by what is pending, since a request may be settled without the user.
func (w *watcher) inState(sessionID string, pending []runtimes.PermissionRequest) string {
	switch {
	case len(pending) == 0:
		delete(w.waiting, sessionID)
		return ""
	case w.waiting[sessionID]:
		return ""
	case w.waiting == nil:
		w.waiting = map[string]bool{}
	}
	if w.waiting[sessionID] = true; len(pending[0].Questions) > 0 {
		return "has a question"
	}
	return "needs permission"
}

func inEvent(event runtimes.Event) string {
	switch body := event.Body.(type) {
	case runtimes.Failure:
		slog.Warn("a run failed", "run", event.RunID, "code", body.Error.Code, "error", body.Error.Message)
	case runtimes.Done:
		slog.Info("a run ended", "run", event.RunID, "status", body.Status)
		return endings[body.Status]
	}
	return ""
}

// describe names the session by its stored title, which is short and redacted.
func (n news) describe(ctx context.Context, services *service.Services) (heading, detail string, err error) {
	t, err := services.History.Show(ctx, n.sessionID, store.Page{Limit: 1})
	if err != nil {
		return "", "", err
	}
	return services.Catalog.Describe(ctx, saved.Definition{RuntimeID: t.Runtime}).Name + " " + n.what, t.Title, nil
}

// sessionOnScreen reads the route that the frontend remembers.
func sessionOnScreen(ctx context.Context, services *service.Services) string {
	var route struct{ Screen, SessionID string }
	kept, _ := services.Memory.Recall(ctx, memoryPrefix+"route")
	if json.Unmarshal(kept[""], &route) != nil || route.Screen != "chat" {
		return ""
	}
	return route.SessionID
}
