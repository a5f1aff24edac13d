package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// printInPieces prints the file "key" in two writes, with a pause between them.
const printInPieces = `printf 'is '; head -c 9 key; sleep 0.2; tail -c +10 key`

func withTranscript(t *testing.T, m *machine.Machine, prompt string) {
	line, _ := json.Marshal(object{
		"type": "user", "uuid": "1", "timestamp": "2026-03-01T12:00:00Z", "cwd": m.Dir, "message": object{"content": prompt},
	})
	m.Files(t, map[string]string{".claude/projects/p/s.jsonl": string(line) + "\n"})
	require.NoError(t, os.WriteFile(filepath.Join(m.Dir, "key"), []byte(planted), 0o600))
}

func requireNowhere(t *testing.T, m *machine.Machine) {
	require.False(t, strings.Contains(ownFiles(t, m), planted), "the key is in a file")
	require.Empty(t, machine.Decode[object](t, m.Run(t, "history", "search", planted, "--json"))["hits"])
	require.Contains(t, m.Run(t, "history", "show", "claude:s"), "my key is [redacted]")
}

func TestAKeyIsHiddenWhileTheKeyringIsLocked(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	keyring := m.StartKeyring(t)
	setKey(t, m, "PHRASE", planted)
	keyring.Lock()
	withTranscript(t, m, "my key is "+planted)

	require.Equal(t, machine.Output{Stdout: "is [redacted]\n"}, m.Try(t, "run", "bash", printInPieces+"; echo # "+planted))
	events := m.Run(t, "run", "bash", "--output", "ndjson", "echo "+planted+"; echo "+planted+" >&2")
	require.NotContains(t, events, planted)
	require.Empty(t, m.Try(t, "history", "sync").Stderr)
	require.Equal(t, 2, m.Try(t, "config", "set", "claude.model_id", planted).Status)
	requireNowhere(t, m)
}

func TestAKeyThatIsLearnedLaterLeavesTheHistory(t *testing.T) {
	for name, learn := range map[string]func(*testing.T, *machine.Machine){
		"keys set": func(t *testing.T, m *machine.Machine) { setKey(t, m, "PHRASE", planted) },
		"keys import": func(t *testing.T, m *machine.Machine) {
			m.Files(t, map[string]string{".env": "MY_API_KEY=" + planted})
			m.Run(t, "keys", "import", filepath.Join(m.Home, ".env"), "--yes")
		},
		"a variable": func(t *testing.T, m *machine.Machine) { m.Run(t, "run", "bash", "--env", "MY_TOKEN="+planted, "true") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := machine.Bare(t)
			m.StartKeyring(t)
			withTranscript(t, m, "my key is "+planted)
			m.Run(t, "run", "bash", printInPieces+" # "+planted)
			m.Run(t, "history", "sync")
			require.True(t, strings.Contains(ownFiles(t, m), planted))

			learn(t, m)
			requireNowhere(t, m)
		})
	}
}

func TestAnOrdinaryWordThatIsAKeyDestroysNoHistory(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	withTranscript(t, m, "edit postgresql.conf for postgres")
	m.Run(t, "history", "sync")
	setKey(t, m, "POSTGRES_PASSWORD", "postgres")
	require.Equal(t, "image: postgres:16\n", m.Run(t, "run", "bash", "echo image: postgres:16"))
	require.Contains(t, m.Run(t, "history", "show", "claude:s"), "edit postgresql.conf for postgres")
}

// Without its salt, a store is like one whose keys an earlier Paddock has set.
func TestAKeyWithoutAFingerprintIsReportedAndThenCaughtUpWith(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	w := startWallet(t, m)
	w.open.Store(true)
	setKey(t, m, "PHRASE", planted)
	require.NoError(t, os.Remove(filepath.Join(m.Home, ".local/share/paddock/paddock.salt")))
	withTranscript(t, m, "my key is "+planted)

	w.open.Store(false)
	const warning = "can't hide PHRASE until it has read the keyring once"
	require.Contains(t, m.Try(t, "history", "list").Stderr, warning)
	require.Contains(t, m.Try(t, "run", "bash", "cat key").Stderr, warning)
	require.Contains(t, m.Try(t, "doctor", "paddock").Stdout, warning)

	w.open.Store(true)
	w.dismissed.Store("Unlock")
	require.Contains(t, m.Try(t, "run", "bash", "true").Stderr, warning)
	w.dismissed.Store("")
	require.Contains(t, m.Try(t, "run", "bash", "true").Stderr, warning, "whoever has declined is not asked by each run")

	require.Empty(t, m.Try(t, "history", "sync").Stderr)
	requireNowhere(t, m)
	w.dismissed.Store("Unlock")
	require.Equal(t, machine.Output{Stdout: "[redacted]\n"}, m.Try(t, "run", "bash", "cat key; echo"))
}

func TestServeHidesAKeyAsRunDoes(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	setKey(t, m, "PHRASE", planted)
	withTranscript(t, m, "my key is "+planted)
	config, _ := json.Marshal(object{"runtime_id": "api-call", "runtime_config": object{
		"provider": "openai-compat", "base_url": m.Model.URL + "/v1", "model_id": "m", "api_key_env": nil,
	}})
	m.Files(t, map[string]string{"echo.json": string(config)})
	m.Run(t, "agents", "add", "echo", filepath.Join(m.Home, "echo.json"))

	const token = "Tk83hVq0Lx52ZmPw"
	server := m.Command(machine.Paddock, "serve", "--agent", "echo")
	server.Env = append(server.Env, "PADDOCK_TOKEN="+token)
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() })
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)

	body := strings.NewReader(`{"agent": "echo", "input": "[[say it is ` + planted + `]]"}`)
	request, _ := http.NewRequest(http.MethodPost, strings.TrimSpace(url)+"/agent/turn", body)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	events, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Contains(t, string(events), "[redacted]")
	require.NotContains(t, string(events), planted)
	requireNowhere(t, m)
}
