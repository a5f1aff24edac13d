package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	firstCase  = "11111111-0000-4000-8000-000000000000"
	secondCase = "22222222-0000-4000-8000-000000000000"
)

// follow writes a transcript a line at a time, with an import after each.
func (h *home) follow(name, content string) {
	written := ""
	for line := range strings.Lines(content) {
		written += line
		h.put(name, written)
		h.sync()
	}
}

// bothWays checks transcripts that are read whole, and that are followed as they grow.
// They are given as names and contents in turn, oldest first.
func bothWays(t *testing.T, check func(h *home), files ...string) {
	whole, followed := newHome(t), newHome(t)
	whole.clock = whole.clock.AddDate(1, 0, 0) // A file is no older than its lines.
	followed.clock = whole.clock
	for i := 0; i < len(files); i += 2 {
		whole.put(files[i], files[i+1])
		followed.follow(files[i], files[i+1])
	}
	whole.sync()
	check(whole)
	check(followed)
}

func caseFiles(t *testing.T, name string) (files []string) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "transcripts", name, "*.jsonl"))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		folder := ".claude/projects/p/"
		if strings.HasPrefix(filepath.Base(path), "rollout-") {
			folder = ".codex/sessions/2026/09/01/"
		}
		files = append(files, folder+filepath.Base(path), string(content))
	}
	return files
}

func TestTranscriptsAreReadAsTheirOwnersWould(t *testing.T) {
	for name, want := range map[string]struct {
		id, title string
		said      []string
		sessions  int
		tokens    int64
		cost      float64
	}{
		"claude-advisor-tokens": {id: "claude:" + firstCase, title: "Ask the advisor", tokens: 104_300, cost: 0.6021},
		"claude-ansi-in-notice": {
			id: "claude:" + firstCase, title: "hello", tokens: 110,
			said: []string{"system: /model opus", "system: Model is now opus", "user: hello", "assistant: Hi."},
		},
		"claude-gateway-same-id": {
			id: "claude:" + secondCase, title: "About pears", tokens: 2200, sessions: 2,
			said: []string{"user: About pears", "assistant: Pears are green."},
		},
		"claude-ide-context-title":  {id: "claude:" + firstCase, title: "Why is the total off by one?", tokens: 110},
		"claude-slash-command-task": {id: "claude:" + firstCase, title: "/build a basket page with a total", tokens: 330},
		"codex-bare-rollout": {
			id: "codex:" + firstCase, title: "Count the basket files",
			said: []string{"user: Count the basket files", "tool: ls | wc -l", "tool: 3\n", "assistant: There are 3."},
		},
		"codex-code-mode-call-lost": {id: "codex:" + firstCase, title: "Write note.txt", said: []string{
			"user: Write note.txt",
			`tool: await tools.exec_command({cmd:"echo quince > note.txt", sandbox_permissions:"require_escalated"})`,
			"tool: Script error: the policy refuses escalation", "assistant: That was refused.",
		}},
		"codex-review-own-session": {id: "codex:" + firstCase, title: "Add a basket", tokens: 1650},
		"fast-mode-price":          {id: "codex:" + secondCase, title: "Quickly", tokens: 220_000, cost: 5.3, sessions: 2},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(h *home) {
				require.Len(t, h.list(), max(1, want.sessions))
				session := h.listed(want.id)
				require.Equal(t, want.title, session.Title)
				require.Equal(t, "/home/pat/shop", session.Dir)
				require.Equal(t, want.tokens, h.spent().Tokens())
				if want.said != nil {
					require.Equal(t, want.said, h.said(want.id))
				}
				if want.cost != 0 {
					require.InDelta(t, want.cost, *h.spent().CostUSD, 1e-9)
				}
			}, caseFiles(t, name)...)
		})
	}
}

func (h *home) listed(id string) Session {
	for _, session := range h.list() {
		if session.ID == id {
			return session
		}
	}
	require.FailNow(h, "not listed", id)
	return Session{}
}

// treeLine is a line of Claude Code's at a second of the day. The parent 0 is none.
func treeLine(second, parent int, kind string, message object) string {
	line := object{
		"type": kind, "uuid": fmt.Sprint("u", second), "parentUuid": nil, "sessionId": "s", "message": message,
		"timestamp": fmt.Sprintf("2026-09-01T10:%02d:%02dZ", second/60, second%60),
	}
	if parent != 0 {
		line["parentUuid"] = fmt.Sprint("u", parent)
	}
	return encoded(line) + "\n"
}

func typedLine(second, parent int, content any) string {
	return treeLine(second, parent, "user", object{"content": content})
}

func replyLine(second, parent int, text string) string {
	return treeLine(second, parent, "assistant", object{"content": text})
}

