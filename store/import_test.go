package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

func TestImportsInStepsEqualOneImport(t *testing.T) {
	for seed := range uint64(8) {
		r, h := rand.New(rand.NewPCG(seed, 0)), newHome(t)
		name, whole, written := claudeFile("s"), h.prompt("first"), 0
		for step := range 30 {
			switch r.IntN(8) {
			case 0:
				written = 0 // It is being copied anew.
			case 1:
				require.NoError(t, os.RemoveAll(filepath.Join(h.dir, name)))
				name = fmt.Sprintf(".claude/projects/moved-%d/s.jsonl", step)
			case 2:
				whole += "{\"type\":\"assis\n\r\n"
			default:
				whole += h.prompt(fmt.Sprint("prompt ", step)) + h.answer(strings.Repeat("é", r.IntN(20000)))
			}
			written += r.IntN(len(whole) - written + 1) // It ends anywhere, also within a character.
			h.put(name, whole[:written])
			h.sync()
		}
		h.put(name, whole)
		h.sync()
		require.Zero(t, h.sync())

		fresh := homeAt(t, h.dir)
		fresh.sync()
		require.Equal(t, fresh.said("claude:s"), h.said("claude:s"), "seed %d", seed)
		require.Equal(t, fresh.list(), h.list(), "seed %d", seed)
		require.Len(t, h.find(Search{Text: "prompt"}), strings.Count(whole, `"prompt `))
		require.Equal(t, int64(11*strings.Count(whole, `"assistant"`)), h.spent().Tokens())
		coverage, err := h.Coverage(t.Context())
		require.NoError(t, err)
		require.Equal(t, strings.Count(whole, "assis\n"), coverage[0].UnreadableLines)
	}
}

func TestAnAppendedFileIsReadFromWhereItEnded(t *testing.T) {
	h := newHome(t)
	padding := strings.Repeat(" ", 8<<10) + "\n"
	start := padding + h.prompt("old") + padding
	h.put(claudeFile("s"), start)
	h.sync()
	// Only a read of the old bytes could find this change.
	h.put(claudeFile("s"), strings.Replace(start, "old", "odd", 1)+h.answer("new"))
	h.sync()
	require.Equal(t, []string{"user: old", "assistant: new"}, h.said("claude:s"))
}

