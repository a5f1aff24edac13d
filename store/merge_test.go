package store

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/claude"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A scriptedLine is a step in the log of an agent that has no quirks of its own.
type scriptedLine struct {
	Step       string
	At         int64
	Kind       transcript.Kind
	Text, Call string
	Tokens     int64
	// Undo is where the turns begin that the user takes back before this one.
	Undo *scriptedLine
}

type scriptedAgent struct {
	transcript.Reader
}

func (a scriptedAgent) Read(ctx context.Context, s transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	id, _, _ := strings.Cut(strings.TrimSuffix(s.Name, "/"), "+") // "s+1" is a further file of "s".
	return transcript.ReadLog(ctx, s, cursor, transcript.Session{NativeID: id}, &scriptedParser{})
}

type scriptedParser struct{}

func (*scriptedParser) Line(data []byte, b *transcript.Batch) error {
	var line scriptedLine
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	if line.Undo != nil {
		var from transcript.Batch
		from.Step(line.Undo.Step)
		from.Time(line.Undo.At)
		b.TakeBack(from.Here())
	}
	b.Time(line.At)
	b.Step(line.Step)
	if line.Call != "" {
		b.Result(line.Call, line.Text, false)
	} else {
		b.Say(line.Kind, line.Text)
	}
	b.Bill(transcript.Usage{Model: "m", Output: line.Tokens})
	return nil
}

func scriptedHome(t *testing.T) *home {
	h := newHome(t)
	h.from.Agents = onlyAgent(scriptedAgent{Reader: transcript.Of(claude.New())})
	return h
}

// version writes a log, and imports it.
func (h *home) version(id string, lines ...scriptedLine) {
	var content []byte
	for _, line := range lines {
		data, _ := json.Marshal(line)
		content = append(append(content, data...), '\n')
	}
	h.put(claudeFile(id), string(content))
	h.sync()
}

func asked(n int64, text string) scriptedLine {
	return scriptedLine{Step: fmt.Sprint(n), At: n * 1000, Text: text}
}

func answered(n int64, text string, tokens int64) scriptedLine {
	return scriptedLine{Step: fmt.Sprint(n), At: n * 1000, Kind: transcript.Answer, Text: text, Tokens: tokens}
}

func TestTheBetterVersionOfAMessageIsKept(t *testing.T) {
	long := strings.Repeat("output ", 1000)
	for name, c := range map[string]struct{ call, first, second, want string }{
		"completed":              {"", "Hel", "Hello", "Hello"},
		"an older copy":          {"", "Hello", "Hel", "Hello"},
		"a secret is now shown":  {"", "use [redacted] now", "use hunter2 now", "use [redacted] now"},
		"shown, and completed":   {"", "use [redacted] now", "use hunter2 now, please", "use [redacted] now, please"},
		"cut within a secret":    {"", "use sk-an", "use [redacted] now", "use [redacted] now"},
		"a secret is now hidden": {"", "use hunter2 now", "use [redacted] now", "use [redacted] now"},
		"masked":                 {"c", "a.go", "<masked>See the file.</masked>", "a.go"},
		"unmasked":               {"c", "<masked>", long, long},
	} {
		t.Run(name, func(t *testing.T) {
			h := scriptedHome(t)
			for _, text := range []string{c.first, c.second, c.first, c.second} {
				line := answered(2, text, 7)
				line.Call = c.call
				h.version("s", asked(1, "Go"), line, asked(3, "Thanks"))
			}
			said := h.said("claude:s")
			require.Len(t, said, 3)
			require.True(t, strings.HasSuffix(said[1], ": "+c.want), said[1])
			require.EqualValues(t, 7, h.spent().Tokens())
		})
	}
}

func TestAKeyThatIsLearnedOrForgottenDoublesNothing(t *testing.T) {
	const secret = "made-up-4f9Qz81LmXv0"
	h := scriptedHome(t)
	lines := []scriptedLine{asked(1, "try "+secret+" here"), answered(2, "Fine", 3)}
	h.version("s", lines...)
	require.NoError(t, h.Known().LearnKey(t.Context(), "KEY", time.Now(), secret))
	h.version("s", lines...)
	require.NoError(t, h.Known().ForgetKey(t.Context(), "KEY"))
	h.version("s", lines...)
	require.Equal(t, []string{"user: try [redacted] here", "assistant: Fine"}, h.said("claude:s"))
}

