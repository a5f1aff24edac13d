package httpapi_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/bash"
	. "github.com/paddock-app/paddock/runtimes/httpapi"
	"github.com/paddock-app/paddock/runtimes/tools"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// agent calls the tool that its prompt names, or waits for more input.
type agent struct{ stopped chan struct{} }

func (agent) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{ID: "fake", Name: "Fake", ConfigSchema: []byte(`{}`)}
}

func (agent) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{
		Workspace: true, Permissions: true, MidRunInput: true, SessionResume: true, CallsTools: true,
		PermissionModes: []runtimes.PermissionMode{runtimes.ModeAsk, runtimes.ModeAcceptEdits, runtimes.ModeBypass},
	}
}

func (a agent) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	turn.Emit(runtimes.SessionStarted{Model: string(turn.PermissionMode)})
	if turn.Input.Text != "wait" {
		turn.CallTool(ctx, "t1", turn.Input.Text, nil)
		return runtimes.Outcome{}, nil
	}
	more := make(chan struct{})
	turn.AcceptInput(func(runtimes.Input) bool { close(more); return true })
	select {
	case <-more:
	case <-ctx.Done():
		a.stopped <- struct{}{}
	}
	return runtimes.Outcome{}, nil
}

type server struct {
	*testing.T
	*httptest.Server
	agent
	handler *Handler
}

func newRegistry(t *testing.T, a agent) *runtimes.Registry {
	registry, err := runtimes.NewRegistry(runtimes.Host{Environ: func() []string { return []string{"PATH=/usr/bin:/bin"} }}, a, bash.New())
	require.NoError(t, err)
	return registry
}

// serve serves the tools "whoami" and "change", also to the agent "helper".
func serve(t *testing.T, options Options) *server {
	whoami := func(_ context.Context, call *tools.Call) (any, error) { return "user " + call.User, nil }
	catalog, err := tools.New(tools.Options{}, tools.Tool{Name: "whoami", ReadOnly: true, Run: whoami}, tools.Tool{Name: "change", Run: whoami})
	require.NoError(t, err)
	s := &server{T: t, agent: agent{make(chan struct{}, 10)}}
	options.Prefix, options.Tools, options.Registry = "api/", catalog, newRegistry(t, s.agent)
	options.Agents = map[string]Agent{"helper": {Runtime: "fake", Tools: catalog}}
	if options.User == nil {
		options.Token = "token"
	}
	s.handler, err = New(t.Context(), options)
	require.NoError(t, err)
	s.Server = httptest.NewServer(s.handler)
	t.Cleanup(s.Close)
	t.Cleanup(s.handler.Close)
	return s
}

// do takes a route such as "GET /tools", and headers as names and values in turn.
func (s *server) do(route, body string, headers ...string) *http.Response {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.URL+"/api"+path, io.NopCloser(strings.NewReader(body)))
	require.NoError(s, err)
	request.Header.Set("Authorization", "Bearer token")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.Client().Do(request)
	require.NoError(s, err)
	s.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// expect checks a response's status and a part of its body, and an error's shape.
func (s *server) expect(status int, part string, response *http.Response) {
	s.Helper()
	body, err := io.ReadAll(response.Body)
	require.NoError(s, err)
	require.Equal(s, status, response.StatusCode, "%s", body)
	require.Contains(s, string(body), part)
	if status >= http.StatusBadRequest {
		require.Regexp(s, `^\{"ok":false,.*"error":\{"code":"\w+","message":".+"\}\}\n$`, string(body))
	}
}

type event struct{ Type, RunID, SessionID, ID, Model, Output, Status string }

type turn struct {
	*testing.T
	io.Closer
	events *json.Decoder
}

func (s *server) turn(body string, headers ...string) turn {
	response := s.do("POST /agent/turn", body, headers...)
	require.Equal(s, "application/x-ndjson", response.Header.Get("Content-Type"))
	return turn{s.T, response.Body, json.NewDecoder(response.Body)}
}

func (t turn) until(kind string) event {
	for {
		var e event
		require.NoError(t, t.events.Decode(&e), "no %s", kind)
		if e.Type == kind {
			return e
		}
	}
}