func TestAnImportThatIsCutOffGoesOn(t *testing.T) {
	h := newHome(t)
	const sessions = 2000 // More than one transaction.
	for i := range sessions {
		h.put(claudeFile(fmt.Sprint(i)), h.prompt("question")+h.answer("reply"))
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := h.Import(ctx, h.from, func(Progress) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	done := len(h.list())
	require.True(t, 0 < done && done < sessions, done)

	require.Equal(t, sessions-done, h.sync())
	require.Len(t, h.find(Search{Text: "reply"}), sessions)
	require.EqualValues(t, 11*sessions, h.spent().Tokens())
}

func TestImportsAtOnceCountOnce(t *testing.T) {
	h := newHome(t)
	for i := range 50 {
		h.put(claudeFile(fmt.Sprint(i)), h.answer("reply"))
	}
	var imports sync.WaitGroup
	for range 4 {
		other := *h
		other.Store = open(t, filepath.Dir(h.Path()))
		imports.Go(func() { other.sync() })
	}
	imports.Wait()
	require.EqualValues(t, 11*50, h.spent().Tokens())
}

func TestAnImportSaysThatItWaitsForAnother(t *testing.T) {
	h := newHome(t)
	h.put(claudeFile("s"), h.prompt("Go"))
	unlock, err := h.lockHistory(t.Context(), nil)
	require.NoError(t, err)
	var reports []Progress
	changed, err := h.Import(t.Context(), h.from, func(p Progress) {
		reports = append(reports, p)
		unlock()
	})
	require.NoError(t, err)
	require.Equal(t, 1, changed)
	require.Equal(t, []Progress{{Waiting: true}}, reports)
}

func TestForksAndSubagentsCountWhatIsTheirOwn(t *testing.T) {
	h := newHome(t)
	shared := h.prompt("shared") + h.answer("shared answer")
	h.put(claudeFile("parent"), shared)
	h.put(claudeFile("parent/subagents/agent-1"), shared+h.prompt("task")+h.answer("report"))
	h.put(claudeFile("fork"), shared+h.prompt("other way")+h.answer("went"))
	h.sync()

	require.Equal(t, []string{"user: shared", "assistant: shared answer", "user: task", "assistant: report"}, h.said("claude:parent"))
	require.Equal(t, []string{"user: shared", "assistant: shared answer", "user: other way", "assistant: went"},
		h.said("claude:fork"))
	require.Len(t, h.find(Search{Text: "shared answer"}), 1)
	require.EqualValues(t, 33, h.spent().Tokens())
	links, err := h.Links(t.Context(), "claude:fork")
	require.NoError(t, err)
	require.Equal(t, []Link{{Fork, true, "claude:parent", "claude", "parent", "shared"}}, links)
}

func TestARunThatIsFoundOnDiskIsOneSession(t *testing.T) {
	h := newHome(t)
	log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: "mine", RuntimeID: "claude", Input: runtimes.Input{Text: "hello"}})
	require.NoError(t, err)
	h.clock = time.Now()
	onDisk := h.prompt("hello") + h.answer("hi")
	h.put(claudeFile("native"), onDisk)
	h.sync() // The agent has yet to tell its id.
	log.Save(runtimes.SessionState{NativeID: "native"})
	log.Record(runtimes.Event{Body: runtimes.TextDelta{Text: "hi", PartID: "1"}})
	log.Record(runtimes.Event{Body: runtimes.Usage{InputTokens: 1, OutputTokens: 10}})
	require.NoError(t, log.Close())
	_, err = h.db.Exec(`UPDATE runs SET ended_at = ?`, h.tick().UnixMilli())
	require.NoError(t, err)

	h.put(claudeFile("native"), onDisk+h.prompt("in a terminal")+h.answer("fine"))
	h.sync()
	require.Len(t, h.list(), 1)
	require.Equal(t, []string{"user: hello", "assistant: hi", "user: in a terminal", "assistant: fine"}, h.said("mine"))
	require.Len(t, h.find(Search{Text: "hello"}), 1)
	require.EqualValues(t, 22, h.spent().Tokens())
}

func TestARunThroughAnotherRuntimeIsOneSessionToo(t *testing.T) {
	h := newHome(t)
	const nativeID = "0b6c7e1a-77"
	log, err := h.Begin(t.Context(), runtimes.RunStart{SessionID: "mine", RuntimeID: "acp", Input: runtimes.Input{Text: "hello"}})
	require.NoError(t, err)
	h.clock = time.Now()
	onDisk := h.prompt("hello") + h.answer("hi")
	log.Save(runtimes.SessionState{NativeID: nativeID})
	log.Record(runtimes.Event{Body: runtimes.Usage{InputTokens: 1, OutputTokens: 10}})
	require.NoError(t, log.Close())
	_, err = h.db.Exec(`UPDATE runs SET ended_at = ?`, h.tick().UnixMilli())
	require.NoError(t, err)

	h.put(claudeFile(nativeID), onDisk)
	h.sync()
	require.Len(t, h.list(), 1)
	require.EqualValues(t, 11, h.spent().Tokens())

	require.NoError(t, h.Delete(t.Context(), "mine"))
	h.put(claudeFile(nativeID), onDisk+h.prompt("more"))
	h.sync()
	require.Empty(t, h.list())
}

func TestASessionOutlivesItsSource(t *testing.T) {
	h := newHome(t)
	path := h.put(claudeFile("s"), h.prompt("keep me"))
	h.sync()
	require.True(t, h.list()[0].Resumable)
	require.NoError(t, os.Remove(path))
	h.sync()
	require.False(t, h.list()[0].Resumable)
	require.Len(t, h.find(Search{Text: "keep"}), 1)
}

