package store

import (
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/usage"
)

// repositoryWithWorktree writes the files by which git ties the two together.
func repositoryWithWorktree(t *testing.T) (checkout, worktree string) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	checkout = filepath.Join(top, "shop")
	worktree = filepath.Join(top, "fix")
	record := filepath.Join(checkout, ".git", "worktrees", "fix")
	for path, content := range map[string]string{
		filepath.Join(checkout, ".git", "HEAD"): "ref: refs/heads/main\n",
		filepath.Join(record, "gitdir"):         filepath.Join(worktree, ".git"),
		filepath.Join(worktree, ".git"):         "gitdir: " + record,
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return checkout, worktree
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func idsOf(sessions []Session, err error) []string {
	ids := []string{}
	for _, session := range must(sessions, err) {
		ids = append(ids, session.ID)
	}
	return ids
}

// unpackSample returns a data folder with the database that a release wrote, after some statements.
func unpackSample(t *testing.T, name, statements string, args ...any) string {
	packed := must(os.Open(filepath.Join("..", "test", "compat", "testdata", name, "paddock.db.gz")))
	defer packed.Close()
	path := filepath.Join(t.TempDir(), fileName)
	require.NoError(t, os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(packed)))), 0o600))
	db := sql.OpenDB(connector{path: path})
	must(db.ExecContext(t.Context(), statements, args...))
	require.NoError(t, db.Close())
	return filepath.Dir(path)
}

const oldFacts = `
	INSERT INTO sessions (key, id, runtime, native_id, title, cwd, started_at, updated_at) VALUES
		(901, 'chat', 'claude', 'a', 'Chat', ?, 1, 2), (902, 'script', 'claude', 'b', 'Script', '/gone', 1, 2);
	INSERT INTO runs (session, number, id, label, model, effort, permission_mode, status, owner, started_at, ended_at)
	VALUES (901, 1, 'chat:run1', '', '', '', '', 'completed', '', 1, 2),
		(902, 1, 'script:run1', '', 'old', '', 'ask', 'completed', '', 1, 2),
		(902, 2, 'script:run2', '', 'opus', 'high', 'bypass', 'completed', '', 3, 4);
	INSERT INTO settings VALUES
		('window.settings.chat', '{"runtime":"claude","dir":"/w","model":"m","permissionMode":"plan","apis":["Pets"]}'),
		('window.settings.new', '{"runtime":"codex"}'), ('window.settings.broken', '{'),
		('agent.chat', 'writer'), ('agent.script', 'reviewer'), ('last-dir.script', '/before'),
		('queue.chat', '[{"id":"b","text":"one","images":[{"mediaType":"image/png","data":"AAE="}]},{"id":"a","text":"two"}]'),
		('queue.broken', '[{'), ('untrusted./refused', 'refused'), ('untrusted./both', 'refused');
	DELETE FROM trusted_folders;
	INSERT INTO trusted_folders VALUES ('/both'), ('/since');
	DELETE FROM saved WHERE kind = 'project';
	INSERT INTO saved VALUES ('project', 'a', '{"folder":"/unticked","trusted":false}', 1),
		('project', 'b', '{"folder":"/since","trusted":false}', 1), ('project', 'c', '{"folder":"/kept","trusted":true}', 1)`