func TestASessionThatWentOnInTwoHomesKeepsEachSideTogether(t *testing.T) {
	h := newHome(t)
	h.from.Others = []string{filepath.Join(h.dir, "laptop")}
	shared := h.prompt("shared")
	here, there := h.prompt("here"), h.prompt("there")
	h.put(claudeFile("s"), shared+here+h.answer("done here"))
	h.put("laptop/"+claudeFile("s"), shared+there+h.answer("done there"))
	h.sync()
	require.Equal(t, []string{"user: shared", "user: here", "assistant: done here", "user: there", "assistant: done there"},
		h.said("claude:s"))
	require.EqualValues(t, 22, h.spent().Tokens())
	require.True(t, h.list()[0].Resumable)
	require.Zero(t, h.sync())
}

func (h *home) undone(id string) (texts []string) {
	messages, err := h.Conversation(h.Context(), id)
	require.NoError(h, err)
	for _, m := range messages {
		if m.Undone {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func TestTurnsThatWereTakenBackAreKeptAndMarked(t *testing.T) {
	wrong, right := asked(3, "wrong"), asked(5, "right")
	right.Undo = &wrong
	lines := []scriptedLine{asked(1, "start"), answered(2, "started", 1), wrong, answered(4, "oops", 1), right}
	for split := range len(lines) {
		h := scriptedHome(t)
		h.version("s", lines[:split]...)
		h.version("s", lines...)
		require.Equal(t, []string{"wrong", "oops"}, h.undone("claude:s"), split)
		h.version("s", lines[:4]...) // An older backup.
		require.Equal(t, []string{"wrong", "oops"}, h.undone("claude:s"), split)

		log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: "claude:s", RuntimeID: "claude"})
		require.NoError(t, err)
		earlier, err := log.Earlier(t.Context())
		require.NoError(t, err)
		require.NoError(t, log.Close())
		require.Len(t, earlier, 3)
		require.Equal(t, "right", earlier[2].Text)
	}

	h := scriptedHome(t)
	h.version("s+1", right) // The later file of the thread is read first.
	h.version("s", lines[:4]...)
	require.Equal(t, "start", h.list()[0].Title)
	require.Equal(t, "user: right", h.said("claude:s")[4])
}

func TestARunThatWasTakenBackInTheAgentIsMarked(t *testing.T) {
	h := scriptedHome(t)
	start := runtimes.RunStart{SessionID: "mine", RuntimeID: "claude", NativeID: "s", Input: runtimes.Input{Text: "wrong"}}
	log, err := h.Begin(t.Context(), start)
	require.NoError(t, err)
	require.NoError(t, log.Close())
	ended := now() + 1000
	require.NoError(t, h.exec(t.Context(), "test", `UPDATE runs SET ended_at = ?`, ended))
	wrong := scriptedLine{Step: "1", At: ended - 500, Text: "wrong"}
	h.version("s", wrong, scriptedLine{Step: "2", At: ended + 500, Text: "right", Undo: &wrong})
	require.Equal(t, []string{"user: wrong", "user: right"}, h.said("mine"))
	require.Equal(t, []string{"wrong"}, h.undone("mine"))
}

func TestAForkOutlivesItsParent(t *testing.T) {
	h := newHome(t)
	shared := h.prompt("shared") + h.answer("inherited answer")
	h.put(claudeFile("parent"), shared+h.prompt("only in the parent"))
	h.put(claudeFile("fork"), shared+h.prompt("other way")+h.answer("went"))
	h.sync()
	require.NoError(t, h.Link(t.Context(), "mine", "claude:parent", Fork))
	log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: "mine", RuntimeID: "claude", Input: runtimes.Input{Text: "hi"}})
	require.NoError(t, err)
	require.NoError(t, log.Close())
	want := map[string][]string{
		"claude:fork": {"user: shared", "assistant: inherited answer", "user: other way", "assistant: went"},
		"mine":        {"user: shared", "assistant: inherited answer", "user: only in the parent", "user: hi"},
	}
	for id, said := range want {
		require.Equal(t, said, h.said(id))
	}
	require.EqualValues(t, 22, h.spent().Tokens())

	require.NoError(t, h.Delete(t.Context(), "claude:parent"))
	h.put(claudeFile("late"), shared+h.prompt("late"))
	want["claude:late"] = []string{"user: shared", "assistant: inherited answer", "user: late"}
	h.sync()
	for id, said := range want {
		require.Equal(t, said, h.said(id))
	}
	require.Len(t, h.find(Search{Text: "inherited answer"}), 3)
	require.EqualValues(t, 11, h.spent().Tokens())
}