func TestSecretsAreNeverStored(t *testing.T) {
	h := newHome(t)
	secrets := []string{"from-the-environment", "from-the-keyring", "sk-ant-api03-" + strings.Repeat("aB3x", 20)}
	h.from.Environ = append(h.from.Environ, "MY_TOKEN="+secrets[0])
	require.NoError(t, h.Known().LearnKey(t.Context(), "KEY", time.Now(), secrets[1]))
	text := strings.Join(secrets, " ")
	h.put(claudeFile("s"), h.prompt(text)+h.line("assistant", object{"content": []object{
		{"type": "tool_use", "id": "t", "name": "Write", "input": object{"file_path": "a", "content": text}},
	}})+`{"type":"ai-title","aiTitle":"`+text+"\"}\n")
	h.sync()

	messages, err := h.Messages(t.Context(), "claude:s", Page{})
	require.NoError(t, err)
	require.True(t, strings.Contains(messages[0].Text, "[redacted]") && strings.Contains(messages[1].Text, "[redacted]"))
	for _, secret := range secrets {
		require.NotContains(t, fmt.Sprint(h.list(), messages, string(messages[1].Input))+h.bytes(), secret)
	}
}

func TestADeletedSessionIsGoneForGood(t *testing.T) {
	h := newHome(t)
	deleting := h.prompt("xylophone") + h.answer(strings.Repeat("filler ", 50000))
	h.put(claudeFile("deleting"), deleting)
	h.put(claudeFile("kept"), h.prompt("marimba"))
	h.sync()
	require.Contains(t, h.bytes(), "xylophone")

	require.NoError(t, h.Delete(t.Context(), "claude:deleting"))
	require.False(t, strings.Contains(h.bytes(), "xylophone"))
	h.put(claudeFile("deleting"), deleting+h.prompt("xylophone again"))
	h.put(claudeFile("deleting/subagents/agent-1"), h.answer("xylophone"))
	h.sync()
	require.Len(t, h.list(), 1)
	require.Empty(t, h.find(Search{Text: "xylophone"}))
	require.Len(t, h.find(Search{Text: "marimba"}), 1)
	require.Zero(t, h.spent().Tokens())
}

func TestExcludedFoldersAndOtherHomes(t *testing.T) {
	h, other := newHome(t), newHome(t)
	both := h.prompt("on both machines") + h.answer("once")
	h.put(claudeFile("both"), both)
	other.put(claudeFile("both"), both)
	other.clock = h.clock
	other.put(claudeFile("far"), other.prompt("elsewhere"))
	h.from.Others, h.from.Excluded = []string{other.dir}, []string{"/work", "/work/sho"}
	h.sync()
	require.Empty(t, h.list())

	h.from.Excluded = h.from.Excluded[1:]
	require.NoError(t, h.Reconsider(t.Context()))
	h.sync()
	resumable := map[string]bool{}
	for _, session := range h.list() {
		resumable[session.NativeID] = session.Resumable
	}
	require.Equal(t, map[string]bool{"both": true, "far": false}, resumable)
	require.EqualValues(t, 11, h.spent().Tokens())
}

func TestWatchFollowsFoldersThatAreYetToBeMade(t *testing.T) {
	h := newHome(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	first, second := h.prompt("one"), h.answer("two")
	require.NoError(t, transcript.Watch(ctx, func() []transcript.Pattern {
		return h.from.Agents[0].PatternsIn(must(h.Places(t.Context(), h.from)))
	}, func([]transcript.Pattern) {
		h.sync()
		switch len(h.said("claude:s")) {
		case 0:
			h.put(claudeFile("s"), first)
		case 1:
			h.put(claudeFile("s"), first+second)
		default:
			cancel()
		}
	}))
	require.Len(t, h.said("claude:s"), 2)
}
