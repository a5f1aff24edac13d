package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// expectFindings checks the doctor's exit status, and "id/reason" for each of its
// warnings and failures.
func expectFindings(t *testing.T, m *machine.Machine, status int, want string, args ...string) {
	t.Helper()
	out := m.Try(t, append([]string{"doctor", "--json"}, args...)...)
	var reasons []string
	for _, report := range machine.Decode[[]struct {
		ID     string
		Checks []struct{ Status, Reason, Fix string }
	}](t, out.Stdout) {
		for _, check := range report.Checks {
			if check.Status == "fail" || check.Status == "warn" {
				require.NotEmpty(t, check.Fix)
				reasons = append(reasons, report.ID+"/"+check.Reason)
			}
		}
	}
	require.Equal(t, want, strings.Join(reasons, " "), out.Stdout)
	require.Equal(t, status, out.Status, want)
}

func TestDoctorOnAHealthyMachine(t *testing.T) {
	m := machine.New(t) // Not in parallel: four CLIs start at once.
	m.StartKeyring(t)
	expectFindings(t, m, 0, "copilot/not-on-path qwen/not-on-path kilo/not-on-path kimi/not-on-path pi/not-on-path aider/not-on-path acp/not-on-path")
	require.Regexp(t, `Version +\d+\.\d+\.\d+`, m.Run(t, "-d", "claude-code"))
	require.Empty(t, m.Model.Requests())

	m.Files(t, map[string]string{"project/own.yaml": "name: own\nruntime_id: claude\nruntime_config: {binary_path: /nowhere}\n"})
	m.Run(t, "agents", "add", "own", "own.yaml")
	expectFindings(t, m, 1, "claude/override-invalid", "own")
}

func TestDoctorSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{
		".claude/.credentials.json":    `{"claudeAiOauth":{"accessToken":"fake","refreshToken":"fake","expiresAt":9999999999999,"scopes":["user:inference"],"subscriptionType":"max"}}`,
		".claude/projects/p/old.jsonl": "{}", ".codex/config.toml": "model = [",
	})
	require.NoError(t, os.Chtimes(filepath.Join(m.Home, ".claude/projects/p/old.jsonl"), time.Time{}, time.Now().AddDate(0, 0, -25)))
	expectFindings(t, m, 0, "claude/auth-conflict claude/history-expiring", "claude")
	require.Contains(t, m.Try(t, "doctor", "codex", "--json").Stdout, "model-probe-failed")

	m.Env = slices.DeleteFunc(m.Env, func(entry string) bool { return strings.Contains(entry, "_API_KEY=") })
	m.Files(t, map[string]string{".claude/settings.json": `{"cleanupPeriodDays": 3650}`, ".codex/config.toml": m.CodexConfig()})
	require.Contains(t, m.Run(t, "doctor", "claude"), "Billed to your subscription")
	require.NoError(t, os.Remove(filepath.Join(m.Home, ".claude/.credentials.json")))
	expectFindings(t, m, 1, "claude/auth-missing codex/auth-missing", "claude", "codex")

	m.Program(t, "claude", "exit 1")
	m.Program(t, "codex", "exit 126")
	expectFindings(t, m, 1, "claude/version-probe-failed codex/shim-broken", "claude", "codex")

	m.Files(t, map[string]string{"damaged/paddock.db": "this is not a database, whatever its name says"})
	m.Env = append(m.Env, "PADDOCK_HOME="+filepath.Join(m.Home, "damaged"), "PATH="+m.Dir, "CODEX_BIN=/nowhere")
	expectFindings(t, m, 1, "claude/not-on-path codex/override-invalid paddock/store-unusable paddock/keyring-missing paddock/git-missing paddock/not-on-path", "claude", "codex", "paddock")
}

func TestAnOlderInstallFirstOnPathIsPointedOutAndCanBePinned(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	old := m.Program(t, "../home/old/claude", `case $1 in --version) echo 2.0.1;; *) echo too old >&2; exit 1;; esac`)
	m.Env = append(m.Env, "PATH="+filepath.Dir(old)+":"+m.Bin+":/usr/bin:/bin")
	expectFindings(t, m, 0, "claude/multiple-installs", "claude")
	require.Equal(t, "newest\n", m.Run(t, "run", "claude", "[[say newest]]"))
	require.Equal(t, object{"path": old, "version": "2.0.1", "manager": "unknown", "selected": false, "problem": ""}, list(t, m, "inspect", "claude", "installs")[0])

	m.Run(t, "config", "set", "claude.binary_path", old)
	expectFindings(t, m, 1, "claude/outdated claude/model-probe-failed", "claude")
	require.Contains(t, m.Try(t, "run", "claude", "hello").Stderr, "too old")
}

func TestADeepCheckCatchesARejectedKey(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	require.Contains(t, m.Run(t, "doctor", "claude", "--deep"), "A real turn was answered.")
	require.Empty(t, list(t, m, "history", "list"))

	rejecting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer rejecting.Close()
	m.Env = append(m.Env, "ANTHROPIC_BASE_URL="+rejecting.URL)
	expectFindings(t, m, 1, "claude/auth-rejected", "claude", "--deep")
	expectFindings(t, m, 1, "claude/auth-rejected", "claude")
}

func TestAReportIsReusedUntilSomethingChanges(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	checkedAt := func(args ...string) any {
		return list(t, m, append([]string{"doctor", "codex"}, args...)...)[0]["checkedAt"]
	}
	last := checkedAt()
	require.Equal(t, last, checkedAt())
	for _, change := range []func() []string{
		func() []string { return []string{"--fresh"} },
		func() []string {
			m.Files(t, map[string]string{".codex/config.toml": m.CodexConfig() + "\n"})
			return nil
		},
		func() []string { m.Env = append(m.Env, "SCRIPTED_API_KEY=another"); return nil },
	} {
		now := checkedAt(change()...)
		require.NotEqual(t, last, now)
		last = now
	}
}

func TestUpdateHintsNeverBlockAndAskDaily(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	var asked atomic.Int32
	answer := make(chan struct{})
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		<-answer
		_, _ = fmt.Fprint(w, `{"name":"@openai/codex","dist-tags":{"latest":"9.0.0"},"versions":{"9.0.0":{"name":"@openai/codex","version":"9.0.0"}}}`)
	}))
	defer registry.Close()
	node, _ := os.Readlink(filepath.Join(m.Bin, "node"))
	require.NoError(t, os.Symlink(filepath.Join(filepath.Dir(node), "npm"), filepath.Join(m.Bin, "npm")))
	m.Files(t, map[string]string{".npmrc": "registry=" + registry.URL})
	m.Run(t, "doctor", "codex")

	noPrices := httptest.NewServer(http.NotFoundHandler())
	defer noPrices.Close()
	m.Env = append(m.Env, "PADDOCK_OFFLINE=", "npm_config_offline=false", "PADDOCK_PRICES_URL="+noPrices.URL)
	require.NotContains(t, m.Run(t, "doctor", "codex"), "9.0.0")
	close(answer)
	eventually(t, "the hint", func() bool {
		return strings.Contains(m.Run(t, "doctor", "codex"), "npm install -g @openai/codex@latest")
	})
	require.EqualValues(t, 1, asked.Load())
}
