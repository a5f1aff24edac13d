package opencode

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func TestASubagentsRequestHasAKindAndEndsOnceOpencodeSettlesIt(t *testing.T) {
	fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/event" {
			_, _ = io.WriteString(w, `data: {"type":"permission.asked","properties":{"id":"p","sessionID":"sub","permission":"webfetch"}}`+"\n\n"+
				`data: {"type":"permission.replied","properties":{"requestID":"p","sessionID":"sub","reply":"reject"}}`+"\n\n")
		}
	}))
	defer fake.Close()
	_, port, _ := net.SplitHostPort(fake.Listener.Addr().String())
	side, withdrawn := server{port: port, gate: &gate{action: allow}}, make(chan acpclient.Call)
	guard := func(f func()) { f() }
	finish, err := side.watch(t.Context(), acpclient.Session{ID: "main", Turn: &runtimes.Turn{}, Filled: func(int64) {}, Guard: guard, Permit: func(ctx context.Context, call acpclient.Call) bool {
		<-ctx.Done()
		withdrawn <- call
		return false
	}})
	require.NoError(t, err)
	require.Equal(t, "fetch", (<-withdrawn).Kind)
	require.NoError(t, finish(nil))
}

func TestAnAnswerThatRanOutOfTokensFailsTheRun(t *testing.T) {
	fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/session/main/message" {
			_, _ = io.WriteString(w, `[{"info":{"role":"assistant","finish":"length","time":{"created":9999999999999}}}]`)
		}
	}))
	defer fake.Close()
	_, port, _ := net.SplitHostPort(fake.Listener.Addr().String())
	w := watcher{server: &server{agent: agent, port: port}, session: acpclient.Session{ID: "main", Filled: func(int64) {}}}
	require.EqualError(t, w.account(t.Context(), nil), "opencode stopped at the model's limit of tokens")
}

func TestAnMCPServerThatDidNotStartIsReportedOnce(t *testing.T) {
	fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/mcp" {
			_, _ = io.WriteString(w, `{"shop":{"status":"failed","error":"Connection closed"},"good":{"status":"connected"},`+
				`"off":{"status":"disabled"},"docs":{"status":"needs_auth"}}`)
		}
	}))
	defer fake.Close()
	_, port, _ := net.SplitHostPort(fake.Listener.Addr().String())
	side := server{port: port, mcpServers: map[string]runtimes.MCPServer{"shop": {}}}
	require.Equal(t, []runtimes.Notice{
		{Code: runtimes.NoticeWarning, Message: "The MCP server docs did not start: it needs you to sign in"},
		{Code: runtimes.NoticeWarning, Message: "The MCP server shop did not start: Connection closed"},
	}, side.newFailures(t.Context()))
	require.Empty(t, side.newFailures(t.Context()))
}

func TestAToolOfTheUsersOwnServerHasTheNameThatRulesUse(t *testing.T) {
	inForce := []settings{{MCP: map[string]agentcli.ServerEntry{"shop": {}}}}
	call := acpclient.Call{Name: "shop_order"}
	describe("", serversOf(runtimes.Request{}, inForce), &call)
	require.Equal(t, "mcp__shop__order", call.Name)
}
