package opencode

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const (
	loopback   = "127.0.0.1"
	serverUser = "opencode"
	// patience bounds a wait for an answer that opencode has at hand.
	patience = 30 * time.Second
)

// A server is the HTTP API of one run's opencode. Without a password, any local
// program could run commands through it.
type server struct {
	turn           *runtimes.Turn
	port, password string
	client         http.Client
}

func newServer(ctx context.Context, turn *runtimes.Turn) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return nil, fmt.Errorf("find a free port for opencode: %w", err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	direct := &http.Transport{DisableKeepAlives: true, DisableCompression: true, ResponseHeaderTimeout: patience}
	return &server{turn, port, rand.Text(), http.Client{Transport: direct}}, listener.Close()
}

func (s *server) open(ctx context.Context, method, path, body string) (io.ReadCloser, error) {
	address := "http://" + net.JoinHostPort(loopback, s.port) + path + "?directory=" + url.QueryEscape(s.turn.Dir)
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewBufferString(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(serverUser, s.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("opencode answered %s with %s", path, response.Status)
	}
	return response.Body, nil
}

func (s *server) call(ctx context.Context, method, path, body string, result any) error {
	response, err := s.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	doc, err := io.ReadAll(response)
	_ = response.Close()
	agentcli.Decode(doc, result)
	return err
}

type event struct {
	Type       string
	Properties struct {
		ID, SessionID, Permission string
		Patterns                  []string
		Metadata                  json.RawMessage
		Tool                      struct{ CallID string }
		Status                    struct {
			Type, Message string
			Next          int64
		}
	}
}

// watch follows opencode's events for as long as the turn lasts.
func (s *server) watch(turnCtx context.Context, session acpclient.Session) (func(error) error, error) {
	began := time.Now()
	ctx, stop := context.WithCancel(turnCtx)
	events, err := s.open(ctx, http.MethodGet, "/event", "")
	if err != nil {
		stop()
		return nil, &runtimes.Error{Code: runtimes.CodeProcessError, Message: "opencode's events can't be read: " + err.Error(), Fix: agent.Install}
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		for line, err := range lines.All(events, lines.Limit) {
			if err != nil && ctx.Err() != nil {
				return
			}
			switch e := agentcli.As[event](bytes.TrimPrefix(line, []byte("data:"))); {
			case e.Type == "permission.asked" && e.Properties.SessionID != session.ID:
				watching.Go(func() { s.answerSubagent(ctx, session, e) })
			case e.Type == "session.status" && e.Properties.Status.Type == "retry":
				s.turn.Emit(runtimes.Notice{Code: runtimes.NoticeRetrying, Message: "opencode is retrying: " + e.Properties.Status.Message})
				if e.Properties.SessionID == session.ID {
					session.Retry(time.UnixMilli(e.Properties.Status.Next))
				}
			}
		}
	})
	return func(failure error) error {
		stop()
		watching.Wait()
		_ = events.Close()
		return s.account(turnCtx, session.ID, began, failure)
	}, nil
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
	}
	reply := `{"reply":"reject"}`
	if session.Permit(ctx, call) {
		reply = `{"reply":"once"}`
	}
	// This fails only for a request that is gone, as its siblings are after a denial.
	_ = s.call(ctx, http.MethodPost, "/permission/"+url.PathEscape(asked.ID)+"/reply", reply, new(bool))
}
