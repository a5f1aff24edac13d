package e2e

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// planted has no known shape, and is kept under a name that doesn't look secret.
const planted = "planted-7c1e9b0a55d2"

func setKey(t *testing.T, m *machine.Machine, name, value string) {
	require.Equal(t, machine.Output{}, m.Pipe(t, value, "keys", "set", name))
}

func carries(r *http.Request, key string) bool {
	return r.Header.Get("X-Api-Key") == key || r.Header.Get("Authorization") == "Bearer "+key
}

func unsetEnv(m *machine.Machine, name string) {
	m.Env = slices.DeleteFunc(m.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// ownFiles returns all that Paddock has written, but for snapshots' copies of the user's files.
func ownFiles(t *testing.T, m *machine.Machine) (content string) {
	for _, dir := range []string{".local/share/paddock", ".cache/paddock"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(m.Home, dir), func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, "/snapshots/stores") {
				return fs.SkipDir
			}
			data, _ := os.ReadFile(path)
			content += string(data)
			return nil
		}))
	}
	return content
}

func TestAKeyReachesAChildOnlyWhereItIsNamed(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	keyring := m.StartKeyring(t)
	length := func(args ...string) string {
		return m.Run(t, append(append([]string{"run"}, args...), "printf ${#PHRASE}")...)
	}

	setKey(t, m, "PHRASE", strings.Repeat("ż", 3000))
	require.Equal(t, "3000", length("bash", "--key", "PHRASE"))
	setKey(t, m, "PHRASE", "\ufeff  "+planted+"\r\n")
	require.Equal(t, 1, keyring.Len(), "the parts of the old value must go")
	require.Equal(t, "0", length("bash"))

	m.Files(t, map[string]string{"project/agent.yaml": "runtime_id: bash\nkeys: [PHRASE]"})
	require.Equal(t, "20", length("agent.yaml"))
	m.Run(t, "keys", "link", "PHRASE", "bash")
	require.Equal(t, "20", length("bash"))
	require.Contains(t, m.Run(t, "keys", "list"), "keyring")

	m.Env = append(m.Env, "PHRASE=wins")
	require.Equal(t, "4", length("bash"))
	require.Contains(t, m.Run(t, "keys", "list"), "environment, over the keyring")
	unsetEnv(m, "PHRASE")
	m.Run(t, "keys", "unlink", "PHRASE", "bash")
	require.Equal(t, "0", length("bash"))
	m.Run(t, "keys", "rm", "PHRASE")
	require.Zero(t, keyring.Len())
	require.Contains(t, m.Try(t, "run", "agent.yaml", "true").Stderr, "paddock keys set PHRASE")
}

func TestLinkedKeysArriveInTheFormThatAgentsRead(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.StartKeyring(t)
	unsetEnv(m, "ANTHROPIC_API_KEY")
	unsetEnv(m, "OPENAI_API_KEY")
	m.Files(t, map[string]string{".codex/config.toml": strings.Replace(m.CodexConfig(), `env_key = "SCRIPTED_API_KEY"`, "requires_openai_auth = true", 1)})
	for agent, name := range map[string]string{"claude": "ANTHROPIC_API_KEY", "codex": "OPENAI_API_KEY"} {
		setKey(t, m, name, planted+agent)
		expectFindings(t, m, 1, agent+"/auth-missing", agent)
		m.Run(t, "keys", "link", name, agent)
		expectFindings(t, m, 0, "", agent)
		m.Run(t, "run", agent, "hello")
		header := m.Model.Requests()[len(m.Model.Requests())-1].Header
		require.Contains(t, header.Get("X-Api-Key")+header.Get("Authorization"), planted+agent)
	}
	require.NotContains(t, ownFiles(t, m), planted)
}

func TestAPlantedKeyIsFoundNowhere(t *testing.T) {
	m := machine.New(t)
	m.StartKeyring(t)
	setKey(t, m, "PHRASE", planted)
	echoing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, `{"error":{"message":"bad key `+r.Header.Get("Authorization")+`"}}`, http.StatusBadRequest)
	}))
	defer echoing.Close()
	failing := m.Program(t, "failing", `case $1 in --version) echo 9.0.0; exit;; esac; echo "$PHRASE"; echo "bad key $PHRASE" >&2; exit 1`)
	api := func(address string) string {
		return `{"provider":"openai-compat","model_id":"m","api_key_env":"PHRASE","base_url":"` + address + `/v1"}`
	}
	runs := [][]string{
		{"bash", `echo $PHRASE; echo $PHRASE >&2; exit 1`},
		{"api-call", "--config", api(echoing.URL), "hello"},
		{"api-call", "--config", api(m.Model.URL), "[[say " + planted + "]]"},
		{"acp", "--config", `{"command":"` + failing + `"}`, "hello"},
	}
	for _, agent := range []string{"claude", "codex", "gemini", "opencode", "aider"} {
		runs = append(runs, []string{agent, "--permission-mode", "plan", "--config", `{"binary_path":"` + failing + `"}`, "hello"})
	}
	for _, agent := range []string{"claude", "codex"} {
		runs = append(runs, []string{agent, "--on-permission", "allow", `[[escalate echo $PHRASE; sleep 0.3; cat /proc/$PPID/cmdline >> argv]]`})
	}
	for _, run := range runs {
		out := m.Pipe(t, run[len(run)-1], append([]string{"run", "--key", "PHRASE", "--output", "ndjson"}, run[:len(run)-1]...)...)
		require.Contains(t, out.Stdout, "[redacted]", run)
		require.NotContains(t, out.Stdout+out.Stderr, planted[:10], run)
	}
	argv, err := os.ReadFile(filepath.Join(m.Dir, "argv"))
	require.NoError(t, err)
	require.False(t, strings.Contains(ownFiles(t, m)+string(argv), planted))
}

