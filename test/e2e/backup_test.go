//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

type restoreReport struct {
	NewSessions               int
	Added, Differing, LeftOut []string
}

func TestARestoreMovesAllButPermissions(t *testing.T) {
	t.Parallel()
	old, m := machine.Bare(t), machine.Bare(t)
	old.StartKeyring(t)
	old.Files(t, map[string]string{"project/a.yaml": "runtime_id: bash"})
	old.Run(t, "run", "bash", "echo moved "+planted)
	setKey(t, old, "PHRASE", planted)
	for _, command := range []string{
		"keys link PHRASE bash", "trust add .", "agents add Same a.yaml", "agents add new a.yaml",
		"config set permission_mode bypass", "config set timeout 5m", "config set claude.binary_path /bin/false",
	} {
		old.Run(t, strings.Fields(command)...)
	}
	backup := filepath.Join(old.Home, "backup.db")
	require.Contains(t, old.Run(t, "history", "backup", backup), "Sessions: 1")
	require.Equal(t, 2, old.Try(t, "history", "backup", backup).Status)
	old.Run(t, "history", "backup", backup, "--force")
	data, err := os.ReadFile(backup)
	require.NoError(t, err)
	require.NotContains(t, string(data), planted)

	m.Files(t, map[string]string{"project/a.yaml": "runtime_id: codex"})
	m.Run(t, "agents", "add", "same", "a.yaml")
	require.Equal(t, restoreReport{
		NewSessions: 1,
		Added:       []string{`agent "new"`, `setting "timeout"`},
		Differing:   []string{`agent "Same"`},
		LeftOut: []string{
			`where key "PHRASE" may go: bash`, `key "PHRASE", whose value was not found in this machine's keyring`,
			`setting "claude.binary_path", which was /bin/false`, `setting "permission_mode", which was bypass`,
			"the trust in " + old.Dir,
		},
	}, machine.Decode[restoreReport](t, m.Run(t, "history", "restore", backup, "--json")))
	require.Contains(t, m.Run(t, "history", "search", "moved"), "moved [redacted]")
	require.NotContains(t, m.Run(t, "config", "list", "--json"), `"bypass"`)
	require.NotContains(t, m.Run(t, "trust", "list", "--json"), old.Dir)
	require.Contains(t, m.Run(t, "history", "restore", backup), "New sessions: 0")

	refused := m.Try(t, "history", "restore", "a.yaml")
	require.Equal(t, 2, refused.Status)
	require.Contains(t, refused.Stderr, "paddock: can't restore a.yaml: it is not a Paddock backup")

	// Where only the data folder was lost, the keyring still has the key.
	old.Env = append(old.Env, "PADDOCK_HOME="+filepath.Join(old.Home, "afresh"))
	require.Contains(t, old.Run(t, "history", "restore", backup),
		"Added:\n  agent \"Same\"\n  agent \"new\"\n  key \"PHRASE\"")
	require.Equal(t, "20", old.Run(t, "run", "bash", "--key", "PHRASE", "printf ${#PHRASE}"))
	require.Equal(t, "0", old.Run(t, "run", "bash", "printf ${#PHRASE}"))
}

func TestDamageIsFoundAndRepairedFromTheCommand(t *testing.T) {
	t.Parallel()
	const page = 8192
	for name, at := range map[string]int{"the header": 0, "the sessions": page} {
		m := machine.Bare(t)
		m.Run(t, "run", "bash", "echo earlier")
		require.Equal(t, "No damage was found.\n", m.Run(t, "history", "check", "--repair"))
		path := filepath.Join(m.Home, ".local", "share", "paddock", "paddock.db")
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		clear(data[at:][:page])
		require.NoError(t, os.WriteFile(path, data, 0o600))

		expectFindings(t, m, 1, "paddock/store-unusable paddock/keyring-missing", "paddock")
		if at > 0 {
			search := m.Try(t, "history", "search", "earlier")
			require.Equal(t, 0, search.Status, search.Stderr)
			require.Contains(t, search.Stderr, "hits may be missing")
		}
		require.Equal(t, 1, m.Try(t, "history", "check").Status, name)
		require.Equal(t, 2, m.Try(t, "history", "check", "--repair").Status, name)
		require.Contains(t, m.Run(t, "history", "check", "--repair", "--yes"), "Repaired. Sessions: 1", name)
		require.Contains(t, m.Run(t, "history", "search", "earlier"), "echo earlier", name)
		m.Run(t, "history", "check")
		m.Run(t, "doctor", "paddock")
	}
}

func TestTheDoctorSaysWhyATranscriptWasNotRead(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Files(t, map[string]string{".claude/projects/p/s.jsonl": `{"a new":"format"}` + "\n"})
	m.Run(t, "history", "sync")
	report := m.Try(t, "doctor", "claude", "--json").Stdout
	require.Contains(t, report, "history-unreadable")
	require.Contains(t, report, "s.jsonl: nothing in it is in a format that Paddock knows")
}
