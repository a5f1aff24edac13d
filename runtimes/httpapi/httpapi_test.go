package httpapi_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	. "github.com/paddock-app/paddock/runtimes/httpapi"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/openapi"
)

const waiting = `{"agent": "helper", "input": "wait"}`

func TestPaddockImportsItsOwnDocument(t *testing.T) {
	s := serve(t, Options{})
	document, err := openapi.Parse(s.do("GET /openapi.json", "").Body)
	require.NoError(t, err)
	selection, err := document.Select(openapi.Config{BaseURL: s.URL + document.Servers[0], Auth: &openapi.Auth{Type: "bearer", Env: "TOKEN"}}, s.Client())
	require.NoError(t, err)
	require.Empty(t, selection.Skipped)
	t.Setenv("TOKEN", "token")
	catalog, err := tools.New(tools.Options{}, selection.Tools...)
	require.NoError(t, err)
	calls := map[string][2]string{
		"describeApi": {``, `"openapi":"3.1.0"`}, "listTools": {``, `"name":"whoami"`}, "callTool": {`{"name": "whoami", "body": {}}`, `"result":"user "`},
		"runTurn":   {`{"agent": "helper", "input": [{"type": "text", "text": "whoami"}]}`, `completed`},
		"cancelRun": {`{"runId": "a"}`, "no such run"}, "sendInput": {`{"runId": "a", "input": "b"}`, "no such run"},
		"answerPermission": {`{"runId": "a", "id": "b", "optionId": "allow_once"}`, "without remote approvals"},
	}
	require.Len(t, selection.Tools, len(calls))
	for _, tool := range selection.Tools {
		require.Contains(t, catalog.Call(t.Context(), "", tool.Name, []byte(calls[tool.Name][0])).String(), calls[tool.Name][1])
		for _, authorization := range []string{"", "Bearer ", "Bearer toke", "Basic token"} {
			s.expect(401, "unauthorized", s.do(tool.Method+" "+tool.Path, "{}", "Authorization", authorization))
		}
	}
}

func TestGuards(t *testing.T) {
	s := serve(t, Options{Hosts: []string{"paddock.example"}, Origins: []string{"http://page.example"}, MaxBody: 100})
	s.expect(403, "Host", s.do("GET /tools", "", "Host", "other.example"))
	s.expect(403, "Host", s.do("GET /tools", "", "Host", "localhost.other.example"))
	s.expect(200, "whoami", s.do("GET /tools", "", "Host", "Paddock.example:8080"))
	for _, origin := range []string{"http://other.example", "null", "http://127.0.0.1:1"} {
		s.expect(403, "Origin", s.do("GET /tools", "", "Origin", origin))
	}
	s.expect(200, "whoami", s.do("GET /tools", "", "Origin", s.URL))
	preflight := s.do("OPTIONS /agent/turn", "", "Origin", "http://page.example", "Authorization", "")
	require.Equal(t, []any{204, "http://page.example"}, []any{preflight.StatusCode, preflight.Header.Get("Access-Control-Allow-Origin")})

	s.expect(413, "limit of 100 bytes", s.do("POST /tools/whoami", strings.Repeat(" ", 101)))
	s.expect(404, "not_found", s.do("GET /history", ""))
	s.expect(405, "takes POST", s.do("GET /agent/turn", ""))
	s.expect(400, "invalid_arguments", s.do("POST /tools/whoami", "{"))
	s.expect(404, "no such agent", s.do("POST /agent/turn", `{"agent": "bash", "input": "true"}`))
	for body, message := range map[string]string{
		`{"agent": "helper", "input": "a", "permissionMode": "bypass"}`: "permissionMode", `{"agent": "helper", "input": " "}`: "empty", `[`: "expected an object",
		`{"agent": "helper", "input": [{"type": "file"}]}`: "input must be", `{"agent": "helper", "input": [{"type": "image", "data": ""}]}`: "does not take images",
	} {
		s.expect(400, message, s.do("POST /agent/turn", body))
	}

	s = serve(t, Options{RequestsPerMinute: 1})
	s.expect(401, "token", s.do("GET /tools", "", "Authorization", ""))
	s.expect(200, "whoami", s.do("GET /tools", ""))
	s.expect(429, "limit of 1 requests", s.do("GET /tools", ""))
}

func TestUnsafeAgentsAreNotServed(t *testing.T) {
	_, err := New(t.Context(), Options{})
	require.ErrorContains(t, err, "needs either a token")
	for message, served := range map[string]Agent{
		"run commands":      {Runtime: "bash"},
		"mode bypass":       {Runtime: "fake", Options: runtimes.Options{PermissionMode: runtimes.ModeBypass}},
		"mode accept-edits": {Runtime: "fake", Options: runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits}},
		"pre-approved":      {Runtime: "fake", Options: runtimes.Options{AllowedTools: []string{"Bash"}}},
		"extra_args":        {Runtime: "fake", Options: runtimes.Options{Config: runtimes.Config{"extra_args": []string{"--any"}}}},
		"its args":          {Runtime: "fake", Options: runtimes.Options{Config: runtimes.Config{"args": []string{"--acp", "--yolo"}}}},
		"conversations":     {Runtime: "fake", Options: runtimes.Options{NativeID: "mine"}},
	} {
		_, err := New(t.Context(), Options{Token: "token", Registry: newRegistry(t, agent{}), Agents: map[string]Agent{"a": served}})
		require.ErrorContains(t, err, message)
	}
}