func resultLine(second, parent int, text string) string {
	return typedLine(second, parent, []object{{"type": "tool_result", "tool_use_id": "c", "content": text}})
}

func TestOnlyARewindTakesClaudesTurnsBack(t *testing.T) {
	start := typedLine(1, 0, "one") + replyLine(2, 1, "1") + treeLine(3, 2, "attachment", nil) +
		typedLine(4, 3, "two") + replyLine(5, 4, "2")
	compaction := `{"type":"system","subtype":"compact_boundary","uuid":"u6","parentUuid":null}` + "\n"
	for name, c := range map[string]struct {
		rest   string
		undone []string
	}{
		"one turn":       {typedLine(6, 2, "again"), []string{"two", "2"}},
		"twice":          {typedLine(6, 3, "again") + typedLine(7, 2, "once more"), []string{"two", "2", "again"}},
		"to the start":   {typedLine(6, 0, "again"), []string{"one", "1", "two", "2"}},
		"parallel calls": {replyLine(6, 5, "3") + resultLine(7, 6, "a") + resultLine(8, 5, "b") + typedLine(9, 7, "on"), nil},
		"compaction":     {compaction + typedLine(7, 6, "on"), nil},
		"unknown parent": {typedLine(6, 98, "on") + typedLine(7, 99, "and on"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(h *home) { require.Equal(t, c.undone, h.undone("claude:s")) }, claudeFile("s"), start+c.rest)
		})
	}
}

func TestWhatSurroundsAPromptIsNotTheUsers(t *testing.T) {
	for text, want := range map[string][]string{
		"<system-reminder>a</system-reminder>\nFix it\n<ide_selection>b</ide_selection>": {"system: a\nb", "user: Fix it"},
		"Why <ide_selection>a</ide_selection>":                                           {"user: Why <ide_selection>a</ide_selection>"},
		"<command-name>/goal</command-name>\n <command-args>tests pass</command-args>":   {"user: /goal tests pass"},
		"<command-name>/goal</command-name>\n <command-args>clear</command-args>":        {"system: /goal clear"},
	} {
		h := newHome(t)
		h.put(claudeFile("s"), typedLine(1, 0, text))
		h.sync()
		require.Equal(t, want, h.said("claude:s"))
	}
}

func TestAGatewaysOneIDIsSeveralRequests(t *testing.T) {
	block := func(second int, input int) string {
		return treeLine(second, second-1, "assistant", object{
			"id": "same", "content": fmt.Sprint(second), "usage": object{"input_tokens": input},
		})
	}
	content := typedLine(1, 0, "Go") + block(2, 0) + block(3, 100) + resultLine(4, 3, "a") + block(5, 100) +
		resultLine(6, 5, "b") + block(7, 120) + typedLine(8, 7, "More") + block(9, 120)
	bothWays(t, func(h *home) { require.EqualValues(t, 340, h.spent().Tokens()) }, claudeFile("s"), content)
}

func TestASideFileIsReadOnlyFromTheSessionsFolder(t *testing.T) {
	h := newHome(t)
	stub := func(path string) string { return "<persisted-output>\nFull output saved to: " + path + "\n\nPreview" }
	h.put(".claude/projects/p/s/tool-results/own.txt", "whole")
	h.put(".claude/projects/p/s/tool-results/huge.txt", strings.Repeat("x\n", 5<<20))
	outside := h.put(".claude/projects/p/other/tool-results/other.txt", "private")
	_ = os.Symlink(outside, filepath.Join(h.dir, ".claude/projects/p/s/tool-results/link.txt")) // Windows may refuse.
	h.put(claudeFile("s"), resultLine(1, 0, stub("/moved/s/tool-results/own.txt"))+resultLine(2, 1, stub(outside))+
		resultLine(3, 2, stub("/s/tool-results/link.txt"))+resultLine(4, 3, stub("/s/tool-results/huge.txt")))
	h.sync()
	said := h.said("claude:s")
	want := []string{"tool: whole", "tool: " + stub(outside), "tool: " + stub("/s/tool-results/link.txt")}
	require.Equal(t, want, said[:3])
	require.InDelta(t, 8<<20, len(said[3]), 100)
}

func rolloutLine(second int, kind string, payload object) string {
	at := fmt.Sprintf("2026-09-01T10:00:%02dZ", second)
	return encoded(object{"timestamp": at, "type": kind, "payload": payload}) + "\n"
}

const codexFile = ".codex/sessions/2026/03/01/" + rollout