func TestAnUpgradeMovesTheSettingsOfSessionsAndOfTrust(t *testing.T) {
	checkout, worktree := repositoryWithWorktree(t)
	for _, sample := range []string{"format-2", "format-3"} {
		t.Run(sample, func(t *testing.T) {
			ctx := t.Context()
			s := open(t, unpackSample(t, sample, oldFacts, worktree))
			require.Empty(t, must(s.Check(ctx)))

			chat := must(s.Session(ctx, "chat"))
			require.Equal(t, Workspace{Root: checkout, Dir: worktree}, chat.Workspace)
			require.False(t, chat.Scripted || chat.Unread)
			require.True(t, must(s.Session(ctx, "script")).Scripted)
			for _, session := range must(s.Sessions(ctx, Filter{})) {
				require.Equal(t, session.Dir == "", session.Root == "", session.ID)
			}

			require.Equal(t, Picks{Agent: "writer", Dir: "/w", Model: "m", PermissionMode: "plan", APIs: []string{"Pets"}},
				must(s.Picks(ctx, "chat")))
			require.Equal(t, Picks{Agent: "reviewer", Model: "opus", Effort: "high"}, must(s.Picks(ctx, "script")))
			require.Equal(t, []runtimes.UserInput{
				{ID: "b", Text: "one", Images: []runtimes.Image{{MediaType: "image/png", Data: []byte{0, 1}}}},
				{ID: "a", Text: "two"},
			}, must(s.Queue(ctx, "chat")))
			require.Equal(t, map[string]bool{"/refused": false, "/both": false, "/since": true, "/unticked": false},
				must(s.Trust(ctx)))

			log := must(s.Begin(ctx, runtimes.RunStart{SessionID: "script", RuntimeID: "claude", Dir: "/gone"}))
			require.Equal(t, "/before", log.State().LastDir)
			require.NoError(t, log.Close())

			for _, prefix := range []string{"agent.", "queue.", "last-dir.", "untrusted."} {
				require.Empty(t, must(s.Settings(ctx, prefix)))
			}
			require.Equal(t, map[string]string{"new": `{"runtime":"codex"}`}, must(s.Settings(ctx, "window.settings.")))
		})
	}
}

func TestAnOlderFileIsRestoredAndRepairedWithItsSettings(t *testing.T) {
	ctx := t.Context()
	dir := unpackSample(t, "format-3", oldFacts, "/w")
	restored := open(t, t.TempDir())
	must(restored.Restore(ctx, filepath.Join(dir, fileName), func(context.Context, []Thing, []Thing) []Thing { return nil }))
	require.Empty(t, must(RepairClosed(ctx, dir)).Lost)
	for _, s := range []*Store{restored, open(t, dir)} {
		require.Equal(t, "/w", must(s.Session(ctx, "chat")).Root)
		require.Equal(t, "reviewer", must(s.Picks(ctx, "script")).Agent)
		require.Len(t, must(s.Queue(ctx, "chat")), 2)
		require.Subset(t, must(s.Trust(ctx)), map[string]bool{"/refused": false, "/unticked": false})
	}
}

func TestAWorktreeCountsAsItsRepository(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	checkout, worktree := repositoryWithWorktree(t)
	for _, dir := range []string{checkout, worktree, filepath.Dir(checkout)} {
		record(t, s, runtimes.RunStart{SessionID: filepath.Base(dir), Dir: dir}, runtimes.Usage{InputTokens: 10})
	}
	for _, filter := range []Filter{{Project: checkout}, {Project: "shop"}, {Root: checkout}} {
		require.Equal(t, []string{"fix", "shop"}, idsOf(s.Sessions(ctx, filter)))
	}
	rows := s.report(by(usage.ByProject)).Rows
	require.Len(t, rows, 2)
	require.Equal(t, checkout, rows[0].Key)
	require.EqualValues(t, 20, rows[0].InputTokens)

	require.NoError(t, s.SetPicks(ctx, "fix", Picks{Agent: "Reviewer"}))
	require.Equal(t, []string{"shop"}, idsOf(s.Continuable(ctx, Filter{Root: checkout})))
	require.Equal(t, []string{"fix"}, idsOf(s.Continuable(ctx, Filter{Root: checkout, Agent: "reviewer"})))

	t.Setenv("HOME", checkout)
	t.Setenv("USERPROFILE", checkout)
	notes := filepath.Join(checkout, "notes")
	require.Equal(t, notes, WorkspaceAt(notes).Root, "a repository of dotfiles is no project")
}