func TestAForkDoesNotCopyWhatItsParentWithheld(t *testing.T) {
	h := newHome(t)
	shared := h.prompt("shared")
	h.put(claudeFile("parent"), shared)
	h.sync()
	require.NoError(t, h.RestrictImport(t.Context(), "claude:parent"))
	require.NoError(t, h.Delete(t.Context(), "claude:parent"))
	h.put(claudeFile("fork"), shared+h.prompt("own"))
	h.sync()
	require.Equal(t, []string{"user: own"}, h.said("claude:fork"))
}

func TestADeleteTakesTheSessionsSettingsAndShrinksTheFile(t *testing.T) {
	h := newHome(t)
	for _, id := range []string{"a", "b"} {
		var noise strings.Builder
		for i := range 100_000 {
			fmt.Fprint(&noise, i*i*7919%1000003, " ")
		}
		h.put(claudeFile(id), h.answer(noise.String()))
		require.NoError(t, h.SetSetting(t.Context(), "window.draft.claude:"+id, "{}"))
	}
	h.sync()
	log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: "busy", RuntimeID: "bash"})
	require.NoError(t, err)
	require.ErrorIs(t, h.Delete(t.Context(), "claude:a", "busy"), runtimes.ErrBusy)
	require.NoError(t, log.Close())
	require.NoError(t, h.Delete(t.Context())) // It empties the log.
	for left, id := range []string{"claude:a", "claude:b"} {
		settings, err := h.Settings(t.Context(), "window.")
		require.NoError(t, err)
		require.Len(t, settings, 2-left)
		before := len(h.bytes())
		require.NoError(t, h.Delete(t.Context(), id))
		require.Less(t, len(h.bytes()), before-200_000)
	}
}

func TestSessionsThatExistNowhereElseAreCounted(t *testing.T) {
	h := newHome(t)
	first := h.prompt("first")
	h.put(claudeFile("whole"), h.prompt("whole"))
	h.put(claudeFile("cut"), first+h.answer("cut off"))
	gone := h.put(claudeFile("gone"), h.prompt("gone"))
	h.sync()
	h.put(claudeFile("cut"), first)
	require.NoError(t, os.Remove(gone))
	for range 2 { // Before an import has seen it, and after.
		count, err := h.Irreplaceable(t.Context(), h.from, h.list())
		require.NoError(t, err)
		require.Equal(t, 2, count)
		h.sync()
	}
}

func TestWhatIsNotUnderstoodOrNotListedIsReported(t *testing.T) {
	h := newHome(t)
	unknown := h.put(claudeFile("unknown"), `{"kind":"message","body":"a format of the future"}`+"\n")
	h.put(claudeFile("empty"), "")
	h.put(claudeFile("silent"), h.answer("nobody asked"))
	h.put(".local/share/opencode/opencode.db", "no database")
	h.sync()
	covered, err := h.Coverage(t.Context())
	require.NoError(t, err)
	require.Equal(t, []Problem{{Path: unknown, Cause: notUnderstood}}, covered[0].Problems)
	require.Contains(t, covered[1].Problems[0].Cause, "opencode.db")
	require.False(t, h.list()[0].Resumable)
	require.EqualValues(t, 11, h.spent().Tokens())
}