func TestCodexsRollbackAndEditorContext(t *testing.T) {
	event := func(second int, kind, text string) string {
		return rolloutLine(second, "event_msg", object{"type": kind, "message": text, "num_turns": 1})
	}
	content := rolloutLine(0, "session_meta", object{"id": thread}) +
		event(1, "user_message", "# Context from my IDE setup:\n\n## Open tabs:\n\n## My request for Codex:\nFix it\n") +
		event(2, "agent_message", "Fixed") + event(3, "user_message", "Wrong") + event(4, "agent_message", "Done") +
		event(5, "thread_rolled_back", "") + event(6, "user_message", "Right")
	bothWays(t, func(h *home) {
		require.Equal(t, "Fix it", h.list()[0].Title)
		require.Equal(t, []string{"Wrong", "Done"}, h.undone("codex:"+thread))
	}, codexFile, content)
}

func TestEditsAndPlansAreToolCalls(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: a.go\n+a\n*** Add File: b.go\n+b\n*** End Patch"
	call := func(kind, name, field string, input any) string {
		return rolloutLine(1, "response_item", object{"type": kind, "name": name, "call_id": name, field: input})
	}
	older := rolloutLine(0, "session_meta", object{"id": thread})
	paginated := rolloutLine(0, "session_meta", object{"id": thread, "history_mode": "paginated"})
	shell := encoded(object{"command": []string{"apply_patch", patch}})
	applied := rolloutLine(2, "event_msg", object{
		"type": "patch_apply_end", "call_id": "p", "success": true,
		"changes": object{"c.go": object{"type": "add", "content": "c"}},
	})
	const script = `tools.update_plan({plan:[{step:"Test",status:'pending'}]})`
	const plan = `{"plan":[{"status":"pending","step":"Test"}]}`
	for _, c := range []struct{ file, content, want string }{
		{codexFile, older + call("custom_tool_call", "apply_patch", "input", patch), "a.go, b.go"},
		{codexFile, older + call("function_call", "shell", "arguments", shell), "a.go, b.go"},
		{codexFile, older + call("custom_tool_call", "exec", "input", "tools.apply_patch(p)") + applied, "c.go"},
		{codexFile, paginated + call("function_call", "update_plan", "arguments", plan), plan},
		{codexFile, paginated + call("custom_tool_call", "exec", "input", script), plan},
		{claudeFile("s"), treeLine(1, 0, "assistant", object{"content": []object{{
			"type": "tool_use", "name": "MultiEdit",
			"input": object{"file_path": "d.go", "edits": []object{{"old_string": "a", "new_string": "b"}}},
		}}}), "d.go"},
	} {
		h := newHome(t)
		h.put(c.file, c.content)
		h.sync()
		messages, err := h.Conversation(t.Context(), h.list()[0].ID)
		require.NoError(t, err)
		var found []string
		for _, m := range messages {
			if m.Diff != "" {
				found = append(found, m.Summary)
			} else if m.ToolName == "update_plan" && m.Input != nil {
				found = append(found, encoded(jsonOf(t, m.Input)))
			}
		}
		require.Equal(t, []string{c.want}, found)
	}
}

func jsonOf(t *testing.T, data []byte) (value object) {
	require.NoError(t, json.Unmarshal(data, &value))
	return value
}

func TestCodexsFirstFormatIsRead(t *testing.T) {
	h := newHome(t)
	h.put(".codex/sessions/rollout-2025-04-20-"+thread+".json", `{
		"session":{"timestamp":"2025-04-20T10:00:00Z","id":"`+thread+`"},
		"items":[{"type":"message","role":"user","content":[{"type":"input_text","text":"Go"}]},
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done"}]}]}`)
	h.sync()
	require.Equal(t, []string{"user: Go", "assistant: Done"}, h.said("codex:"+thread))
}

func TestABareHeaderIsUnderstoodAndAnUnknownConversationIsNot(t *testing.T) {
	codex, claude := rolloutLine(0, "session_meta", object{"id": thread}), `{"type":"mode","sessionId":"s"}`+"\n"
	for _, c := range []struct {
		file, content string
		understood    bool
	}{
		{codexFile, codex, true},
		{codexFile, codex + rolloutLine(1, "utterance", object{"words": "Go"}), false},
		{claudeFile("s"), claude, true},
		{claudeFile("s"), treeLine(1, 0, "utterance", object{"words": "Go"}) + claude, false},
	} {
		h := newHome(t)
		h.put(c.file, c.content)
		h.sync()
		var understood bool
		require.NoError(t, h.db.QueryRow(`SELECT understood FROM sources WHERE size > 0`).Scan(&understood))
		require.Equal(t, c.understood, understood, c.content)
	}
}

func encoded(value object) string {
	data, _ := json.Marshal(value)
	return string(data)
}
