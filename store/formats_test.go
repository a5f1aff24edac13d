package store

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

// The pinned agents write the current formats, in test/e2e. These are the others.

const (
	thread  = "0199aaaa-0000-7000-8000-000000000001"
	rollout = "rollout-2026-03-01T12-00-00-" + thread + ".jsonl"

	olderCodex = `{"timestamp":"2026-03-01T12:00:00Z","type":"session_meta","payload":{"id":"` + thread + `","cwd":"/work"}}
{"type":"turn_context","payload":{"model":"gpt-5"}}
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context>"}]}}
{"type":"event_msg","payload":{"type":"user_message","message":"Go"}}
{"type":"response_item","payload":{"type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"bash\",\"-lc\",\"ls\"]}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":"{\"output\":\"a.go\",\"metadata\":{\"exit_code\":0}}"}}
{"type":"event_msg","payload":{"type":"agent_message","message":"Done"}}
{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":30,"cached_input_tokens":20,"output_tokens":5}}}}
{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":30,"cached_input_tokens":20,"output_tokens":5}}}}
`
	claudeServerTool = `{"type":"user","sessionId":"s","timestamp":"2026-03-01T12:00:00Z","message":{"content":"Go"}}
{"type":"assistant","message":{"id":"m","content":[{"type":"server_tool_use","id":"c","name":"Bash","input":{"command":"ls"}}]}}
{"type":"assistant","message":{"id":"m","content":[{"type":"advisor_tool_result","tool_use_id":"c","content":{"type":"advisor_result","text":"a.go"}}]}}
{"type":"assistant","message":{"id":"m","model":"m","content":[{"type":"text","text":"Done"}],"usage":{"input_tokens":30,"output_tokens":5}}}
`
	geminiPrompt = `{"id":"1","timestamp":"2026-03-01T12:00:00Z","type":"user","content":"Go"}`
	geminiCall   = `{"id":"2","type":"gemini","toolCalls":[{"id":"c","name":"run_shell_command","args":{"command":"ls"},"status":"success","result":[{"functionResponse":{"response":{"output":"a.go"}}}]}]}`
	geminiAnswer = `{"id":"3","type":"gemini","content":"Done","tokens":{"input":30,"cached":20,"output":3,"thoughts":2}}`
	geminiLog    = `{"sessionId":"g"}` + "\n" + geminiPrompt + "\n" +
		geminiCall + "\n" + `{"id":"3","type":"gemini","content":"Do"}` + "\n" + geminiAnswer + "\n"

	opencodePrompt = `{"role":"user","time":{"created":1772366400000}}`
	opencodeAnswer = `{"role":"assistant","modelID":"m","time":{"created":1772366401000},"tokens":{"input":10,"output":5,"cache":{"read":20}}}`
	opencodeCall   = `{"type":"tool","tool":"bash","callID":"c","state":{"status":"completed","input":{"command":"ls"},"output":"a.go"}}`

	aiderChat = "\n# aider chat started at 2026-03-01 12:00:00\n\n#### Go  \n\nDone\n\n> Tokens: 30 sent, 5 received. Cost: $0.01 message, $0.01 session.  \n"
)

var conversation = []string{"user: Go", "tool: ls", "tool: a.go", "assistant: Done"}

func TestEveryFormatIsReadHoweverItIsSaved(t *testing.T) {
	const storage = ".local/share/opencode/storage/"
	for name, files := range map[string]map[string]string{
		"claude, API's tool": {".claude/projects/p/s.jsonl": claudeServerTool},
		"codex, older":       {".codex/sessions/2026/03/01/" + rollout: olderCodex},
		"codex, archived":    {".codex/archived_sessions/" + rollout: olderCodex},
		"codex, compressed":  {".codex/archived_sessions/" + rollout + ".zst": olderCodex},
		"gemini, log":        {".gemini/tmp/p/chats/session-g.jsonl": geminiLog},
		"gemini, document":   {".gemini/tmp/p/chats/session-g.json": `{"sessionId":"g","messages":[` + geminiPrompt + ",\n" + geminiCall + "," + geminiAnswer + "]}\n"},
		"opencode, files": {
			storage + "session/p/ses.json": `{"directory":"/work"}`, storage + "message/ses/m1.json": opencodePrompt, storage + "message/ses/m2.json": opencodeAnswer,
			storage + "part/m1/1.json": `{"type":"text","text":"Go"}`, storage + "part/m2/1.json": opencodeCall, storage + "part/m2/2.json": `{"type":"text","text":"Done"}`,
		},
		"aider": {"project/.aider.chat.history.md": aiderChat},
	} {
		for way, save := range map[string]func(string) string{
			"plain":        strings.Clone,
			"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			"blank lines":  func(text string) string { return "\n" + strings.TrimSpace(strings.ReplaceAll(text, "\n", "\n\n")) },
		} {
			t.Run(name+", "+way, func(t *testing.T) {
				h := newHome(t)
				h.from.Projects = []string{filepath.Join(h.dir, "project")}
				for path, content := range files {
					if content = save(content); strings.HasSuffix(path, ".zst") {
						content = string(zstd.EncodeTo(nil, []byte(content)))
					}
					h.put(path, content)
				}
				h.sync()
				want := conversation
				if name == "aider" {
					want = []string{"user: Go", "assistant: Done"}
				}
				require.Len(t, h.list(), 1)
				require.Equal(t, want, h.said(h.list()[0].ID))
				require.EqualValues(t, 35, h.spent().Tokens())
			})
		}
	}
}

