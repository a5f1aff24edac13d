package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// withStable saves the stable's horses as an API, and the scripted model as the agent "groom".
func withStable(t *testing.T) (*machine.Machine, *machine.Stable) {
	t.Parallel()
	m := machine.Bare(t)
	stable := m.StartStable()
	t.Cleanup(stable.Close)
	out := m.Try(t, "apis", "add", "Stable", stable.Document, "--base-url", stable.URL, "--auth", machine.StableAuth, "--tag", "horses")
	require.Regexp(t, "(?s)^0 .*still need a --header NAME=value: X-Yard.*Tools: 4, of which 3 can change data.*STABLE_ACCESS", fmt.Sprint(out.Status, " ", out.Stderr))
	m.Run(t, "agents", "add", "groom", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"`+m.Model.URL+`/v1"}`)
	return m, stable
}

func toolNames(t *testing.T, m *machine.Machine, args ...string) (names []string) {
	for _, tool := range list(t, m, append([]string{"tools", "list"}, args...)...) {
		names = append(names, tool["name"].(string))
	}
	return names
}

func TestAnAPIIsSavedCalledEditedAndRemoved(t *testing.T) {
	m, stable := withStable(t)
	require.ElementsMatch(t, []string{"horses_list", "addHorse", "replaceHorse", "delete_horses_name"}, toolNames(t, m, "stable"))
	require.Len(t, toolNames(t, m, stable.Document), 8)
	require.Contains(t, m.Run(t, "tools", "list", "stable", "--format", "anthropic"), `"input_schema"`)

	out := m.Pipe(t, "\ufeff{\"ids\": [1, 2]}\r\n", "tools", "call", "stable", "horses_list", "-").Stdout
	require.Contains(t, out, "9007199254740993")
	require.NotContains(t, out, machine.StableKey)
	m.Run(t, "tools", "call", "stable", "delete_horses_name", `{"name":"../admin"}`)
	require.Equal(t, []string{"GET /horses?ids=1,2", "DELETE /horses/..%2Fadmin"}, stable.Requests())

	m.Run(t, "apis", "edit", "stable", "--deny", "DELETE *", "--rename", "GET /horses=herd", "--header", "X-Yard=north")
	require.ElementsMatch(t, []string{"herd", "addHorse", "replaceHorse"}, toolNames(t, m, "stable"))
	require.ElementsMatch(t, []string{"api_search", "api_read", "api_write"}, toolNames(t, m, "stable", "--compact"))
	require.Equal(t, object{"X-Yard": "north"}, machine.Decode[object](t, m.Run(t, "apis", "show", "stable", "--json"))["headers"])

	for want, args := range map[string][]string{
		"2 .*unknown_tool":                  {"tools", "call", "stable", "delete_horses_name", `{"name":"a"}`},
		"2 .*invalid_arguments":             {"tools", "call", "stable", "herd", `{"ids":"all"}`},
		"1 .*unauthorized":                  {"tools", "call", "stable", "herd", "--auth", ""},
		"2 .*already":                       {"apis", "add", "STABLE", stable.Document},
		"2 .*none of the 8 operations":      {"apis", "edit", "stable", "--allow", "nothing"},
		"2 .*secret":                        {"apis", "edit", "stable", "--header", "Authorization=Bearer sk-ant-api03-0123456789abcdefghijklmnop"},
		`2 .*unknown API "stabel".*"Stable`: {"run", "groom", "Hi", "--api", "stabel"},
	} {
		out := m.Try(t, args...)
		require.Regexp(t, "(?s)^"+want, fmt.Sprint(out.Status, " ", out.Stdout, out.Stderr))
	}
	require.Len(t, stable.Requests(), 2)
	require.Len(t, toolNames(t, m, "stable"), 3)

	m.Run(t, "apis", "rm", "stable")
	require.Empty(t, list(t, m, "apis", "list"))
}

func TestASavedAPIOutlivesItsDocument(t *testing.T) {
	m, stable := withStable(t)
	document, _ := os.ReadFile(stable.Document)
	m.Files(t, map[string]string{"project/my apis/é.yaml": "\ufeff" + strings.ReplaceAll(string(document), "\n", "\r\n")})
	m.Run(t, "apis", "add", "copy", "my apis/é.yaml", "--tag", "horses")
	require.NoError(t, os.RemoveAll(m.Dir+"/my apis"))
	require.Equal(t, toolNames(t, m, "stable"), toolNames(t, m, "copy"))
	require.Contains(t, m.Try(t, "run", "groom", "Hi", "--api", "stable", "--api", "copy").Stderr, "Stable and copy both have a tool")
}

