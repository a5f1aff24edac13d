package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func allThings(_ context.Context, theirs, _ []Thing) []Thing { return theirs }

// restore also checks that a second time adds nothing.
func (h *home) restore(path string) Restored {
	report, err := h.Restore(h.Context(), path, allThings)
	require.NoError(h, err)
	once := h.contents()
	again, err := h.Restore(h.Context(), path, allThings)
	require.NoError(h, err)
	require.Zero(h, again.NewSessions+again.ExtendedSessions)
	require.Equal(h, once, h.contents())
	require.Empty(h, h.filesBeside(temporarySuffix))
	return report
}

func (h *home) say(text string) {
	time.Sleep(2 * time.Millisecond) // Runs of one process are told apart by their start.
	record(h.T, h.Store, runtimes.RunStart{SessionID: "s", Input: runtimes.Input{Text: text}},
		runtimes.Usage{InputTokens: 100, Model: "m"})
}

func TestAHistoryMovesWholeAndIsCountedOnce(t *testing.T) {
	old := furnished(t)
	require.NoError(t, old.Star(t.Context(), "r2", true))
	backup := old.backup()
	for _, syncsFirst := range []bool{false, true} {
		h := homeAt(t, old.dir)
		if syncsFirst {
			h.sync()
		}
		h.restore(backup)
		require.Equal(t, old.contents(), h.contents())
		h.sync()
		require.Equal(t, old.contents(), h.contents())
		require.Len(t, h.find(Search{Text: "needle", Role: runtimes.RoleUser}), 7)
	}
}

func TestADatabaseIsRestoredWithItsLogAndLeftAsItIs(t *testing.T) {
	old := furnished(t)
	dir := t.TempDir()
	before := map[string][]byte{}
	for _, name := range []string{fileName, fileName + "-wal"} {
		before[name] = readFile(t, filepath.Join(filepath.Dir(old.Path()), name))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), before[name], 0o400))
	}
	h := newHome(t)
	require.Equal(t, 7, h.restore(filepath.Join(dir, fileName)).NewSessions)
	require.Equal(t, old.contents(), h.contents())
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		require.True(t, slices.Equal(before[entry.Name()], readFile(t, filepath.Join(dir, entry.Name()))), entry.Name())
	}
}

func TestEveryFormatIsRestoredWithoutKnownKeys(t *testing.T) {
	for format := 1; format <= len(migrations); format++ {
		h := newHome(t)
		require.NoError(t, h.known.LearnKey(t.Context(), "KEY", time.Now(), backupKey))
		require.NoError(t, h.Scrub(t.Context()))
		h.restore(filepath.Join(oldStore(t, format, "a "+backupKey), fileName))
		require.Equal(t, []string{"user: a [redacted]"}, h.said("old"))
		require.NotContains(t, h.bytes(), backupKey)
	}
}

func TestASessionThatWentOnInBothKeepsBothSides(t *testing.T) {
	there, here := newHome(t), newHome(t)
	start := there.prompt("start") + there.answer("both")
	there.put(claudeFile("c"), start)
	there.sync()
	there.say("first")
	here.restore(there.backup())

	there.say("there")
	here.say("here")
	there.put(claudeFile("c"), start+there.prompt("there")+there.answer("1"))
	here.clock = there.clock
	here.put(claudeFile("c"), start+here.prompt("here")+here.answer("2"))
	for _, h := range []*home{there, here} {
		h.sync()
		require.NoError(t, h.Rename(t.Context(), "s", filepath.Base(h.dir)))
	}
	report := here.restore(there.backup())
	require.Equal(t, 2, report.ExtendedSessions)
	require.Equal(t, []Named{{ID: "s", Title: filepath.Base(there.dir)}}, report.OtherNames)
	there.restore(here.backup())
	for _, h := range []*home{there, here} {
		h.sync()
		h.say("last")
		require.Equal(t, []string{"user: first", "user: there", "user: here", "user: last"}, h.said("s"))
		require.ElementsMatch(t, []string{
			"user: start", "assistant: both", "user: there", "assistant: 1", "user: here", "assistant: 2",
		}, h.said("claude:c"))
		require.EqualValues(t, 433, h.spent().Tokens())
		require.Equal(t, filepath.Base(h.dir), h.list()[0].Title)
	}
}

