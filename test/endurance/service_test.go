//go:build linux

package endurance

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAServiceThatDripsDropsOrFloodsEndsTheRun(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	// The model's answer is one endless event.
	repeat := func(piece []byte, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for _, err := io.WriteString(w, "data: "); err == nil; _, err = w.Write(piece) {
				w.(http.Flusher).Flush()
				time.Sleep(pause)
			}
		}
	}
	for name, c := range map[string]struct {
		serve         http.HandlerFunc
		timeout, want string
	}{
		"drips":  {repeat([]byte(" "), 10*time.Millisecond), "300ms", "TIMEOUT"},
		"floods": {repeat(make([]byte, 1<<20), 0), "1m", "too long"},
		"drops":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "1m", "closed the connection"},
	} {
		server := httptest.NewServer(c.serve)
		config := `{"provider":"openai-compat","model_id":"m","api_key_env":null,"base_url":"` + server.URL + `"}`
		require.Regexp(t, "(?s)^1 .*"+c.want, ending(m.Try(t, "run", "api-call", "Hi", "-o", "ndjson", "--timeout", c.timeout, "--config", config)), name)
		server.Close()
	}
}

func TestAnAgentThatFloodsOrNeverAnswersEndsTheRun(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	m := machine.Bare(t)
	for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
		for _, script := range []string{"exec sleep 300", "exec yes '{\"type\":'", "exec cat /dev/zero"} {
			m.Program(t, agent, `case "$*" in *--version*|*--help*) echo 999.0.0; exit; esac; `+script)
			require.Regexp(t, `(?s)^1 .*"TIMEOUT"`, ending(m.Try(t, "run", agent, "Hi", "--trust", "-o", "ndjson", "--timeout", "200ms")), "%s: %s", agent, script)
		}
	}
	require.Empty(t, list(t, m, "ps"))
}
