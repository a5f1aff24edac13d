package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestARunsChangesAreShownUndoneRedoneAndDeleted(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			m := machine.New(t)
			m.Files(t, map[string]string{"project/old": "old\n"})
			added := filepath.Join(m.Dir, "new")
			first := result(t, m, agent, "--permission-mode", "accept-edits", "--allow-tool", "Bash", "[[sh rm old; echo new >new]]")
			require.Equal(t, []any{added, filepath.Join(m.Dir, "old")}, first["files_changed"])
			id := first["session_id"].(string)
			require.Contains(t, m.Run(t, "diff", id), "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+new\n")
			m.Run(t, "run", "bash", "true")
			require.Equal(t, m.Run(t, "diff", id), m.Run(t, "diff"), "the latest session that changed files")
			files := machine.Decode[struct{ Files []object }](t, m.Run(t, "diff", id, "--run", "1", "--json")).Files
			require.Len(t, files, 2)
			require.Subset(t, files[1], object{"path": "old", "status": "deleted"})
			require.Equal(t, 2, m.Try(t, "diff", id, "--run", "2").Status)

			unconfirmed := m.Try(t, "undo", id)
			require.Equal(t, 2, unconfirmed.Status)
			require.Contains(t, unconfirmed.Stdout, "restore   old")
			require.Contains(t, unconfirmed.Stderr, "Changed by a command of run 1, or by you while it ran: new, old.")
			require.Contains(t, unconfirmed.Stderr, "outside the folder is not taken back")
			m.Files(t, map[string]string{"project/new": "mine\n"})
			require.Equal(t, 1, m.Try(t, "undo", id, "--yes").Status)
			require.NoFileExists(t, filepath.Join(m.Dir, "old"))
			require.Equal(t, 2, m.Try(t, "undo", id, "--yes", "--keep", "mistyped").Status)
			require.Contains(t, m.Run(t, "undo", id, "--yes", "--keep", "new"), "restore   old")
			m.Run(t, "redo", id, "--yes")
			m.Files(t, map[string]string{"project/new": "new\n"})
			openTerminal(t, m.Command(machine.Paddock, "undo", id), 200).expect("Undo? [y/N]").send("y\n").expect("Undone in 2 files")
			require.NoFileExists(t, added)

			m.Run(t, "run", agent, "--resume", id, "Next")
			require.Contains(t, m.LastRequest(t), "The user undid the file changes of run 1")
			m.Run(t, "history", "sync")
			require.NotContains(t, m.Run(t, "history", "show", id), "The user undid")
			m.Run(t, "redo", id, "--yes")
			require.FileExists(t, added)
			require.Equal(t, 1, m.Try(t, "redo", id, "--yes").Status)

			m.Run(t, "history", "delete", id)
			stores, err := os.ReadDir(filepath.Join(m.Home, ".local/share/paddock/snapshots/stores"))
			require.NoError(t, err)
			require.Empty(t, stores)
		})
	}
}

func TestAnEditThatTheUserMakesDuringARunSurvivesItsUndo(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	pipe := filepath.Join(m.Home, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	id := result(t, m, "claude", "--detach", "--on-permission", "allow", "[[sh cat "+pipe+"]]")["sessionId"].(string)
	var writer *os.File
	eventually(t, "the agent to read", func() bool {
		writer, _ = os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return writer != nil
	})
	m.Files(t, map[string]string{"project/mine": "mine\n"})
	require.NoError(t, writer.Close())
	m.Run(t, "attach", id)
	require.Empty(t, m.Run(t, "diff", id))
	require.Contains(t, m.Try(t, "undo", id, "--yes").Stderr, "another program made during run 1): mine.")
	require.FileExists(t, filepath.Join(m.Dir, "mine"))
}

func TestAKilledKeepersRunCanBeUndoneAndACommandIsSentWithoutTheNote(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{".claude/commands/greet.md": "Greet <$ARGUMENTS>"})
	made := filepath.Join(m.Dir, "made")
	id := result(t, m, "claude", "--detach", "--permission-mode", "accept-edits", "--allow-tool", "Bash", "[[sh echo text >made; sleep 600]]")["sessionId"].(string)
	eventually(t, "the run's file", func() bool { text, _ := os.ReadFile(made); return len(text) > 0 })
	require.Contains(t, m.Run(t, "diff", id), "+text")
	require.Contains(t, m.Try(t, "undo", id, "--yes").Stderr, "still going on")

	for _, pid := range m.Keepers() {
		keeper, err := os.FindProcess(pid)
		require.NoError(t, err)
		require.NoError(t, keeper.Signal(syscall.SIGKILL))
	}
	eventually(t, "the run's end", func() bool { return len(list(t, m, "ps")) == 0 })
	m.Run(t, "run", "codex", "--from", id, "Go on")
	require.Regexp(t, `(?i)files[^"]{0,40}- made`, m.LastRequest(t), "a handoff names what a command changed")
	require.Contains(t, m.Try(t, "undo", id, "--yes").Stderr, "Run 1 was interrupted")
	require.NoFileExists(t, made)

	m.Run(t, "run", "claude", "--resume", id, "--expand", "/greet you [[say hello]]")
	require.Contains(t, m.LastRequest(t), "Greet ")
	require.NotContains(t, m.LastRequest(t), "The user undid")
	m.Run(t, "config", "set", "snapshots", "false")
	m.Run(t, "run", "claude", "--resume", id, "Next")
	require.Contains(t, m.LastRequest(t), "The user undid")
	require.Contains(t, m.Try(t, "undo", id, "--yes").Stderr, "run 3 can't be undone: it has no snapshots")
}