func TestTheInboxHasChatsWithTheirUnreadMarks(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	inbox := func() []string { return idsOf(s.Sessions(ctx, Filter{Inbox: true})) }
	record(t, s, runtimes.RunStart{SessionID: "s", Name: "Nightly"})
	require.Empty(t, inbox())
	record(t, s, runtimes.RunStart{SessionID: "s", Interactive: true})
	record(t, s, runtimes.RunStart{SessionID: "s"})
	require.Equal(t, []string{"s"}, inbox())
	require.Equal(t, "Nightly", must(s.Session(ctx, "s")).Title)

	require.True(t, must(s.Session(ctx, "s")).Unread)
	require.NoError(t, s.MarkRead(ctx, "s"))
	require.False(t, must(s.Session(ctx, "s")).Unread)
	require.NoError(t, s.Archive(ctx, "s", true))
	require.Empty(t, inbox())

	time.Sleep(2 * time.Millisecond)
	record(t, s, runtimes.RunStart{SessionID: "s", Interactive: true})
	require.Equal(t, []string{"s"}, inbox())
	require.True(t, must(s.Session(ctx, "s")).Unread)
}

func TestSeveralStoresEditOneQueue(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	stores := []*Store{open(t, dir), open(t, dir)}
	random := rand.New(rand.NewPCG(1, 2))
	want := []runtimes.UserInput{}
	for n := range 200 {
		s := stores[random.IntN(2)]
		input := runtimes.UserInput{ID: strconv.Itoa(random.IntN(8)), Text: strconv.Itoa(n)}
		length := len(want)
		want = slices.DeleteFunc(want, func(other runtimes.UserInput) bool { return other.ID == input.ID })
		switch random.IntN(3) {
		case 0:
			require.NoError(t, s.Enqueue(ctx, "s", input))
			want = append(want, input)
		case 1:
			require.NoError(t, s.EnqueueFirst(ctx, "s", input))
			want = slices.Insert(want, 0, input)
		default:
			require.Equal(t, len(want) < length, must(s.Dequeue(ctx, "s", input.ID)))
		}
		require.Equal(t, want, must(stores[0].Queue(ctx, "s")))
	}
}

func TestARunReplaysAsItsEventsWhereverBatchesFall(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	resets := time.UnixMilli(1800000000000).UTC()
	retry := func(text string) runtimes.Body { return runtimes.Notice{Code: runtimes.NoticeRetrying, Message: text} }
	steps := []struct {
		body    runtimes.Body
		parent  string
		dropped bool
	}{
		{body: retry("first"), dropped: true},
		{body: runtimes.Context{UsedTokens: 1}, dropped: true},
		{body: retry("second")},
		{body: runtimes.Notice{Code: runtimes.NoticeHook, Message: "linted"}},
		{body: retry("third")},
		{body: runtimes.ToolStarted{ID: "task", Name: "Task", Input: []byte(`{}`)}},
		{body: runtimes.ToolStarted{ID: "inner", Name: "Read", Input: []byte(`{}`)}, parent: "task"},
		{body: runtimes.PermissionRequest{ID: "q", Input: []byte(`{}`), Questions: []runtimes.Question{{ID: "1", Text: "Which?"}}}},
		{body: runtimes.PermissionResolved{ID: "q", OptionID: "allow_once", Answers: map[string][]string{"1": {"B"}}}},
		{body: runtimes.PermissionRequest{ID: "p", Input: []byte(`{}`), Plan: "# Plan"}, parent: "task"},
		{body: runtimes.PermissionResolved{ID: "p"}, parent: "task"},
		{body: runtimes.Plan{Items: []runtimes.PlanItem{{Text: "Test", Status: runtimes.PlanPending}}}},
		{body: runtimes.Context{UsedTokens: 2, MaxTokens: 9}},
		{body: runtimes.Quota{Windows: []runtimes.QuotaWindow{{Minutes: 300, UsedPercent: 100, ResetsAt: &resets}}}, dropped: true},
		{body: runtimes.Failure{Error: runtimes.Error{Code: runtimes.CodeRateLimit, QuotaSpent: true, ResetsAt: &resets}}},
	}
	random := rand.New(rand.NewPCG(3, 4))
	for n := range 20 {
		id := strconv.Itoa(n)
		log := begin(t, s, runtimes.RunStart{SessionID: id, Input: runtimes.Input{Text: "see @a"}, Mentioned: "\nA"})
		want := []runtimes.Event{{RunID: id + ":run1", Body: runtimes.UserInput{Text: "see @a"}}}
		for _, step := range steps {
			event := runtimes.Event{RunID: id + ":run1", ParentID: step.parent, Body: step.body}
			log.Record(event)
			if !step.dropped {
				want = append(want, event)
			}
			if random.IntN(2) == 0 {
				log.Save(log.State())
			}
		}
		require.NoError(t, log.Close())
		var got []runtimes.Event
		for _, m := range must(s.Messages(ctx, id, Page{AllRuns: true})) {
			got = append(got, must(s.Event(ctx, m)))
		}
		require.Equal(t, want, got)
		require.Len(t, must(s.Conversation(ctx, id)), 6, "the history lists no request, plan or subagent's step")
	}
	quotas := must(s.Quotas(ctx))
	require.Len(t, quotas, 1)
	require.Equal(t, resets, quotas[0].ResetsAt)

	log := begin(t, s, runtimes.RunStart{SessionID: "0"})
	require.Equal(t, "see @a\nA", must(log.Earlier(ctx))[0].Text)
	require.NoError(t, log.Close())
}