func TestAnAbsentOrLockedKeyringStopsOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	out := m.Pipe(t, planted, "keys", "set", "PHRASE")
	require.Equal(t, 1, out.Status)
	require.Contains(t, out.Stderr, "no keyring is running: install")
	expectFindings(t, m, 0, "paddock/keyring-missing", "paddock")

	keyring := m.StartKeyring(t)
	setKey(t, m, "PHRASE", planted)
	keyring.Lock()
	require.Contains(t, m.Try(t, "run", "bash", "--key", "PHRASE", "true").Stderr, "the keyring is locked: unlock it")
	expectFindings(t, m, 0, "paddock/keyring-locked", "paddock")
	require.Equal(t, "fine\n", m.Run(t, "run", "bash", "echo fine"))
	require.Contains(t, m.Run(t, "keys", "list"), "PHRASE")
	require.NotContains(t, ownFiles(t, m), planted)
}

func TestKeysAreImportedAndReportedByPlace(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	m.Files(t, map[string]string{
		"project/.env":          "\ufeff# keys\r\nexport ONE_API_KEY=\"" + planted + "\" # note\r\n\r\nPORT=8080\r\nTWO_TOKEN = '" + planted + "'\r\n",
		"project/bad.env":       "A_KEY=\"" + planted,
		".bashrc":               "export A_TOKEN=$(pass show a)\nexport B_API_KEY=" + planted,
		".claude/settings.json": "{\"env\": {\n\n\"ANTHROPIC_API_KEY\": \"" + planted + "\"}}",
	})
	require.Equal(t, "ONE_API_KEY\nTWO_TOKEN\n", m.Run(t, "keys", "import", ".env"))
	require.NotContains(t, m.Run(t, "keys", "list"), "ONE_API_KEY")
	m.Run(t, "keys", "import", ".env", "--yes")
	require.Equal(t, "20 20", m.Run(t, "run", "bash", "--key", "ONE_API_KEY", "--key", "TWO_TOKEN", `printf "${#ONE_API_KEY} ${#TWO_TOKEN}"`))

	report := m.Run(t, "doctor", "paddock")
	require.Equal(t, []string{".bashrc:2", ".claude/settings.json:3"}, regexp.MustCompile(`\.[\w./]+:\d+`).FindAllString(report, -1))
	require.NotContains(t, report+m.Try(t, "keys", "import", "bad.env").Stderr+m.Try(t, "keys", "set", planted).Stderr, planted)
}

func TestAKeysTestTellsABadKeyFromNoNetwork(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if !carries(r, machine.Key) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write([]byte(`{"data":[{"id":"m"}]}`))
	}))
	test := func(args ...string) object {
		return machine.Decode[object](t, m.Try(t, append([]string{"keys", "test", "ANTHROPIC_API_KEY", "--json"}, args...)...).Stdout)
	}
	require.Equal(t, "ok", test("--base-url", provider.URL)["status"])
	m.Env = append(m.Env, "ANTHROPIC_API_KEY="+planted)
	require.Equal(t, "auth-rejected", test("--base-url", provider.URL)["reason"])
	careless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data":[]}`))
	}))
	defer careless.Close()
	require.Equal(t, "unknown", test("--base-url", careless.URL, "--provider", "openai-compat")["status"])
	listless := httptest.NewServer(http.NotFoundHandler())
	defer listless.Close()
	for _, id := range []string{"anthropic", "openai", "openai-compat", "gemini"} {
		verdict := test("--base-url", listless.URL, "--provider", id)
		require.Equal(t, []any{"unknown", "auth-unknown"}, []any{verdict["status"], verdict["reason"]}, id)
		require.Contains(t, verdict["detail"], "lists no models", id)
	}
	provider.Close()
	require.Equal(t, "model-probe-failed", test("--base-url", provider.URL)["reason"])
}

func TestATerminalTakesAKeyUnseen(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	term := openTerminal(t, m.Command(machine.Paddock, "keys", "set", "PHRASE"), 80).expect("(hidden): ").unechoed().send(planted + "\n").expect("\n")
	require.NoError(t, term.cmd.Wait())
	require.NotContains(t, term.screen(), planted)
	require.Equal(t, "20", m.Run(t, "run", "bash", "--key", "PHRASE", "printf ${#PHRASE}"))
}