func TestARolloutThatIsArchivedAndCompressedStaysOneSession(t *testing.T) {
	h := newHome(t)
	path := h.put(".codex/sessions/2026/03/01/"+rollout, olderCodex)
	h.sync()
	require.NoError(t, os.Remove(path))
	h.put(".codex/archived_sessions/"+rollout+".zst", string(zstd.EncodeTo(nil, []byte(olderCodex))))
	h.put(".codex/session_index.jsonl", `{"id":"`+thread+`","thread_name":"Listing"}`)
	h.sync()
	require.Equal(t, conversation, h.said("codex:"+thread))
	require.Equal(t, "Listing", h.list()[0].Title)
	require.EqualValues(t, 35, h.spent().Tokens())
}

func TestOpencodesDatabaseIsReadWhileItIsOpenAndLeftAsItWas(t *testing.T) {
	h := newHome(t)
	path := h.put(".local/share/opencode/opencode.db", "")
	db, err := sql.Open("sqlite3", path)
	require.NoError(t, err)
	_, err = db.Exec(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE TABLE part (id, message_id, time_updated, data);
		INSERT INTO session VALUES ('ses', NULL, '/work', 'T', 1, 1);
		INSERT INTO message VALUES ('m1', 'ses', 1, 1, '` + opencodePrompt + `'), ('m2', 'ses', 2, 2, '` + opencodeAnswer + `');
		INSERT INTO part VALUES (1, 'm1', 1, '{"type":"text","text":"Go"}'), (2, 'm2', 2, '` + opencodeCall + `')`)
	require.NoError(t, err)
	h.sync()
	require.Equal(t, conversation[:3], h.said("opencode:ses"))

	_, err = db.Exec(`INSERT INTO part VALUES (3, 'm2', 3, '{"type":"text","text":"Done"}')`)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	h.sync()
	require.Equal(t, conversation, h.said("opencode:ses"))
	require.EqualValues(t, 35, h.spent().Tokens())
	beside, _ := filepath.Glob(path + "*")
	require.Equal(t, []string{path}, beside)
}

// transcriptPlaces lists the files of each format.
var transcriptPlaces = [][]string{
	{claudeFile("s")}, {".codex/archived_sessions/" + rollout}, {".codex/archived_sessions/rollout-z.jsonl.zst"}, {".aider.chat.history.md"},
	{".gemini/tmp/p/chats/session-a.jsonl"}, {".gemini/tmp/p/chats/session-b.json"}, {".local/share/opencode/opencode.db"},
	{".local/share/opencode/storage/session/p/s.json", ".local/share/opencode/storage/message/s/m.json", ".local/share/opencode/storage/part/m/p.json"},
}

// Making files and a store would take most of the time, so an input goes to one
// format, and all inputs share a store that is emptied for each.
func FuzzTranscripts(f *testing.F) {
	for _, seed := range []string{olderCodex, geminiLog, opencodeCall, aiderChat, `{"type":"assistant","uuid":7,"message":{"content":[{"type":"tool_use","name":"Edit","input":[]}]}}`} {
		for place := range transcriptPlaces {
			f.Add(uint8(place), seed)
		}
	}
	f.Add(uint8(0), `{"type":"assistant","uuid":"u","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"`+"\x89"+`s"}}]}}`)
	dir := f.TempDir()
	s, err := Open(f.Context(), f.TempDir())
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, s.Close()) })
	var empty string
	require.NoError(f, s.db.QueryRow(`SELECT group_concat('DELETE FROM ' || name, ';') FROM sqlite_schema WHERE type = 'table'`).Scan(&empty))
	f.Fuzz(func(t *testing.T, place uint8, content string) {
		_, err := s.db.Exec("BEGIN; PRAGMA defer_foreign_keys = on; " + empty + "; COMMIT")
		require.NoError(t, err)
		h := homeWith(t, s, dir)
		h.from.Projects = []string{h.dir}
		for _, name := range transcriptPlaces[int(place)%len(transcriptPlaces)] {
			path := h.put(name, content)
			t.Cleanup(func() { require.NoError(t, os.Remove(path)) })
		}
		h.put(claudeFile("sound"), h.prompt("unharmed"))
		h.sync()
		require.Equal(t, []string{"user: unharmed"}, h.said("claude:sound"))
		for _, session := range h.list() {
			messages, err := h.Messages(t.Context(), session.ID, Page{})
			require.NoError(t, err)
			for _, m := range messages {
				require.True(t, m.Input == nil || json.Valid(m.Input) && utf8.Valid(m.Input), "%s", m.Input)
			}
		}
	})
}