func TestDifferentSessionsWithOneShortIDStayApart(t *testing.T) {
	const name, id = "20260301_1", "claude:20260301_1"
	there, here := newHome(t), laterHome(t)
	there.put(claudeFile(name), there.prompt("there")+there.answer("1"))
	start := here.prompt("here") + here.answer("2")
	here.put(claudeFile(name), start)
	there.sync()
	here.sync()
	require.Equal(t, 1, here.restore(there.backup()).NewSessions)
	here.put(claudeFile(name), start+here.prompt("more"))
	here.sync()
	require.Equal(t, 1, there.restore(here.backup()).NewSessions)

	theirs, ours := []string{"user: there", "assistant: 1"}, []string{"user: here", "assistant: 2", "user: more"}
	require.Equal(t, theirs, there.said(id))
	require.Equal(t, ours, here.said(id))
	for _, h := range []*home{there, here} {
		h.sync()
		var all [][]string
		for _, session := range h.list() {
			all = append(all, h.said(session.ID))
		}
		require.ElementsMatch(t, [][]string{theirs, ours}, all)
		require.EqualValues(t, 22, h.spent().Tokens())
	}
}

func TestARunAndItsImportedTranscriptBecomeOneSession(t *testing.T) {
	ran := newHome(t)
	log, err := ran.Begin(t.Context(), runtimes.RunStart{
		SessionID: "s", RuntimeID: "claude", NativeID: "n", Input: runtimes.Input{Text: "Go"},
	})
	require.NoError(t, err)
	var lines string
	for _, line := range []func(string) string{ran.prompt, ran.answer} {
		time.Sleep(2 * time.Millisecond)
		ran.clock = time.Now().Add(-time.Second)
		lines += line("Go")
	}
	for _, body := range []runtimes.Body{
		runtimes.TextDelta{Text: "Go", PartID: "1"}, runtimes.Usage{InputTokens: 1, OutputTokens: 10, Model: "m"},
		runtimes.Done{Status: runtimes.StatusCompleted},
	} {
		log.Record(runtimes.Event{Body: body})
	}
	require.NoError(t, log.Close())
	ran.clock = ran.clock.Add(time.Minute)
	ran.put(claudeFile("n"), lines+ran.prompt("later"))
	ran.sync()
	imported := homeAt(t, ran.dir)
	imported.sync()
	ofRan, ofImported := ran.backup(), imported.backup()

	for h, backup := range map[*home]string{imported: ofRan, ran: ofImported} {
		require.Zero(t, h.restore(backup).NewSessions)
		ran.put(claudeFile("n"), string(readFile(t, filepath.Join(ran.dir, claudeFile("n")))))
		h.sync()
		require.Len(t, h.list(), 1)
		require.Equal(t, []string{"user: Go", "assistant: Go", "user: later"}, h.said("s"))
		require.EqualValues(t, 11, h.spent().Tokens())
	}
}

func TestALiveRunComesAsInterruptedAndIsCompletedByALaterBackup(t *testing.T) {
	there, here := newHome(t), newHome(t)
	log := begin(t, there.Store, runtimes.RunStart{SessionID: "s", Input: runtimes.Input{Text: "Go"}})
	require.NoError(t, there.AddTree("s:run1", "a-process-tree"))
	early := there.backup()
	here.restore(there.Path())
	there.RemoveTree("a-process-tree")
	live, err := here.LiveRuns(t.Context())
	require.NoError(t, err)
	require.Empty(t, live)
	require.Equal(t, StatusInterrupted, here.list()[0].Status)

	log.Record(runtimes.Event{Body: runtimes.TextDelta{Text: "Done", PartID: "1"}})
	log.Record(runtimes.Event{Body: runtimes.Done{Status: runtimes.StatusCompleted}})
	require.NoError(t, log.Close())
	here.restore(there.backup())
	here.restore(early)
	require.Equal(t, there.contents(), here.contents())
}

func TestADeletedSessionComesBackAndOneDeletedThereStaysAway(t *testing.T) {
	h := furnished(t)
	require.NoError(t, h.Delete(t.Context(), "claude:i3"))
	want, backup := h.contents(), h.backup()
	require.NoError(t, h.Delete(t.Context(), "claude:i0", "r0"))
	require.Equal(t, []Named{{ID: "claude:i0", Title: "Mine"}}, h.restore(backup).Undeleted)
	fresh := homeAt(t, h.dir)
	fresh.restore(backup)
	for _, each := range []*home{h, fresh} {
		each.sync()
		require.Equal(t, want, each.contents())
	}
}

func TestABackupFillsInWhatARepairLost(t *testing.T) {
	h := furnished(t)
	want, backup := h.contents(), h.backup()
	pages := map[string]int{}
	for _, name := range []string{"messages", "images", "usage", "links", "saved", "requests", "blocks", "sources"} {
		pages[name] = rootOf(h, name)
	}
	file := h.closedFile()
	for name, page := range pages {
		s, _ := repaired(t, folderWith(t, withZeroedPage(file, page)))
		after := homeWith(t, s, t.TempDir())
		after.restore(backup)
		require.Equal(t, want, after.contents(), name)
	}
}

