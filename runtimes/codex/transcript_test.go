package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// readByLine writes a rollout a line at a time, and reads on after each.
func readByLine(t *testing.T, lines ...string) (messages []transcript.Message, cursors string) {
	path := filepath.Join(t.TempDir(), "rollout-s.jsonl")
	var content, cursor []byte
	for i, line := range lines {
		content = fmt.Appendf(content, `{"timestamp":"2026-09-01T10:00:00Z","ordinal":%d,%s}`+"\n", i, line)
		require.NoError(t, os.WriteFile(path, content, 0o600))
		source, _ := transcript.File(path)
		for b, err := range (history{}).Read(t.Context(), source, cursor) {
			require.NoError(t, err)
			require.Zero(t, b.Unreadable)
			messages = append(messages, b.Messages...)
			cursor = b.Cursor
			cursors += string(cursor)
		}
	}
	return messages, cursors
}

const paginatedHeader = `"type":"session_meta","payload":{"id":"s","history_mode":"paginated"}`

func TestTheCursorHasNothingOfAnOpenCall(t *testing.T) {
	messages, cursors := readByLine(t, paginatedHeader,
		`"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"c",`+
			`"input":"tools.exec_command({cmd: 'login private'}); tools.exec_command({cmd: 'rm private'})"}`,
		`"type":"event_msg","payload":{"type":"item_completed",`+
			`"item":{"type":"CommandExecution","id":"i","command":["sh","-c","login private"]}}`,
		`"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"c","output":"command rejected"}`,
	)
	require.NotContains(t, cursors, "private")
	require.Len(t, messages, 4)
	require.Equal(t, "rm private", messages[2].Preview.Command, "the refusal is still found")
	require.True(t, messages[3].Failed)
}

func TestASubagentsAnswerIsNotTheUsersPrompt(t *testing.T) {
	const message = `"type":"response_item","payload":{"type":"agent_message",` +
		`"content":[{"type":"input_text","text":"Message Type: FINAL_ANSWER"}]}`
	messages, _ := readByLine(t, paginatedHeader, message)
	require.Equal(t, transcript.Notice, messages[0].Kind)

	const subagent = `"type":"session_meta","payload":{"id":"sub","session_id":"s","source":{"subagent":"other"}}`
	messages, _ = readByLine(t, subagent, message)
	require.Equal(t, transcript.Prompt, messages[0].Kind)
}
