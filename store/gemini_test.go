package store

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// geminiSays returns a message of Gemini CLI's log, whose id is also its second.
func geminiSays(id int, kind, text string, more ...string) string {
	return fmt.Sprintf(`{"id":"%d","timestamp":"2026-03-01T12:00:%02dZ","type":%q,"content":[{"text":%q}]%s}`,
		id, id, kind, text, strings.Join(more, ""))
}

func TestGeminisLogKeepsWhatLeftItsContext(t *testing.T) {
	const (
		billed  = `,"tokens":{"input":10,"output":1}`
		edit    = `,"toolCalls":[{"id":"c","name":"replace","args":{"file_path":"a"},"status":"success","result":"Replaced."}]`
		summary = "<state_snapshot>Renamed.</state_snapshot>"
		noted   = "system: Gemini CLI summarised the conversation to make room.\n\n" + summary
	)
	start := []string{`{"sessionId":"g"}`, geminiSays(1, "user", "Rename it"), geminiSays(2, "gemini", "Done", billed)}
	compressed := []string{
		geminiSays(3, "user", summary), geminiSays(4, "gemini", "Got it. Thanks for the additional context!"),
		geminiSays(5, "user", "Rename it"), geminiSays(6, "gemini", "Done"),
	}
	again := geminiSays(9, "user", "Rename it")
	for name, c := range map[string]struct{ lines, want, undone []string }{
		"compression by a patch": {
			lines: append(compressed, `{"$patch":{"removeIds":["1","2"]}}`, again),
			want:  []string{noted, "user: Rename it"},
		},
		"compression by a new list": {
			lines: []string{`{"$set":{"messages":[` + strings.Join(compressed, ",") + `]}}`, again},
			want:  []string{noted, "user: Rename it"},
		},
		"masking": {
			lines: []string{
				geminiSays(3, "gemini", "", edit),
				`{"$patch":{"updates":[{"id":"3","toolCalls":[{"id":"c","result":"<tool_output_masked>"}]}]}}`,
			},
			want: []string{"tool: a", "tool: Replaced."},
		},
		"Esc after an edit": {
			lines: []string{geminiSays(3, "user", "Edit"), geminiSays(4, "gemini", "", edit), `{"$rewindTo":"3"}`},
			want:  []string{"user: Edit", "tool: a", "tool: Replaced."},
		},
		"the user's rewind": {
			lines:  []string{geminiSays(3, "user", "Undo me"), geminiSays(4, "gemini", "Oh"), `{"$rewindTo":"3"}`, again},
			want:   []string{"user: Undo me", "assistant: Oh", "user: Rename it"},
			undone: []string{"Undo me", "Oh"},
		},
		"words that are not the user's": {
			lines: []string{
				geminiSays(3, "user", "Here is the user's editor context as a JSON object.\n{}"),
				geminiSays(4, "user", "Test it\n<hook_context>Be brief.</hook_context>"),
			},
			want: []string{"user: Test it"},
		},
	} {
		for _, followed := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", followed: ", followed), func(t *testing.T) {
				h, log := newHome(t), ""
				for _, line := range append(start[:3:3], c.lines...) {
					log += line + "\n"
					h.put(".gemini/tmp/p/chats/session-g.jsonl", log)
					if followed {
						h.sync()
					}
				}
				h.sync()
				require.Equal(t, append([]string{"user: Rename it", "assistant: Done"}, c.want...), h.said("gemini:g"))
				require.Equal(t, c.undone, h.undone("gemini:g"))
				require.Equal(t, "Rename it", h.list()[0].Title)
				require.EqualValues(t, 11, h.spent().Tokens())
			})
		}
	}
}

func TestAnOlderGeminiSessionFindsItsFolderByItsHash(t *testing.T) {
	h := newHome(t)
	known, mentioned, private := t.TempDir(), t.TempDir(), t.TempDir()
	h.from.Projects, h.from.Excluded = []string{known}, []string{private}
	for id, c := range map[string]struct{ dir, prompt string }{
		"known":     {known, "Go"},
		"mentioned": {mentioned, "Look at " + mentioned + "/a.go, please"},
		"private":   {private, "Go on"},
	} {
		path := fmt.Sprintf(".gemini/tmp/%x/chats/session-%s.json", sha256.Sum256([]byte(c.dir)), id)
		h.put(path, `{"sessionId":"`+id+`","messages":[`+geminiSays(len(id), "user", c.prompt)+`]}`)
	}
	h.sync()
	dirs := map[string]string{}
	for _, session := range h.list() {
		dirs[session.NativeID] = session.Dir
	}
	require.Equal(t, map[string]string{"known": known, "mentioned": mentioned}, dirs)
}