func TestWhatIsNoSoundBackupChangesNothing(t *testing.T) {
	old := furnished(t)
	whole := readFile(t, old.backup())
	newer := slices.Clone(whole)
	newer[63] = 99
	foreign := openTemporary(filepath.Join(t.TempDir(), "other.db"))
	require.NoError(t, foreign.exec(t.Context(), "test", `CREATE TABLE sessions (id); PRAGMA user_version = 70`))
	require.NoError(t, foreign.Close())
	cases := map[string][][]byte{
		"not a Paddock backup": {nil, []byte("Dear diary"), readFile(t, foreign.path), withZeroedPage(whole, 0)},
		"newer":                {newer},
		"damaged":              {whole[:len(whole)/2], withZeroedPage(whole, 1), withZeroedPage(whole, len(whole)/pageSize-1)},
	}
	h := newHome(t)
	h.say("mine")
	before := h.bytes()
	for cause, files := range cases {
		for i, file := range files {
			_, err := h.Restore(t.Context(), filepath.Join(folderWith(t, file), fileName), allThings)
			require.ErrorIs(t, err, runtimes.ErrInvalid, fmt.Sprint(cause, i))
			require.ErrorContains(t, err, cause, i)
		}
	}
	for _, path := range []string{h.Path(), h.dir, filepath.Join(h.dir, "none")} {
		_, err := h.Restore(t.Context(), path, allThings)
		require.ErrorIs(t, err, runtimes.ErrInvalid, path)
	}
	require.True(t, before == h.bytes())
	require.Empty(t, h.filesBeside(temporarySuffix))
}

func TestARestoreThatFailsAtItsEndAddsNothing(t *testing.T) {
	h := newHome(t)
	_, err := h.db.Exec(`CREATE TRIGGER full BEFORE INSERT ON requests BEGIN SELECT raise(ABORT, 'disk is full'); END`)
	require.NoError(t, err)
	_, err = h.Restore(t.Context(), furnished(t).backup(), allThings)
	require.ErrorContains(t, err, "disk is full")
	require.Empty(t, h.contents())
}

func TestALongRestoreGivesWayToALiveRun(t *testing.T) {
	from, h := furnished(t), newHome(t)
	restoreLate := func() error {
		return h.write(t.Context(), "test", func(tx *sql.Tx) error {
			m := newRestorer(newScript(t.Context(), tx), from.db, h.known.Redactor())
			m.giveWayToRuns(-time.Second)
			m.addSessions()
			return m.err
		})
	}
	log := begin(t, h.Store, runtimes.RunStart{SessionID: "live"})
	require.ErrorIs(t, restoreLate(), errRunsWait)
	log.Record(runtimes.Event{Body: runtimes.Done{Status: runtimes.StatusCompleted}})
	require.NoError(t, log.Close())
	require.NoError(t, restoreLate())
}

func TestOnlyASessionsRefusalsAreRestored(t *testing.T) {
	there, here := newHome(t), newHome(t)
	there.say("Go")
	require.NoError(t, there.exec(t.Context(), "test",
		`UPDATE sessions SET standing = '{"Bash":"allow_always","Write":"reject_always"}'`))
	require.NoError(t, there.SetTrust(t.Context(), "/work", true))
	require.Equal(t, 1, here.restore(there.backup()).SessionRules)
	grants, err := here.SessionGrants(t.Context())
	require.NoError(t, err)
	require.Equal(t, []Grant{{Rule: "Write", Kind: runtimes.RejectAlways, SessionID: "s", Title: "Go"}}, grants)
	trusted, err := here.Trust(t.Context())
	require.NoError(t, err)
	require.Empty(t, trusted)
}

func TestATitleThatEndsInsideAKeyIsRestoredWithoutIt(t *testing.T) {
	there, here := newHome(t), newHome(t)
	prompt := strings.Repeat("a ", 33) + shapeless + " and more"
	there.put(claudeFile("c"), there.prompt(prompt))
	there.sync()
	there.say(prompt)
	for _, session := range there.list() {
		require.Contains(t, session.Title, shapeless[:9])
	}
	setKey(t, here.Store, shapeless)
	require.Equal(t, 2, here.restore(there.backup()).NewSessions)
	for _, session := range here.list() {
		require.Equal(t, strings.Repeat("a ", 33)+"[redacted]…", session.Title)
	}
	require.False(t, strings.Contains(everything(t, here.Store), shapeless[:9]))
}