func TestAPageIsTheEndOfTheWhole(t *testing.T) {
	h := newHome(t)
	var main string
	for turn := range 12 {
		main += h.prompt(fmt.Sprint("turn ", turn)) + h.line("assistant", object{"id": fmt.Sprint(turn), "content": []object{
			{"type": "tool_use", "id": fmt.Sprint("call", turn), "name": "Task", "input": object{}},
		}})
		if turn%3 == 2 {
			long := strings.Repeat("subagent ", 5000)
			h.put(claudeFile(fmt.Sprint("s/subagents/agent-", turn)), h.prompt("task")+h.answer(long)+h.answer(long)+h.answer(long))
		}
		main += h.line("user", object{"content": []object{
			{"type": "tool_result", "tool_use_id": fmt.Sprint("call", turn), "content": strings.Repeat("output ", 900*turn)},
		}})
	}
	h.put(claudeFile("s"), main)
	h.sync()
	whole, err := h.Conversation(t.Context(), "claude:s")
	require.NoError(t, err)
	require.Len(t, whole, 52)
	for limit := 1; limit <= len(whole); limit++ {
		page, err := h.Messages(t.Context(), "claude:s", Page{Limit: limit})
		require.NoError(t, err)
		require.True(t, assert.ObjectsAreEqual(whole[len(whole)-limit:], page), limit)
	}
}

func BenchmarkMessagesOfALongSession(b *testing.B) {
	s, err := Open(b.Context(), b.TempDir())
	require.NoError(b, err)
	defer s.Close()
	dir := b.TempDir()
	var log strings.Builder
	for i := range int64(50_000) {
		data, _ := json.Marshal(asked(i+1, strings.Repeat(fmt.Sprint("message ", i, " "), 100)))
		log.Write(append(data, '\n'))
	}
	path := filepath.Join(dir, claudeFile("s"))
	require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(b, os.WriteFile(path, []byte(log.String()), 0o600))
	agent := scriptedAgent{Reader: transcript.Of(claude.New())}
	_, err = s.Import(b.Context(), Sources{Agents: onlyAgent(agent), Homes: transcript.Homes{Others: []string{dir}}}, nil)
	require.NoError(b, err)
	for name, page := range map[string]Page{"whole": {}, "limit": {Limit: 10}, "chat": {Limit: 301, AllRuns: true}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := s.Messages(b.Context(), "claude:s", page)
				require.NoError(b, err)
			}
		})
	}
}

func TestInheritedImagesOutliveTheirSessions(t *testing.T) {
	h := newHome(t)
	images := []runtimes.Image{{MediaType: "image/png", Data: []byte("\x89PNG")}}
	ids := []string{"parent", "fork", "its fork"}
	for i, id := range ids {
		input := runtimes.Input{Text: id, Images: images}
		if i > 0 {
			input.Images = nil
			require.NoError(t, h.Link(t.Context(), id, ids[i-1], Fork))
		}
		log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: id, RuntimeID: "http", Input: input})
		require.NoError(t, err)
		require.NoError(t, log.Close())
	}
	for _, id := range ids[:2] {
		require.NoError(t, h.Delete(t.Context(), id))
		messages, err := h.Conversation(t.Context(), "its fork")
		require.NoError(t, err)
		require.Len(t, messages, 3)
		require.Equal(t, 1, messages[0].ImageCount)
		kept, err := h.Images(t.Context(), messages[0].ID)
		require.NoError(t, err)
		require.Equal(t, images, kept)
	}
}

func TestAForkFromAnEarlierTurnHasTakenBackTheLaterOnes(t *testing.T) {
	h := scriptedHome(t)
	later, own := asked(2, "later"), asked(3, "own")
	own.Undo = &later
	h.version("parent", asked(1, "first"), later)
	h.version("fork", scriptedLine{At: 2500}, own)
	require.NoError(t, h.Link(t.Context(), "claude:fork", "claude:parent", Fork))
	require.Empty(t, h.undone("claude:parent"))
	require.Equal(t, []string{"later"}, h.undone("claude:fork"))
	require.NoError(t, h.Delete(t.Context(), "claude:parent"))
	require.Equal(t, []string{"later"}, h.undone("claude:fork"))
}