func TestATransformTrimsAResponse(t *testing.T) {
	m, _ := withStable(t)
	built.Worker(t)
	m.Files(t, map[string]string{"project/trim.js": `const run = (state, config) => ({ [config.tool]: state.horses, key: btoa(state.key) })`})
	m.Run(t, "apis", "edit", "stable", "--transform", "trim.js")
	response := machine.Decode[object](t, m.Run(t, "tools", "call", "stable", "horses_list"))
	require.Equal(t, object{"horses_list": []any{"Bucephalus"}, "key": "W3JlZGFjdGVkXQ=="}, response["result"]) // "[redacted]"
}

func TestARunAsksBeforeAnAPIChangesData(t *testing.T) {
	m, stable := withStable(t)
	const remove = `[[tool delete_horses_name {"name":"Ed"}]]`
	m.Run(t, "run", "groom", "--api", "stable", "[[tool horses_list {}]]")
	require.Contains(t, m.LastRequest(t), "Bucephalus")
	require.NotContains(t, m.LastRequest(t), machine.StableKey)
	m.Run(t, "agents", "edit", "groom", "--api", "stable")
	m.Run(t, "run", "groom", remove)
	require.Equal(t, []string{"GET /horses"}, stable.Requests())
	m.Run(t, "run", "groom", "--on-permission", "allow", remove)
	require.Equal(t, []string{"GET /horses", "DELETE /horses/Ed"}, stable.Requests())

	m.Run(t, "apis", "edit", "stable", "--auth", `{"type":"bearer","env":"ABSENT"}`)
	out := m.Try(t, "run", "groom", "Hi")
	require.Regexp(t, "(?s)^2 .*paddock keys set ABSENT", fmt.Sprint(out.Status, " ", out.Stderr))
}

func TestAnMCPClientCallsASavedAPI(t *testing.T) {
	m, stable := withStable(t)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: m.Command(machine.Paddock, "mcp", "--api", "stable")}, nil)
	require.NoError(t, err)
	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, listed.Tools, 4)
	called, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "horses_list"})
	require.NoError(t, err)
	require.Contains(t, called.Content[0].(*mcp.TextContent).Text, "Bucephalus")
	require.Equal(t, []string{"GET /horses"}, stable.Requests())
	require.NoError(t, session.Close())
}

func TestTheHistoryIsServedBesideAnAPI(t *testing.T) {
	m, _ := withStable(t)
	withPast(t, m)
	for _, flag := range []string{"--compact=false", "--compact"} {
		m.Run(t, "apis", "edit", "stable", flag)
		c := connectToHistory(t, m, "--api", "stable")
		listed, err := c.ListTools(t.Context(), nil)
		require.NoError(t, err)
		require.Len(t, listed.Tools, map[string]int{"--compact=false": 7, "--compact": 6}[flag])
		require.Len(t, c.record("search", object{}).Get("items").Array(), 1)
	}
	m.Run(t, "run", "groom", "--api", "stable", "--history", `[[tool history_search {"query":"quokka"}]]`)
	require.Contains(t, m.LastRequest(t), "seven slots")
}

func TestServeOffersWhatItIsToldToAndNoMore(t *testing.T) {
	m, stable := withStable(t)
	m.Run(t, "agents", "edit", "groom", "--api", "stable")
	m.Run(t, "config", "set", "permission_mode", "accept-edits")
	owners := result(t, m, "groom", "Hello")["session_id"]
	for want, args := range map[string][]string{"nothing to serve": {}, "bash": {"--agent", "bash"}, "unknown API": {"--api", "x"}} {
		out := m.Try(t, append([]string{"serve"}, args...)...)
		require.Regexp(t, "(?s)^2 .*"+want, fmt.Sprint(out.Status, " ", out.Stderr))
	}

	server := m.Command(machine.Paddock, "serve", "--agent", "groom", "--api", "stable")
	said, _ := server.StdoutPipe()
	server.Stderr = server.Stdout
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Process.Kill() })
	lines := bufio.NewScanner(said)
	next := func() string { lines.Scan(); return lines.Text() }
	url, token := next(), strings.TrimPrefix(next(), "Token, shown only now: ")
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/api$`, url)
	post := func(token, route, body string) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url+route, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, " ", string(answer))
	}
	require.Regexp(t, "^401 ", post("wrong", "/tools/horses_list", "{}"))
	require.Regexp(t, "^200 .*Bucephalus", post(token, "/tools/horses_list", "{}"))
	require.Regexp(t, "^404 ", post(token, "/tools/orderFeed", "{}"))
	require.Regexp(t, "^404 ", post(token, "/agent/turn", fmt.Sprintf(`{"agent":"groom","sessionId":%q,"input":"Hi"}`, owners)))
	require.Regexp(t, `(?s)^200 .*"permission_denied".*"done"`, post(token, "/agent/turn", `{"agent":"groom","input":"[[tool delete_horses_name {\"name\":\"Ed\"}]]"}`))
	require.Equal(t, []string{"GET /horses"}, stable.Requests())

	require.NoError(t, server.Process.Signal(os.Interrupt))
	log, _ := io.ReadAll(said)
	require.NotContains(t, string(log), token)
	require.NoError(t, server.Wait())
}
