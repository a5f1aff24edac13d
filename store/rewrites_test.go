package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/handoff"
	"github.com/paddock-app/paddock/runtimes"
)

func TestOpencodesUndoKeepsTheTurnAndItsTokens(t *testing.T) {
	const storage = ".local/share/opencode/storage/"
	h := newHome(t)
	turn := func(n int, prompt, answer string) {
		h.put(storage+"session/p/ses.json", `{"directory":"/work"}`)
		for i, role := range []string{"user", "assistant"} {
			id := fmt.Sprintf("m%d%d", n, i)
			h.put(storage+"message/ses/"+id+".json",
				fmt.Sprintf(`{"role":%q,"modelID":"m","time":{"created":%d},"tokens":{"input":10,"output":5}}`, role, 1000*n+i))
			h.put(storage+"part/"+id+"/1.json", fmt.Sprintf(`{"type":"text","text":%q}`, []string{prompt, answer}[i]))
		}
		require.NoError(t, os.Chtimes(filepath.Join(h.dir, storage, "message/ses"), h.clock, h.clock))
		h.sync()
	}
	turn(1, "start", "sta")
	turn(1, "start", "started")
	turn(2, "wrong", "oops")
	for _, name := range []string{"m20.json", "m21.json"} {
		require.NoError(t, os.Remove(filepath.Join(h.dir, storage, "message/ses", name)))
	}
	turn(3, "right", "done")
	require.Equal(t, []string{
		"user: start", "assistant: started", "user: wrong", "assistant: oops", "user: right", "assistant: done",
	}, h.said("opencode:ses"))
	require.Equal(t, []string{"wrong", "oops"}, h.undone("opencode:ses"))
	require.EqualValues(t, 45, h.spent().Tokens())
}

func TestAFileThatIsReadAfterEachLineEqualsOneRead(t *testing.T) {
	aider := aiderChat + "\n#### And on  \n#### in two lines  \n\nFirst line\n\nSecond line\n\n> Applied edit  \n> Commit 1  \n"
	for name, content := range map[string]string{
		".aider.chat.history.md":                aider,
		".gemini/tmp/p/chats/session-g.jsonl":   geminiLog,
		".codex/sessions/2026/03/01/" + rollout: olderCodex,
	} {
		h := newHome(t)
		h.from.Projects = []string{h.dir}
		written := ""
		for line := range strings.Lines(content) {
			written += line
			h.put(name, written)
			h.sync()
		}
		fresh := homeAt(t, h.dir)
		fresh.from.Projects = h.from.Projects
		fresh.sync()
		require.Len(t, h.list(), 1, name)
		id := h.list()[0].ID
		require.Equal(t, fresh.said(id), h.said(id), name)
		require.Equal(t, fresh.undone(id), h.undone(id), name)
		require.Equal(t, fresh.spent(), h.spent(), name)
	}
}

func TestGeminisMaskingLeavesTheOutput(t *testing.T) {
	h := newHome(t)
	h.put(".gemini/tmp/p/chats/session-g.jsonl", geminiLog)
	h.sync()
	said := h.said("gemini:g")
	require.Contains(t, said, "tool: a.go")
	h.put(".gemini/tmp/p/chats/session-g.jsonl", strings.Replace(geminiLog, "a.go", "<tool_output_masked>", 1))
	h.sync()
	require.Equal(t, said, h.said("gemini:g"))
}

func TestASessionThatHasLostARunCanRunAgain(t *testing.T) {
	h := newHome(t)
	run := func() {
		log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: "s", RuntimeID: "bash"})
		require.NoError(t, err)
		require.NoError(t, log.Close())
	}
	run()
	run()
	_, err := h.db.ExecContext(t.Context(), `DELETE FROM runs WHERE number = 1`)
	require.NoError(t, err)
	run()
	runs, err := h.Runs(t.Context(), "s")
	require.NoError(t, err)
	require.Equal(t, []string{"s:run2", "s:run3"}, []string{runs[0].ID, runs[1].ID})
}

func TestATitleCannotTurnTheTextAround(t *testing.T) {
	require.Equal(t, "Open gpj.exe שלום", titleOf("Open \u202egpj.exe\u2066 שלום"))
}

func TestAHandoffIsTitledByItsInstruction(t *testing.T) {
	h := newHome(t)
	h.put(claudeFile("old"), h.prompt("The old task"))
	h.sync()
	require.NoError(t, h.Link(t.Context(), "new", "claude:old", Handoff))
	digest := handoff.Digest{Runtime: "claude", Task: "The old task"}.Text(strings.Clone)
	input := runtimes.Input{Text: digest + "\n\nNow add tests"}
	log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: "new", RuntimeID: "bash", Input: input})
	require.NoError(t, err)
	require.NoError(t, log.Close())
	h.put(claudeFile("imported"), h.prompt(input.Text))
	h.sync()
	for _, id := range []string{"new", "claude:imported"} {
		session, err := h.Session(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, "Now add tests", session.Title)
	}
}
