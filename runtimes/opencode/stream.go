package opencode

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

type event struct {
	Type       string
	Properties struct {
		ID, RequestID, SessionID, Permission string
		Patterns                             []string
		Metadata                             json.RawMessage
		Tool                                 struct{ CallID string }
		Info                                 message
		Part                                 livePart
		Status                               struct {
			Type, Message string
			Attempt       int
			Next          int64
		}
	}
}

// A watcher follows opencode's events for one run.
type watcher struct {
	*server
	session acpclient.Session
	began   time.Time

	// seen holds the ids of the run's messages, and of its subagents' finished parts.
	seen       map[string]bool
	modelCalls int
	// parents has the call that started each subagent, by the subagent's session.
	parents map[string]string
}

// watch follows opencode's events for as long as the run lasts.
func (s *server) watch(runCtx context.Context, session acpclient.Session) (func(error) error, error) {
	if err := s.gate.attach(&session); err != nil {
		return nil, err
	}
	w := &watcher{server: s, session: session, began: time.Now(), seen: map[string]bool{}, parents: map[string]string{}}
	// After a cancel, opencode may still save a prompt that was on its way.
	ctx, stop := context.WithCancel(context.WithoutCancel(runCtx))
	events, err := s.open(ctx, http.MethodGet, "/event", nil)
	if err != nil {
		stop()
		message := s.agent.Name + "'s events can't be read: " + err.Error()
		return nil, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message, Fix: s.agent.Install}
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		session.Guard(func() { w.follow(ctx, events) })
	})
	return func(failure error) error {
		stop()
		watching.Wait()
		_ = events.Close()
		s.gate.detach()
		return w.account(runCtx, failure)
	}, nil
}

func (w *watcher) follow(ctx context.Context, events io.Reader) {
	requests := agentcli.Requests{Guard: w.session.Guard}
	defer requests.Wait()
	for line, err := range lines.All(events, lines.Limit) {
		if err != nil && ctx.Err() != nil {
			return
		}
		e := agentcli.As[event](bytes.TrimPrefix(line, []byte("data:")))
		main := e.Properties.SessionID == w.session.ID
		switch {
		case e.Type == "permission.asked" && !main:
			requests.Answer(ctx, e.Properties.ID, func(ctx context.Context) { w.answerSubagent(ctx, e) })
		case e.Type == "permission.replied": // A denial settles the session's other requests too.
			requests.Withdraw(e.Properties.RequestID)
		case e.Type == "message.updated" && e.Properties.Info.SessionID == w.session.ID:
			w.onMessage(e.Properties.Info)
		case e.Type == "message.part.updated":
			w.onPart(e.Properties.Part)
		case e.Type == "session.status" && e.Properties.Status.Type == "retry":
			w.onRetry(e, main)
		}
	}
}

// onMessage takes a message of the main session. That of a model request comes before the request.
func (w *watcher) onMessage(m message) {
	if m.Time.Created < w.began.UnixMilli() || w.seen[m.ID] {
		return
	}
	w.seen[m.ID] = true
	if m.Role == "user" {
		w.session.Stored()
		return
	}
	w.modelCalls++
	if limit := w.session.Turn.MaxTurns; limit > 0 && w.modelCalls > limit {
		w.session.Fail(w.agent.MaxTurns(limit))
	}
}

func (w *watcher) onRetry(e event, main bool) {
	status := e.Properties.Status
	next := time.UnixMilli(status.Next)
	if failure := w.agent.SpentQuotaIn(status.Message, next, time.Now()); failure != nil {
		w.session.Fail(failure)
		return
	}
	w.session.Turn.Emit(w.agent.Retry(agentcli.Retry{
		Status: acpclient.StatusIn(status.Message), Cause: status.Message,
		Attempt: status.Attempt, Wait: time.Until(next),
	}))
	if main {
		w.session.Retry(next)
	}
}
