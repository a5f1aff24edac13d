package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestDTakesTheDoctorsFlags(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	for _, args := range [][]string{{"-d", "--json", "bash"}, {"--json", "--fresh", "--doctor", "bash", "--deep"}} {
		require.Equal(t, "bash", machine.Decode[[]object](t, m.Run(t, args...))[0]["id"])
	}
	require.Greater(t, len(list(t, m, "-d")), 5)
	out := m.Try(t, "--json")
	require.Equal(t, 2, out.Status)
	require.Contains(t, out.Stderr, "--json needs a command, or -d")
}

func TestLongNumbersAndLineBreaksSurviveAnExport(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	random := rand.New(rand.NewPCG(1, 5))
	pieces := []string{"\n", "\n", "\r\n", " ", "\t", "a", "ż", ": ", "#", "- ", `"`, "'", "007", `\`, "\u2028"}
	var texts []string
	for range 300 {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	doc, _ := json.Marshal(texts)
	const numbers = "1234567890123456789,-123456789012345678901234567890,0.12345678901234567890123"
	m.Files(t, map[string]string{"project/a.json": `{"runtime_id":"python-func","runtime_config":` +
		`{"callable_path":"a:b","numbers":[` + numbers + `],"texts":` + string(doc) + `}}`})
	m.Run(t, "agents", "add", "a", "a.json")
	m.Files(t, map[string]string{"project/a.yaml": m.Run(t, "agents", "show", "a")})
	m.Run(t, "agents", "add", "a", "a.yaml", "--replace")

	shown := m.Run(t, "agents", "show", "a", "--json")
	require.Contains(t, strings.Join(strings.Fields(shown), ""), numbers)
	var agent struct {
		Config struct{ Texts []string } `json:"runtime_config"`
	}
	require.NoError(t, json.Unmarshal([]byte(shown), &agent))
	require.Equal(t, texts, agent.Config.Texts)
}

func TestAProjectInsideAnotherGetsItsVariablesAndKeys(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	m.Files(t, map[string]string{"project/web/file": ""})
	for _, name := range []string{"K1", "K2", "K3"} {
		setKey(t, m, name, planted)
	}
	m.Run(t, "projects", "add", "outer", "--env", "A=outer", "--env", "B=outer", "--env", "C=outer", "--env", "K3=outer",
		"--key", "K1", "--key", "K2")
	m.Files(t, map[string]string{
		"project/inner.yaml": "folder: web\nenv_vars: {B: inner, C: null, K2: x}\nkeys: [K3]",
	})
	m.Run(t, "projects", "add", "inner", "inner.yaml")
	const show = `echo $A $B ${C-unset} ${#K1} ${#K2} ${#K3}`
	require.Equal(t, "outer inner unset 20 1 20\n", m.Run(t, "run", "bash", "--project", "inner", show))
	require.Equal(t, "outer outer outer 20 20 5\n", m.Run(t, "run", "bash", show))

	m.Run(t, "projects", "edit", "outer", "--env", "SORT_KEY=created_at")
	require.Contains(t, m.Try(t, "projects", "edit", "outer", "--env", "export A=1").Stderr, `no "export" before it`)
}

func TestAProjectsTrustIsWhatTheUserChose(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Files(t, map[string]string{
		"project/a/file": "", "project/b/file": "", "old/file": "", "new/file": "",
		"project/b.yaml": "folder: b", "project/new.yaml": "folder: ../new\ntrusted: true",
	})
	trusted := func(name string) any {
		return machine.Decode[object](t, m.Run(t, "projects", "show", name, "--json"))["trusted"]
	}
	m.Run(t, "trust", "add", ".")
	m.Run(t, "projects", "add", "a", "a", "--trust=false")
	m.Run(t, "projects", "edit", "a", "--env", "A=1")
	require.Equal(t, false, trusted("a"))

	// A file and an edit neither give trust nor take it.
	m.Run(t, "projects", "add", "b", "b.yaml")
	m.Run(t, "projects", "edit", "b", "--env", "A=1")
	require.Equal(t, true, trusted("b"))
	m.Run(t, "trust", "rm", ".")
	require.Equal(t, false, trusted("b"))

	m.Run(t, "projects", "add", "moved", "../old")
	m.Run(t, "projects", "add", "moved", "new.yaml", "--replace")
	require.Empty(t, m.Run(t, "trust", "list"))
	m.Run(t, "projects", "edit", "moved", "--trust")
	require.Equal(t, filepath.Join(m.Home, "new")+"\n", m.Run(t, "trust", "list"))
}

func TestAnAgentThatCannotRunIsNotSaved(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	for definition, want := range map[string]string{
		"runtime_id: claude\napis: [gone]":                             `apis: unknown API "gone"`,
		"runtime_id: bash\nprompt_transform: gone":                     `prompt_transform: unknown transform "gone"`,
		"runtime_id: bash\noutput_transform: " + m.Home + "/gone.js":   "output_transform: ",
		"runtime_id: transform\nruntime_config: {transform: gone}":     "runtime_config.transform: unknown",
		"runtime_id: bash\nruntime_config: {env: {'export A': value}}": "runtime_config.env: ",
	} {
		m.Files(t, map[string]string{"project/a.yaml": definition})
		out := m.Try(t, "agents", "add", "a", "a.yaml")
		require.Equal(t, 2, out.Status, definition)
		require.Contains(t, out.Stderr, want)
	}
	for _, template := range list(t, m, "agents", "templates") {
		name := template["name"].(string)
		require.Contains(t, m.Try(t, "agents", "add", "a", "--template", name).Stderr, "model_id is required", name)
	}
	require.Empty(t, list(t, m, "agents", "list"))
	m.Run(t, "agents", "add", "a", "--template", "ollama-generate", "--model", "tiny")
}

func TestARemovalNamesWhatDependsOnIt(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	stable := m.StartStable()
	defer stable.Close()
	setKey(t, m, "PHRASE", planted)
	m.Run(t, "keys", "link", "PHRASE", "codex")
	m.Run(t, "transforms", "add", "trim", "--example", "code-only")
	m.Run(t, "apis", "add", "stable", stable.Document, "--base-url", stable.URL, "--header", "X-Yard=${PHRASE}",
		"--transform", "trim")
	m.Run(t, "projects", "add", "shop", "--key", "PHRASE")
	config := `{"base_url":"` + m.Model.URL + `/v1"}`
	m.Run(t, "agents", "add", "groom", "--template", "ollama", "-m", "m", "--api", "Stable", "--config", config)
	m.Run(t, "agents", "add", "local", "--template", "ollama", "-m", "m", "--config", config)
	m.Run(t, "agents", "edit", "local", "--config", `{"api_key_env":"PHRASE"}`)
	session := result(t, m, "local", "First words")["session_id"].(string)

	for removal, users := range map[string][]string{
		"keys rm PHRASE":     {"every run of codex", `agent "local"`, `project "shop"`, `API "stable"`, `agent "groom"`},
		"transforms rm TRIM": {`API "stable"`, `agent "groom"`},
		"apis rm stable":     {`agent "groom"`},
		"projects rm shop":   {`chat "First words"`},
		"agents rm local":    {`chat "First words"`},
	} {
		term := openTerminal(t, m.Command(machine.Paddock, strings.Fields(removal)...), 100)
		term.expect(users...).expect("Remove it?").send("n\n")
		require.ErrorContains(t, term.cmd.Wait(), "130")
	}
	require.Len(t, list(t, m, "agents", "list"), 2)

	out := m.Try(t, "agents", "rm", "local")
	require.Zero(t, out.Status, "a script is told, and not asked")
	require.Contains(t, out.Stderr, `the chat "First words"`)
	require.Contains(t, m.Try(t, "run", "local", "--resume", session, "More").Stderr, "was removed. To resume")
	m.Run(t, "run", "groom", "--from", session, "More")
	require.Contains(t, m.LastRequest(t), "First words")
	m.Run(t, "agents", "add", "local", "--template", "ollama", "-m", "m", "--config", config)
	m.Run(t, "run", "local", "--resume", session, "More")
	require.Contains(t, m.LastRequest(t), "First words")
}

// picky is a provider that takes only the machine's own key.
func picky(t *testing.T, m *machine.Machine) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case !carries(r, machine.Key):
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = w.Write([]byte(`{"type":"error","error":{"type":"authentication_error","message":"invalid key"}}`))
		case strings.HasSuffix(r.URL.Path, "/models"):
			_, _ = w.Write([]byte(`{"data":[{"id":"m"}]}`))
		default:
			m.Model.Config.Handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestARejectedLoginStaysRejectedUntilItChanges(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Env = append(m.Env, "ANTHROPIC_BASE_URL="+picky(t, m).URL, "CLAUDE_CODE_MAX_RETRIES=0")
	m.Env = append(m.Env, "ANTHROPIC_API_KEY="+planted)
	expectFindings(t, m, 1, "claude/auth-rejected", "claude", "--deep")
	expectFindings(t, m, 1, "claude/auth-rejected", "claude", "--fresh")
	m.Env = append(m.Env, "ANTHROPIC_API_KEY="+machine.Key)
	expectFindings(t, m, 0, "", "claude")
}

func TestARejectedKeyIsListedSoUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	setKey(t, m, "PHRASE", planted)
	m.Run(t, "agents", "add", "a", "--template", "groq", "-m", "m",
		"--config", `{"api_key_env":"PHRASE","base_url":"`+picky(t, m).URL+`"}`)
	require.Equal(t, 1, m.Try(t, "keys", "test", "PHRASE").Status)
	require.Contains(t, m.Run(t, "keys", "list"), "(rejected)")
	setKey(t, m, "PHRASE", "another-"+planted[:12])
	require.NotContains(t, m.Run(t, "keys", "list"), "rejected")
}

func TestAStoredKeyPastedIntoAnyFieldIsNeitherSavedNorShown(t *testing.T) {
	t.Parallel()
	const key = "Horse_Battery_7c1e9b" // It passes for a name.
	m := machine.Bare(t)
	m.StartKeyring(t)
	stable := m.StartStable()
	defer stable.Close()
	setKey(t, m, "PHRASE", key)
	agent := func(definition string) []string {
		name := strconv.Itoa(len(definition)) + ".yaml"
		m.Files(t, map[string]string{"project/" + name: strings.ReplaceAll(definition, "KEY", key)})
		return []string{"agents", "add", "a", name}
	}
	refused := func(place string, args ...string) {
		t.Helper()
		out := m.Try(t, args...)
		require.Equal(t, 2, out.Status, place)
		require.Contains(t, out.Stderr, place+": a secret is never saved")
		require.NotContains(t, out.Stdout+out.Stderr, key)
	}
	const model = "runtime_id: api-call\nruntime_config: "
	refused("runtime_config.api_key_env", agent(model+"{model_id: m, api_key_env: KEY}")...)
	refused("runtime_config.system_prompt", agent(model+"{model_id: m, system_prompt: Use KEY.}")...)
	refused("runtime_config.command", agent("runtime_id: bash\nruntime_config: {command: echo KEY}")...)
	refused("runtime_config.env.A", agent("runtime_id: bash\nruntime_config: {env: {A: KEY}}")...)
	refused("runtime_config.env", agent("runtime_id: bash\nruntime_config: {env: {KEY: null}}")...)
	refused("keys", agent("runtime_id: bash\nkeys: [KEY]")...)
	refused("prompt_transform", agent("runtime_id: bash\nprompt_transform: KEY")...)
	refused("env_vars.A", "projects", "add", "p", "--env", "A="+key)
	refused("keys", "projects", "add", "p", "--key", key)
	refused("name", "projects", "add", key)
	refused("headers", "apis", "add", "s", stable.Document, "--header", "X-Yard="+key)
	refused("auth", "apis", "add", "s", stable.Document, "--auth", `{"type":"bearer","env":"`+key+`"}`)
	require.Equal(t, 2, m.Pipe(t, "PHRASE", "keys", "set", key).Status)
	require.NotContains(t, ownFiles(t, m), key)
}
