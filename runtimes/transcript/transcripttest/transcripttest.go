// Package transcripttest is the conformance suite for a [transcript.Reader]. It runs on
// recordings of an agent's own files, and needs neither the agent nor a store.
package transcripttest

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Run checks a reader against each of the [Recordings] in a folder.
func Run(t *testing.T, reader transcript.Reader, dir string) {
	t.Run("an empty home has no sources", func(t *testing.T) {
		require.Empty(t, list(t, reader, placeAt(t.TempDir())))
		require.Empty(t, list(t, reader, transcript.Place{}))
	})
	for _, recording := range Recordings(t, dir) {
		s := suite{reader: reader, recording: recording}
		t.Run(filepath.Base(recording.Dir), func(t *testing.T) {
			t.Run("it finds the words, tools, folders and tokens", s.findsTheSessions)
			t.Run("messages and requests are well formed", s.isWellFormed)
			t.Run("a copy has the same names and keys", s.readsACopyTheSame)
			t.Run("every source is watched", s.watchesEverySource)
			t.Run("it changes no file", s.changesNoFile)
			t.Run("a growing log only adds", s.followsAGrowingLog)
			t.Run("an unknown format is reported", s.reportsAnUnknownFormat)
		})
	}
}

type suite struct {
	reader    transcript.Reader
	recording Recording
}

func (s suite) findsTheSessions(t *testing.T) {
	want, _ := json.MarshalIndent(s.recording.Want, "", "  ")
	sessions := sessionsIn(t, s.reader, s.recording.Unpack(t))
	for id, session := range sessions {
		if s.recording.Want[id].Details == nil {
			session.Details = nil
			sessions[id] = session
		}
	}
	got, _ := json.MarshalIndent(sessions, "", "  ")
	require.Equal(t, string(want), string(got))
}

func (s suite) isWellFormed(t *testing.T) {
	names := map[string]bool{}
	for _, source := range list(t, s.reader, s.recording.Unpack(t)) {
		require.False(t, names[source.Name], "two sources are named %s", source.Name)
		names[source.Name] = true
		r := read(t, s.reader, source)
		require.Zero(t, r.unreadable, source.Name)
		require.True(t, len(r.messages) > 0 || r.blank, "%s has no message, and is not Blank", source.Name)
		if r.Subagent == "" {
			id := cmp.Or(r.NativeID, source.Name)
			require.Contains(t, source.Name, id[:min(len(id), 8)])
		}
		checkMessages(t, r)
		for _, u := range r.requests {
			require.NotZero(t, u.Key, "a request needs a key, or it would be counted again")
			require.Positive(t, u.At)
			require.GreaterOrEqual(t, min(u.Input, u.CacheRead, u.CacheWrite, u.Reasoning), int64(0))
			require.LessOrEqual(t, u.Reasoning, u.Output, "the output includes the reasoning")
		}
	}
}

func checkMessages(t *testing.T, r *reading) {
	called := map[string]bool{}
	for _, m := range r.messages {
		require.Positive(t, m.At, m.Text)
		switch m.Kind {
		case transcript.ToolCall:
			require.NotEmpty(t, m.Tool)
			require.True(t, len(m.Input) == 0 || json.Valid(m.Input), "the input of %s is not JSON", m.Tool)
			called[m.CallID] = true
		case transcript.ToolResult:
			require.True(t, called[m.CallID], "the result %s has no call before it", m.CallID)
		case transcript.Prompt, transcript.Answer:
			if len(m.Text) > 8 { // A cursor is stored without redaction.
				require.NotContains(t, string(r.cursor), m.Text)
			}
		}
	}
}

func (s suite) readsACopyTheSame(t *testing.T) {
	keysIn := func(place transcript.Place) map[string][]transcript.Key {
		keys := map[string][]transcript.Key{}
		for _, source := range list(t, s.reader, place) {
			for _, m := range read(t, s.reader, source).messages {
				keys[source.Name] = append(keys[source.Name], m.Key)
			}
		}
		return keys
	}
	require.Equal(t, keysIn(s.recording.Unpack(t)), keysIn(s.recording.Unpack(t)))
}

func (s suite) watchesEverySource(t *testing.T) {
	place := s.recording.Unpack(t)
	for _, source := range list(t, s.reader, place) {
		leads := func(p transcript.Pattern) bool { return p.Leads(source.Path) }
		require.True(t, slices.ContainsFunc(s.reader.Patterns(place), leads), "no pattern matches %s", source.Path)
	}
}

func (s suite) changesNoFile(t *testing.T) {
	place := s.recording.Unpack(t)
	before := filesIn(t, homeOf(place))
	sessionsIn(t, s.reader, place)
	require.Equal(t, before, filesIn(t, homeOf(place)))
}

// followsAGrowingLog writes each log again in pieces that end anywhere, and reads on after each.
func (s suite) followsAGrowingLog(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // It must repeat.
	for _, source := range list(t, s.reader, s.recording.Unpack(t)) {
		whole := read(t, s.reader, source)
		if whole.cursor == nil { // It is always read from its start.
			continue
		}
		content, err := os.ReadFile(source.Path)
		require.NoError(t, err)
		grown := &reading{}
		for size := 0; size < len(content); {
			size = min(len(content), size+1+random.IntN(len(content)/8+1))
			require.NoError(t, os.WriteFile(source.Path, content[:size], 0o600))
			source.Stamp.Size = int64(size)
			require.NoError(t, grown.readOn(t, s.reader, source))
		}
		require.Equal(t, whole.messages, grown.messages, source.Name)
		require.Equal(t, whole.requests, grown.requests, source.Name)
		require.Zero(t, grown.unreadable, "a line that is still being written is not unreadable")
	}
}

// reportsAnUnknownFormat needs an error, or a reading with nothing in it that does not claim to
// be Blank. An import reports both.
func (s suite) reportsAnUnknownFormat(t *testing.T) {
	for _, content := range []string{strings.Repeat(`{"format":99,"entry":["new"]}`+"\n", 3), "\x00\xff garbage\n"} {
		place := s.recording.Unpack(t)
		for path := range filesIn(t, homeOf(place)) {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		}
		sources, _ := s.reader.Sources(t.Context(), place)
		for _, source := range sources {
			r := &reading{}
			if r.readOn(t, s.reader, source) == nil {
				require.Empty(t, r.messages, source.Name)
				require.False(t, r.blank, source.Name)
			}
		}
	}
}
