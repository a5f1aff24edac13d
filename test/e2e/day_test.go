package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// The other tests go deep into one command each. This one crosses them all, on one
// home that starts empty.
func TestADemandingUsersDay(t *testing.T) {
	t.Parallel()
	built.Worker(t)
	m := machine.New(t)
	m.StartKeyring(t)
	var spent int64
	run := func(args ...string) any {
		ran := result(t, m, args...)
		require.Equal(t, true, ran["success"], ran)
		spent += int64(ran["tokens_used"].(float64))
		return ran["output"]
	}

	// Codex is installed badly.
	pinned, _ := os.Readlink(filepath.Join(m.Bin, "codex"))
	m.Program(t, "codex", "echo 'native binary not installed' >&2; exit 126")
	require.Regexp(t, "(?s)native binary not installed.*Fix: .*npm install -g @openai/codex", m.Try(t, "doctor", "codex").Stdout)
	m.Program(t, "codex", `exec `+pinned+` "$@"`)
	m.Run(t, "doctor", "codex")

	// Three agents work at once.
	var working sync.WaitGroup
	for _, agent := range []string{"claude", "codex", "opencode"} {
		working.Go(func() {
			assert.Contains(t, m.Try(t, "run", agent, "[[escalate touch "+agent+"]]", "--trust", "--on-permission", "allow", "-o", "ndjson").Stdout, "permission_request")
			assert.FileExists(t, filepath.Join(m.Dir, agent))
		})
	}
	working.Wait()
	for _, tokens := range tokensBy(t, m, "runtime") {
		spent += tokens
	}

	// An earlier session is found, and Codex takes it over.
	truth := corpus.New(m.Home)
	for truth.Hits["数据库"] == 0 {
		require.NoError(t, truth.Fill(truth.Bytes+1e6))
	}
	found := hits(t, m, "数据")
	require.Len(t, found, truth.Hits["数据库"])
	require.Len(t, hits(t, m, `"touch opencode"`, "--role", "tool", "--runtime", "opencode"), 1)
	require.Equal(t, "taken over", run("codex", "--from", found[0]["sessionId"].(string), "--cwd", m.Dir, "[[say taken over]]"))

	// A service becomes an agent, with a transform on its answers.
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"response": "quiet"}`) }))
	defer service.Close()
	m.Files(t, map[string]string{
		"project/loud.js":      `const run = ({ output }) => ({ output: output.toUpperCase() })`,
		"project/service.yaml": "runtime_id: http\noutput_transform: loud\nruntime_config:\n  url: " + service.URL + "\n  request_template: {q: '{{ prompt_xml }}'}\n  response_extractor: {output: $.response}",
	})
	m.Run(t, "transforms", "add", "loud", "loud.js")
	m.Run(t, "agents", "add", "service", "service.yaml")
	require.Equal(t, "QUIET", run("service", "Speak up"))

	// Claude Code calls an API with a key that it never sees.
	stable := m.StartStable()
	defer stable.Close()
	require.Zero(t, m.Pipe(t, machine.StableKey, "keys", "set", "YARD").Status)
	m.Run(t, "apis", "add", "stable", stable.Document, "--base-url", stable.URL, "--auth", strings.Replace(machine.StableAuth, machine.StableKeyName, "YARD", 1))
	run("claude", "[[tool mcp__paddock__horses_list {}]]", "--api", "stable")
	require.Contains(t, m.LastRequest(t), "Bucephalus")
	require.NotContains(t, m.LastRequest(t), machine.StableKey)

	// The bill has everything, once.
	for _, tokens := range truth.Tokens {
		spent += tokens
	}
	require.Equal(t, spent, tokensOf(machine.Decode[object](t, m.Run(t, "usage", "--json"))["total"]))
}