func TestAResultComesBackAsItWasPrinted(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	log := begin(t, s, runtimes.RunStart{SessionID: "s"}, runtimes.TextDelta{Text: "The answer", PartID: "1"})
	log.Record(runtimes.Event{ParentID: "task", Body: runtimes.TextDelta{Text: "A subagent's", PartID: "2"}})
	require.NoError(t, log.Close())
	_, err := s.Result(ctx, "s:run1")
	require.ErrorIs(t, err, ErrNotFound)

	for output, stored := range map[string]string{"The answer": "", "Transformed": "Transformed", "": ""} {
		result := runtimes.Result{
			Status: runtimes.StatusFailed, Output: output, Errors: []string{"<no>"}, CostUSD: new(0.25),
			Structured: map[string]any{"id": json.Number("9007199254740993")},
			Usage:      runtimes.Usage{InputTokens: 3}, Error: &runtimes.Error{Code: runtimes.CodeAuth},
		}
		require.NoError(t, s.SaveResult(ctx, "s:run1", result))
		require.Equal(t, result, must(s.Result(ctx, "s:run1")))
		require.Equal(t, []string{stored}, must(query(ctx, s.db, single[string], `SELECT doc ->> 'output' FROM results`)))
	}
}

func TestAForkOfAnEarlierTurnInheritsOnlyWhatCameBefore(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	for _, prompt := range []string{"one", "two"} {
		time.Sleep(2 * time.Millisecond)
		record(t, s, runtimes.RunStart{SessionID: "s", Input: runtimes.Input{Text: prompt}})
	}
	require.NoError(t, s.LinkForkBefore(ctx, "fork", "s", must(s.Runs(ctx, "s"))[1].StartedAt))
	record(t, s, runtimes.RunStart{SessionID: "fork", Input: runtimes.Input{Text: "two, edited"}})
	messages := must(s.Conversation(ctx, "fork"))
	require.Len(t, messages, 2)
	require.Equal(t, "one", messages[0].Text)
}

