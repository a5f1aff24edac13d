//go:build linux

package window

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// textOf joins the text in a run's events, which must end well.
func textOf(t *testing.T, events string) (text string) {
	assert.Contains(t, events, `"status":"completed"`)
	assert.Equal(t, strings.Count(events, `"code":"silent"`), strings.Count(events, `"notice"`), events)
	for line := range strings.Lines(events) {
		text += machine.Decode[struct{ Text string }](t, line).Text
	}
	return text
}

// gatedModel saves the agent "model", which answers once the gate is closed.
func (w *window) gatedModel(gate <-chan struct{}) {
	address, _ := url.Parse(w.Model.URL)
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		select {
		case <-gate:
			httputil.NewSingleHostReverseProxy(address).ServeHTTP(response, request)
		case <-w.Context().Done():
		}
	}))
	w.Cleanup(server.Close)
	w.Run(w, "agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"`+server.URL+`/v1"}`)
}

// serves starts "paddock serve", and returns a way to make a turn there.
func (w *window) serves(agent string) (turn func(input string) string) {
	server := w.Background(w, "sh", "-c", `exec "$0" serve --agent `+agent+` 2>&1`, program)
	said := bufio.NewScanner(server.Stdout)
	next := func() string { said.Scan(); return said.Text() }
	address, token := next(), strings.TrimPrefix(next(), "Token, shown only now: ")
	return func(input string) string {
		request, _ := http.NewRequestWithContext(w.Context(), http.MethodPost, address+"/agent/turn", strings.NewReader(fmt.Sprintf(`{"agent":%q,"input":%q}`, agent, input)))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if !assert.NoError(w, err) {
			return ""
		}
		defer response.Body.Close()
		events, _ := io.ReadAll(response.Body)
		return string(events)
	}
}

func TestSixtyFourRunsAtOnceDuringAnImport(t *testing.T) {
	built.ReleaseOnly(t)
	const served, chats, all = 4, 30, 64
	w, gate := newNativeWindow(t, machine.Bare(t)), make(chan struct{})
	w.gatedModel(gate)
	turn := w.serves("model")
	w.open().sees("No chats yet.").script(`window.said = {}; window.ended = [];
		runtime.EventsOn("chats", (updates) => updates.forEach(({ sessionId, event }) => {
			if (event?.type === "text_delta") said[sessionId] = (said[sessionId] ?? "") + event.text;
			if (event?.type === "done") ended.push(event.status);
		}))`)

	var runs sync.WaitGroup
	var wanted, inChats []string
	for n := range all {
		var want strings.Builder
		for i := range 100 {
			fmt.Fprintf(&want, "r%d-%d ", n, i+1)
		}
		wanted = append(wanted, want.String())
		command := fmt.Sprintf(`until [ -e go ]; do sleep 0.5; done; for i in $(seq 100); do printf "r%d-$i "; read -t 0.01 <> <(:); done; true`, n)
		switch {
		case n < served:
			runs.Go(func() { assert.Equal(t, want.String(), textOf(t, turn("[[say "+want.String()+"]]"))) })
		case n < served+chats:
			inChats = append(inChats, want.String())
			w.script(`go.desktop.Window.Call("send", JSON.stringify({ settings: { runtime: "bash", dir: arguments[0] }, text: arguments[1] }))`, w.Dir, command)
		default:
			runs.Go(func() {
				assert.Equal(t, want.String(), textOf(t, w.Try(t, "run", "bash", command, "-o", "ndjson").Stdout))
			})
		}
	}
	count := func(args ...string) int {
		return len(machine.Decode[[]any](t, w.Run(t, append(args, "--json")...)))
	}
	w.until("every run to start", func() bool { return count("ps") == all })

	truth := corpus.New(w.Home)
	require.NoError(t, truth.Fill(20e6))
	runs.Go(func() { assert.Zero(t, w.Try(t, "history", "sync").Status) })
	w.Files(t, map[string]string{"project/go": ""})
	close(gate)
	runs.Wait()

	var said []string
	require.NoError(t, w.holds(fmt.Sprint(`ended.filter((status) => status === "completed").length === `, chats)).page.Script(&said, "return Object.values(said)"))
	require.ElementsMatch(t, inChats, said)
	require.Equal(t, all+truth.Sessions, count("history", "list", "--limit", "0"))
	for _, want := range wanted {
		found := machine.Decode[struct{ Hits []any }](t, w.Run(t, "history", "search", "--json", "--no-sync", "--role", "assistant", `"`+want[:200]+`"`))
		require.Len(t, found.Hits, 1, want)
	}
}
