package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/sources/custom"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// ownSource reads files that hold what a transform would return.
func ownSource(name, glob string) transcript.Agent {
	asItIs := func(_ context.Context, state []byte) ([]byte, error) {
		var file struct{ Text string }
		err := json.Unmarshal(state, &file)
		return []byte(file.Text), err
	}
	return transcript.Agent{ID: name, Reader: custom.Reader{Name: name, Glob: glob, Transform: asItIs}}
}

// A chat is a file of ownSource's. Each of its turns takes 10 tokens.
type chat struct {
	hasIDs bool
	at     any
	// texts are prompts and answers in turn.
	texts []string
}

func (c chat) String() string {
	var messages []object
	for i, text := range c.texts {
		m := object{"role": "user", "text": text, "time": c.at}
		if i%2 == 1 {
			m["role"] = "assistant"
			m["usage"] = object{"model": "m", "inputTokens": 10}
		}
		if c.hasIDs {
			m["id"] = fmt.Sprint(i + 1)
		}
		messages = append(messages, m)
	}
	return string(must(json.Marshal(object{"messages": messages})))
}

func (h *home) addHome() *home {
	other := homeWith(h.T, h.Store, h.TempDir())
	h.from.Others = append(h.from.Others, other.dir)
	return other
}

func TestTwoSourcesOfTheUsersShareNoSteps(t *testing.T) {
	h := newHome(t)
	h.from.Agents = []transcript.Agent{ownSource("one", "~/one/*"), ownSource("two", "~/two/*")}
	for _, dir := range []string{"one/", "two/"} {
		h.put(dir+"a", chat{texts: []string{"Hi", "Hello"}}.String())
		h.put(dir+"b", chat{hasIDs: true, texts: []string{"Hi", "Hello"}}.String())
	}
	h.sync()
	require.EqualValues(t, 40, h.spent().Tokens())
}

func TestCountedIDsMakeNoCopy(t *testing.T) {
	h := newHome(t)
	h.from.Agents = []transcript.Agent{ownSource("own", "~/*")}
	h.put("first", chat{hasIDs: true, texts: []string{"Test", "Done"}}.String())
	h.put("prompt", chat{hasIDs: true, texts: []string{"Lint", "Done"}}.String())
	h.put("answer", chat{hasIDs: true, texts: []string{"Test", "Failed"}}.String())
	h.put("monday", chat{hasIDs: true, at: 1772445600, texts: []string{"Test", "Done"}}.String())
	h.put("tuesday", chat{hasIDs: true, at: 1772532000, texts: []string{"Test", "Done"}}.String())
	h.put("fork", chat{hasIDs: true, texts: []string{"Test", "Done", "Again", "Done"}}.String())
	h.sync()
	require.Len(t, h.list(), 6)
	for _, session := range h.list() {
		require.EqualValues(t, 10, h.usageOf(session.ID).InputTokens, session.ID)
	}
}

func TestAMessageThatGrowsOrGainsATimeCountsOnce(t *testing.T) {
	const long = "An answer that is long enough to be known by its start, whatever follows"
	for _, versions := range [][]chat{
		{{hasIDs: true, at: 1772445600, texts: []string{"Hi", "He"}}, {hasIDs: true, at: 1772445600, texts: []string{"Hi", "Hello"}}},
		{{texts: []string{"Hi", long}}, {texts: []string{"Hi", long + " it"}}},
		{{texts: []string{"Hi", "Hello"}}, {at: 1772445600, texts: []string{"Hi", "Hello"}}},
	} {
		h := newHome(t)
		h.from.Agents = []transcript.Agent{ownSource("own", "~/*")}
		for _, version := range versions {
			h.put("a", version.String())
			h.sync()
		}
		require.Equal(t, []string{"user: Hi", "assistant: " + versions[1].texts[1]}, h.said("own:a"))
		require.EqualValues(t, 10, h.spent().Tokens())
	}
}

func TestAFilesNameInAnAddedHomeMakesNoCopy(t *testing.T) {
	h := newHome(t)
	shared := t.TempDir()
	h.from.Agents = []transcript.Agent{ownSource("own", "~/*"), ownSource("shared", filepath.ToSlash(shared)+"/*")}
	other, backup := h.addHome(), h.addHome()
	backup.put("a", chat{texts: []string{"Mine", "Yes"}}.String())
	other.put("a", chat{texts: []string{"Theirs", "Yes"}}.String())
	h.tick()
	h.put("a", chat{texts: []string{"Mine", "Yes"}}.String())
	homeWith(t, h.Store, shared).put("a", chat{texts: []string{"Ours", "Yes"}}.String())
	h.sync()
	require.Len(t, h.list(), 3)
	require.Equal(t, []string{"user: Mine", "assistant: Yes"}, h.said("own:a"))
	require.EqualValues(t, 30, h.spent().Tokens())

	backup.put("a", chat{texts: []string{"Mine", "Yes", "More", "Yes"}}.String())
	h.sync()
	require.Len(t, h.list(), 4, "a copy that went on is a fork")
	require.EqualValues(t, 40, h.spent().Tokens())

	require.NoError(t, h.Delete(t.Context(), "own:a"))
	h.addHome().put("a", chat{texts: []string{"Mine", "Yes", "Else", "Yes"}}.String())
	h.sync()
	require.Len(t, h.list(), 3, "a copy brings no deleted session back")
	h.addHome().put("a", chat{texts: []string{"Unrelated", "Yes"}}.String())
	h.sync()
	require.Len(t, h.list(), 4)
}

// putGoose writes the first session of a day, which takes 10 tokens.
func (h *home) putGoose(prompt string, at int) {
	db, err := sql.Open("sqlite3", h.put(".local/share/goose/sessions/sessions.db", ""))
	require.NoError(h, err)
	defer db.Close()
	_, err = db.ExecContext(h.Context(), fmt.Sprintf(`
		CREATE TABLE sessions AS SELECT '20260302_1' id, datetime(%[1]d, 'unixepoch') created_at,
			datetime(%[1]d, 'unixepoch') updated_at, 10 accumulated_total_tokens, 10 accumulated_input_tokens;
		CREATE TABLE messages AS SELECT 1 id, '20260302_1' session_id, 'user' role, %[1]d created_timestamp,
			'[{"type":"text","text":%[2]q}]' content_json`, at, prompt))
	require.NoError(h, err)
}

func TestGoosesSessionsOfOneDayStayApartBetweenHomes(t *testing.T) {
	h := newHome(t)
	h.addHome().putGoose("Theirs", 1772445600)
	h.sync()
	h.putGoose("Mine", 1772449200)
	h.addHome().putGoose("Mine", 1772449200)
	h.sync()
	require.Len(t, h.list(), 2)
	require.Equal(t, []string{"user: Mine"}, h.said("goose:20260302_1"))
	require.EqualValues(t, 20, h.spent().Tokens())
}

func TestGoosesSessionsOfOneDayStayApartBetweenMachines(t *testing.T) {
	for _, homeIsFirst := range []bool{true, false} {
		near, far := newHome(t), newHome(t)
		near.from.Others = []string{far.dir}
		near.putGoose("Mine", 1772449200)
		far.putGoose("Theirs", 1772445600)
		if homeIsFirst {
			near.sync()
		}
		near.take("wsl", far)
		near.sync()
		require.Len(t, near.list(), 2)
		require.Equal(t, []string{"user: Mine"}, near.said("goose:20260302_1"))
		require.EqualValues(t, 20, near.spent().Tokens())
	}
}