func TestAForkReplaysItsParentsRunsAlsoOnceItsCopiesAreImported(t *testing.T) {
	h, ctx := newHome(t), t.Context()
	// run returns the lines that the agent writes meanwhile.
	run := func(id, prompt string) string {
		start := runtimes.RunStart{SessionID: id, RuntimeID: "claude", NativeID: id + "-file", Input: runtimes.Input{Text: prompt}}
		log := must(h.Begin(ctx, start))
		log.Record(runtimes.Event{Body: runtimes.Plan{}})
		h.clock = time.Now().Add(-time.Second)
		lines := h.prompt(prompt)
		time.Sleep(2 * time.Millisecond)
		require.NoError(t, log.Close())
		time.Sleep(2 * time.Millisecond)
		return lines
	}
	first := run("parent", "one")
	h.put(claudeFile("parent-file"), first)
	h.sync()
	require.NoError(t, h.Link(ctx, "fork", "parent", Fork))
	second := run("fork", "two")
	before := must(h.Messages(ctx, "fork", Page{AllRuns: true}))
	require.Len(t, before, 4)

	h.put(claudeFile("fork-file"), first+second)
	h.sync()
	require.Empty(t, must(h.Conversation(ctx, "fork"))[0].RunID, "the history has the copy")
	require.Equal(t, before, must(h.Messages(ctx, "fork", Page{AllRuns: true})))
}

func TestASessionsFactsAreScrubbedRestoredRepairedAndDeleted(t *testing.T) {
	const secret = "kX9v2-Lq7Zr4-Tb8Wn1"
	dir, ctx := t.TempDir(), t.Context()
	s := open(t, dir)
	record(t, s, runtimes.RunStart{SessionID: "s", Interactive: true},
		runtimes.PermissionResolved{ID: "q", Answers: map[string][]string{"1": {secret}}},
		runtimes.Quota{Windows: []runtimes.QuotaWindow{{Minutes: 300, UsedPercent: 40}}})
	require.NoError(t, s.SetPicks(ctx, "s", Picks{Model: secret, PermissionMode: runtimes.ModeAcceptEdits}))
	require.NoError(t, s.Enqueue(ctx, "s", runtimes.UserInput{ID: "1", Text: "use " + secret}))
	require.NoError(t, s.SaveResult(ctx, "s:run1", runtimes.Result{Output: "it is " + secret}))
	require.NoError(t, s.SetTrust(ctx, "/trusted", true))
	require.NoError(t, s.SetTrust(ctx, "/refused", false))
	require.NoError(t, s.Archive(ctx, "s", true))

	require.NoError(t, s.known.LearnKey(ctx, "KEY", time.Now(), secret))
	require.NoError(t, s.Scrub(ctx))
	require.NotContains(t, string(must(os.ReadFile(s.path))), secret)

	backup := must(s.Backup(ctx, filepath.Join(t.TempDir(), "backup.db"), false))
	other := open(t, t.TempDir())
	for range 2 {
		must(other.Restore(ctx, backup.Path, func(_ context.Context, theirs, _ []Thing) []Thing { return theirs }))
	}
	require.Equal(t, Picks{Model: "[redacted]"}, must(other.Picks(ctx, "s")), "the mode gave a permission")
	require.Equal(t, map[string]bool{"/refused": false}, must(other.Trust(ctx)))

	must(s.Repair(ctx))
	for _, store := range []*Store{s, other} {
		require.True(t, must(store.Session(ctx, "s")).Archived)
		require.Equal(t, []runtimes.UserInput{{ID: "1", Text: "use [redacted]"}}, must(store.Queue(ctx, "s")))
		require.Equal(t, "it is [redacted]", must(store.Result(ctx, "s:run1")).Output)
		require.Len(t, must(store.Quotas(ctx)), 1)
	}

	require.NoError(t, s.exec(ctx, "test", `UPDATE picks SET apis = '['; UPDATE results SET doc = '{';
		UPDATE queued SET text = text || CAST(zeroblob(300) AS TEXT)`))
	require.Len(t, must(s.Check(ctx)), 3)
	must(s.Repair(ctx))
	require.Empty(t, must(s.Check(ctx)))
	require.Equal(t, "use [redacted]", must(s.Queue(ctx, "s"))[0].Text)

	require.NoError(t, other.Delete(ctx, "s"))
	for _, table := range []string{"picks", "queued", "results"} {
		require.Empty(t, must(query(ctx, other.db, single[int], `SELECT 1 FROM `+table)), table)
	}
}
