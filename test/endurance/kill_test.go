//go:build linux

package endurance

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// A killer ends commands with SIGKILL, at moments spread over the time that they take.
type killer struct {
	*testing.T
	*machine.Machine
	random *rand.Rand
	span   time.Duration
	kills  int
}

func newKiller(t *testing.T) *killer {
	t.Parallel()
	return &killer{t, machine.Bare(t), rand.New(rand.NewPCG(9, 9)), 20 * time.Millisecond, 0}
}

// try reports whether the command succeeded before it could be killed. The span
// settles where one command in four does, however fast the machine is.
func (k *killer) try(args ...string) bool {
	cmd := k.Command(machine.Paddock, args...)
	require.NoError(k, cmd.Start())
	timer := time.AfterFunc(time.Duration(k.random.Int64N(int64(k.span))), func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait()
	timer.Stop()
	if cmd.ProcessState.Exited() {
		require.Zero(k, cmd.ProcessState.ExitCode(), args)
		k.span -= k.span / 4
		return true
	}
	k.kills++
	k.span += k.span / 10
	return false
}

// survivors lists the live processes that work in the machine's project folder.
func (k *killer) survivors() (commands []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); dir == k.Dir {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
			commands = append(commands, string(command))
		}
	}
	return commands
}

func TestKilledRunsLoseNothingThatWasSaved(t *testing.T) {
	k := newKiller(t)
	saved := map[string]bool{}
	for n := 0; k.kills < 100; n++ {
		prompt := fmt.Sprintf("(env -i setsid sleep 300 >&- 2>&- &); echo $((%d+1000))a; sleep 0.05; echo b", n)
		saved[prompt] = k.try("run", "bash", prompt)
	}
	sessions := list(t, k.Machine, "history", "list", "--limit", "0")
	require.Empty(t, k.survivors())
	requireSound(t, dataOf(k.Machine))

	statuses := map[any]int{}
	for _, session := range sessions {
		prompt := session["title"].(string)
		reported, once := saved[prompt]
		require.True(t, once, "%s is doubled", prompt)
		delete(saved, prompt)
		if statuses[session["status"]]++; reported {
			require.Equal(t, "completed", session["status"])
			require.Regexp(t, `"1\d{3}a\\nb\\n"`, k.Machine.Run(t, "history", "export", session["id"].(string), "--format", "json"))
		}
	}
	for prompt, reported := range saved {
		require.False(t, reported, "%s is lost", prompt)
	}
	require.Positive(t, statuses["interrupted"])
	require.Equal(t, len(sessions), statuses["interrupted"]+statuses["completed"], statuses)
}

func TestKilledImportsAddUpToTheTruth(t *testing.T) {
	k := newKiller(t)
	truth := corpus.New(k.Home)
	for k.kills < built.Rounds(25, 60) {
		require.NoError(t, truth.Fill(truth.Bytes+300e3))
		k.try("history", "sync")
	}
	require.Len(t, list(t, k.Machine, "history", "list", "--limit", "0"), truth.Sessions)
	requireSound(t, dataOf(k.Machine))
	tokens := map[string]int64{}
	for _, row := range machine.Decode[struct{ Rows []machine.Object }](t, k.Machine.Run(t, "usage", "--json", "--by", "model")).Rows {
		tokens[row["key"].(string)] = int64(row["inputTokens"].(float64) + row["cacheTokens"].(float64) + row["outputTokens"].(float64))
	}
	require.Equal(t, truth.Tokens, tokens)
	for _, word := range corpus.Planted {
		found := machine.Decode[struct{ Hits []any }](t, k.Machine.Run(t, "history", "search", "--json", "--limit", "0", word))
		require.Len(t, found.Hits, truth.Hits[word], word)
	}
}

func TestKilledMigrationsLeaveAStoreThatOpens(t *testing.T) {
	k := newKiller(t)
	for k.kills < built.Rounds(20, 40) {
		require.NoError(t, os.RemoveAll(dataOf(k.Machine)))
		saved := k.try("config", "set", "timeout", "5m")
		value := strings.TrimSpace(k.Machine.Run(t, "config", "get", "timeout"))
		require.True(t, value == "5m" || value == "" && !saved, value)
		requireSound(t, dataOf(k.Machine))
	}
}

// firstFormat returns a store of format 1 with runs enough for its upgrade to take
// most of a command's time. Each has one message, whose text is "text" and its number.
func firstFormat(t *testing.T, runs int) string {
	schema, err := os.ReadFile(filepath.Join(machine.Checkout(), "store", "migrations", "001_sessions.sql"))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "paddock.db")
	db, err := sql.Open("sqlite3", path)
	require.NoError(t, err)
	_, err = db.Exec(`PRAGMA journal_mode = WAL; `+string(schema)+`; PRAGMA user_version = 1;
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO sessions SELECT i, printf('s%d-', i), 'bash', '', 'title', '/work', '{}', i, i FROM n;
		INSERT INTO runs SELECT key, key, 1, id || ':run1', '', '', '', '', 'completed', '', 0, key FROM sessions;
		INSERT INTO messages SELECT key, key, key, 'user', 'text', '{}', key + 5 FROM runs;
		INSERT INTO chunks SELECT key, key, 'text' || key FROM messages`, runs)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(file)
}

func TestKilledUpgradesKeepAllThatWasStored(t *testing.T) {
	built.ReleaseOnly(t)
	const runs = 10_000
	k, old := newKiller(t), firstFormat(t, runs)
	for k.kills < 20 {
		require.NoError(t, os.RemoveAll(dataOf(k.Machine)))
		k.Files(t, map[string]string{".local/share/paddock/paddock.db": old})
		k.try("ps")
		require.Contains(t, k.Machine.Run(t, "history", "show", "s42-"), "> text42\n")
		requireSound(t, dataOf(k.Machine))

		db, err := sql.Open("sqlite3", filepath.Join(dataOf(k.Machine), "paddock.db"))
		require.NoError(t, err)
		var whole int
		require.NoError(t, db.QueryRow(`SELECT count(*) FROM runs r JOIN messages m ON m.run = r.key JOIN chunks c ON c.message = m.key
			WHERE r.ended_at > m.at AND c.text = 'text' || r.key`).Scan(&whole))
		require.NoError(t, db.Close())
		require.Equal(t, runs, whole)
	}
}