func TestUsersHaveTheirOwnToolsAndSessions(t *testing.T) {
	s := serve(t, Options{
		RemoteApprovals: true,
		User: func(r *http.Request) (string, error) {
			if r.Header.Get("User") == "" {
				return "", errors.New("a private reason")
			}
			return r.Header.Get("User"), nil
		},
		AllowTool: func(_ context.Context, user string, tool tools.Tool) bool { return user == "a" || tool.ReadOnly },
	})
	s.expect(401, "signed-in", s.do("GET /tools", ""))
	s.expect(200, "user a", s.do("POST /tools/change", "", "User", "a"))
	s.expect(404, "unknown_tool", s.do("POST /tools/change", "", "User", "b"))
	require.Contains(t, s.turn(`{"agent": "helper", "input": "change"}`, "User", "b").until("tool_finished").Output, "unknown_tool")

	run := s.turn(`{"agent": "helper", "input": "change"}`, "User", "a")
	started, asked := run.until("session_started"), run.until("permission_request")
	id, again := `{"runId": "`+asked.RunID+`"`, `{"sessionId": "`+started.SessionID+`", "input": "whoami"}`
	allow := id + `, "id": "` + asked.ID + `", "optionId": "allow_once"}`
	for route, body := range map[string]string{"cancel": id + "}", "permission": allow, "send": id + `, "input": "a"}`, "turn": again} {
		s.expect(404, "not_found", s.do("POST /agent/"+route, body, "User", "b"))
	}
	s.expect(404, "no such session", s.do("POST /agent/turn", `{"sessionId": "`+started.SessionID[:8]+`", "input": "a"}`, "User", "a"))
	s.expect(409, "busy", s.do("POST /agent/turn", again, "User", "a"))
	s.expect(200, `"ok":true`, s.do("POST /agent/permission", allow, "User", "a"))
	require.Contains(t, run.until("tool_finished").Output, "user a")
	run.until("done")
	s.expect(409, "no longer waiting", s.do("POST /agent/permission", allow, "User", "a"))
	require.Equal(t, started.SessionID+":run2", s.turn(again, "User", "a").until("done").RunID)
}

func TestCallersApproveNothingByDefault(t *testing.T) {
	run := serve(t, Options{}).turn(`{"agent": "helper", "input": "change"}`)
	require.Equal(t, "ask", run.until("session_started").Model)
	run.until("permission_denied")
	require.Contains(t, run.until("tool_finished").Output, "unauthorized")
}

func TestHowARunEnds(t *testing.T) {
	s := serve(t, Options{MaxRuns: 1})
	for route, c := range map[string][2]string{"cancel": {"", "cancelled"}, "send": {`, "input": "more"`, "completed"}} {
		run := s.turn(waiting)
		s.expect(429, "limit of 1 runs", s.do("POST /agent/turn", waiting))
		s.expect(200, `"ok":true`, s.do("POST /agent/"+route, `{"runId": "`+run.until("session_started").RunID+`"`+c[0]+`}`))
		require.Equal(t, c[1], run.until("done").Status)
	}

	s = serve(t, Options{})
	require.NoError(t, s.turn(waiting).Close())
	<-s.stopped // A caller that goes cancels its run.
	run := s.turn(waiting)
	s.handler.Close()
	require.Equal(t, "cancelled", run.until("done").Status)
}

func TestTheOwnersFaultIsLoggedAndNotShown(t *testing.T) {
	var log bytes.Buffer
	dir := t.TempDir()
	handler, err := New(t.Context(), Options{
		Token: "hidden", Registry: newRegistry(t, agent{}), Logger: slog.New(slog.NewTextHandler(&log, nil)),
		Agents: map[string]Agent{"helper": {Runtime: "fake", Options: runtimes.Options{Dir: dir}}},
	})
	require.NoError(t, err)
	require.NoError(t, os.Remove(dir))
	request := httptest.NewRequest(http.MethodPost, "http://localhost/agent/turn", strings.NewReader(`{"agent": "helper", "input": "hidden"}`))
	request.Header.Set("Authorization", "Bearer hidden")
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	require.Equal(t, http.StatusInternalServerError, response.Code)
	require.NotContains(t, response.Body.String(), t.Name())
	require.Regexp(t, "package=httpapi .*"+t.Name(), log.String())
	require.NotContains(t, log.String(), "hidden")
}
