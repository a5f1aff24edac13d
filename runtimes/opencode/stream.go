package opencode

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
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
		Info                                 struct {
			ID, SessionID, Role string
			Time                struct{ Created int64 }
		}
		Status struct {
			Type, Message string
			Next          int64
		}
	}
}

// watch follows opencode's events for as long as the turn lasts.
func (s *server) watch(turnCtx context.Context, session acpclient.Session) (func(error) error, error) {
	if err := s.gate.attach(session); err != nil {
		return nil, err
	}
	began := time.Now()
	ctx, stop := context.WithCancel(turnCtx)
	events, err := s.open(ctx, http.MethodGet, "/event", "")
	if err != nil {
		stop()
		message := "opencode's events can't be read: " + err.Error()
		return nil, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message, Fix: agent.Install}
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		session.Guard(func() { s.follow(ctx, session, events, began) })
	})
	return func(failure error) error {
		stop()
		watching.Wait()
		_ = events.Close()
		return s.account(turnCtx, session.ID, began, failure)
	}, nil
}

func (s *server) follow(ctx context.Context, session acpclient.Session, events io.Reader, began time.Time) {
	requests := agentcli.Requests{Guard: session.Guard}
	defer requests.Wait()
	prompts := map[string]bool{}
	for line, err := range lines.All(events, lines.Limit) {
		if err != nil && ctx.Err() != nil {
			return
		}
		switch e := agentcli.As[event](bytes.TrimPrefix(line, []byte("data:"))); {
		case e.Type == "permission.asked" && e.Properties.SessionID != session.ID:
			requests.Answer(ctx, e.Properties.ID, func(ctx context.Context) { s.answerSubagent(ctx, session, e) })
		case e.Type == "permission.replied": // A denial settles the session's other requests too.
			requests.Withdraw(e.Properties.RequestID)
		case e.Type == "message.updated" && e.Properties.Info.SessionID == session.ID:
			message := e.Properties.Info
			if message.Role == "user" && message.Time.Created >= began.UnixMilli() && !prompts[message.ID] {
				prompts[message.ID] = true
				session.Stored()
			}
		case e.Type == "session.compacted" && e.Properties.SessionID == session.ID:
			const message = "opencode summarised the conversation to make room."
			s.turn.Emit(runtimes.Notice{Code: runtimes.NoticeCompacted, Message: message})
		case e.Type == "session.status" && e.Properties.Status.Type == "retry":
			s.turn.Emit(agent.Retrying("opencode is retrying: " + e.Properties.Status.Message))
			if e.Properties.SessionID == session.ID {
				session.Retry(time.UnixMilli(e.Properties.Status.Next))
			}
		}
	}
}

// answerSubagent decides a request that opencode never passes on over ACP.
func (s *server) answerSubagent(ctx context.Context, session acpclient.Session, e event) {
	asked := e.Properties
	about := agentcli.As[metadata](asked.Metadata)
	call := acpclient.Call{ID: asked.Tool.CallID, Name: asked.Permission, Input: asked.Metadata}
	if len(asked.Patterns) > 0 {
		call.Summary = asked.Patterns[0]
	}
	switch asked.Permission {
	case "bash":
		call.Kind, call.Command = acpclient.KindShell, about.Command
	case "edit":
		call.Kind, call.Diff = acpclient.KindEdit, about.Diff
		about.addFiles(s.turn.Dir, &call)
	case "read":
		call.Kind = "read"
	case "grep", "glob":
		call.Kind = "search"
	case "webfetch":
		call.Kind = "fetch"
	}
	s.gate.mark(&call)
	reply := `{"reply":"reject"}`
	if session.Permit(ctx, call) {
		reply = `{"reply":"once"}`
	}
	// This fails only for a request that is gone, as its siblings are after a denial.
	_ = s.call(ctx, http.MethodPost, "/permission/"+url.PathEscape(asked.ID)+"/reply", reply, new(bool))
}
