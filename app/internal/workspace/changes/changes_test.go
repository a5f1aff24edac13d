package changes

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
	"github.com/paddock-app/paddock/runtimes"
)

// An agent does its work in each turn.
type agent struct {
	servicetest.Runtime
	work func(context.Context, *runtimes.Turn) runtimes.Outcome
}

func (a agent) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	return a.work(ctx, turn), nil
}

// A session works in a folder.
type session struct {
	Changes
	t      *testing.T
	id     string
	folder Folder
	// beforeRun, if set, is called once the session is in the store.
	beforeRun func()
	// reportsTools gives it an agent that is known to report each tool call, and a user who
	// edits the file "mine" before each answer.
	reportsTools bool
}

func setUp(t *testing.T, files Files) session {
	db, _ := servicetest.Store(t)
	return session{Changes: New(db), t: t, id: uuid.NewString(), folder: NewFolder(t).Write(files)}
}

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links, run bits or odd names")
	}
}

func (s session) other() session {
	s.id = uuid.NewString()
	return s
}

func (s session) start(work func(context.Context, *runtimes.Turn) runtimes.Outcome) *runtimes.Run {
	fake := agent{Runtime: servicetest.Runtime{ID: "agent", Can: runtimes.Capabilities{Workspace: true, HistorySeed: true}}, work: work}
	options := runtimes.Options{ID: s.id, Dir: s.folder.Dir, Observer: s.Observer(true)}
	if s.reportsTools {
		fake.Can.Permissions = true
		fake.Can.PermissionModes = []runtimes.PermissionMode{runtimes.ModeAsk}
		options.OnPermission = func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
			(&reportedRun{session: s}).write(Files{"mine": "edited while deciding"})
			return runtimes.Decision{Kind: runtimes.AllowOnce}
		}
	}
	registry, err := runtimes.NewRegistry(runtimes.Host{Journal: s.store}, fake)
	require.NoError(s.t, err)
	opened, err := registry.Open(s.t.Context(), "agent", options)
	require.NoError(s.t, err)
	if s.beforeRun != nil {
		s.beforeRun()
	}
	run, err := opened.Run(s.t.Context(), runtimes.Input{Text: "Go on"})
	require.NoError(s.t, err)
	return run
}

// An outcome is what a test sees of a run.
type outcome struct {
	prompt, notices string
	files           []string
}

func (s session) runWith(work func(), edited ...string) (seen outcome) {
	run := s.start(func(_ context.Context, turn *runtimes.Turn) runtimes.Outcome {
		seen.prompt = turn.Input.Text
		work()
		return runtimes.Outcome{FilesChanged: edited}
	})
	for event := range run.Events() {
		if notice, ok := event.Body.(runtimes.Notice); ok {
			seen.notices += notice.Code + ": " + notice.Message
		}
	}
	result := run.Wait()
	require.True(s.t, result.Success, result.Errors)
	seen.files = result.FilesChanged
	return seen
}

func (s session) run(files Files) outcome { return s.runWith(func() { s.folder.Write(files) }) }

// runKilled leaves the run's record as a kill does. Its session must have no lastWrites.
func (s session) runKilled(files Files) {
	s.run(files)
	records, err := s.snapshots.Records(ownerOf(s.id), "run-")
	require.NoError(s.t, err)
	record := records[len(records)-1]
	record.Snapshots, record.Busy = record.Snapshots[:1], true
	require.NoError(s.t, s.snapshots.Update(record))
	time.Sleep(25 * time.Millisecond) // A tick of the file system's clock.
}

// doKilled stops an action after it has written some of its files.
func (s session) doKilled(action Action, written int) error {
	ctx := s.t.Context()
	in, err := s.intend(ctx, action)
	if err != nil || in.resumes {
		return err
	}
	return s.snapshots.Edit(ctx, in.step.Top, func(editor snapshots.Editor) error {
		plan, err := s.snapshots.Plan(ctx, in.step.Top, in.changes)
		if err != nil || len(plan.Conflicts) > 0 {
			return err
		}
		begun, err := beginStep(ctx, editor, in.step, plan)
		require.NoError(s.t, err)
		var deletions, writes []snapshots.Change
		for _, change := range begun.record.Changes {
			if change.New.Exists() {
				writes = append(writes, change)
			} else {
				deletions = append(deletions, change)
			}
		}
		return editor.Write(ctx, append(deletions, writes...)[:min(written, len(plan.Changes))])
	})
}

func (s session) runIDs(numbers ...int) (ids []string) {
	for _, number := range numbers {
		ids = append(ids, RunID(s.id, number))
	}
	return ids
}

func (s session) do(action Action) Preview {
	done, err := s.Do(s.t.Context(), action)
	require.NoError(s.t, err)
	return done
}

func (s session) undo(numbers ...int) Preview { return s.do(Undo(s.id, s.runIDs(numbers...)...)) }
func (s session) redo()                       { s.do(Redo(s.id)) }

// patch returns the session's.
func (s session) patch() Patch {
	diff, err := s.SessionDiff(s.t.Context(), s.id)
	require.NoError(s.t, err)
	patch, err := s.Patch(s.t.Context(), diff.Files)
	require.NoError(s.t, err)
	return patch
}

// lines returns twelve, of which some are replaced.
func lines(replaced map[int]string) string {
	var text strings.Builder
	for i := range 12 {
		if line, ok := replaced[i]; ok {
			text.WriteString(line + "\r\n")
		} else {
			fmt.Fprintf(&text, "line %d\r\n", i)
		}
	}
	return text.String()
}

func TestASessionsPatchAppliesWithGit(t *testing.T) {
	needsUnix(t)
	before := Files{"text": lines(nil), "gone": "x", "image": "\x00old", "tool": "plain", "swap": "file", "link": Link + "text"}
	s := setUp(t, before)
	s.run(Files{"text": lines(map[int]string{1: "one"}), "gone": Gone, "image": "\x00\xffnew", "temporary": "t"})
	seen := s.run(Files{
		"tool": "#!/bin/sh", "swap": Gone, "swap/in \"side\"\n\xff": "no end", "link": "a file", "temporary": Gone, "empty": "",
	})
	require.Contains(t, seen.files, s.folder.Path("temporary"))

	diff, err := s.SessionDiff(t.Context(), s.id)
	require.NoError(t, err)
	statuses := map[string]Status{}
	for _, file := range diff.Files {
		statuses[file.Path] = file.Status
		require.Equal(t, file.Path == "image", file.Binary)
	}
	require.Equal(t, map[string]Status{
		"text": Modified, "gone": Deleted, "image": Modified, "tool": Modified, "swap": Deleted,
		"swap/in \"side\"\n\xff": Added, "link": Modified, "empty": Added,
	}, statuses)

	copied := NewFolder(t).Write(before)
	copied.Git("apply", NewFolder(t).Write(Files{"p": s.patch().Text}).Path("p"))
	require.Equal(t, s.folder.Read(), copied.Read())

	runs, err := s.Runs(t.Context(), s.id)
	require.NoError(t, err)
	require.Equal(t, Totals{Files: 4, Added: 2, Removed: 2}, runs[0].Totals)
}

func TestASessionsDiffLeavesOutTheUsersEditsAndWhatWasUndone(t *testing.T) {
	s := setUp(t, Files{"a": lines(nil)})
	s.run(Files{"a": lines(map[int]string{0: "first"})})
	s.folder.Write(Files{"a": lines(map[int]string{0: "first", 5: "mine"}), "notes": "mine"})
	s.run(Files{"a": lines(map[int]string{0: "first", 5: "mine", 11: "second"})})
	patch := s.patch().Text
	require.Contains(t, patch, "+first")
	require.Contains(t, patch, "+second")
	require.NotContains(t, patch, "mine")

	s.undo(1)
	require.NotContains(t, s.patch().Text, "first")
	s.redo()
	require.Equal(t, patch, s.patch().Text)
}

func TestAPatchHasNoSecret(t *testing.T) {
	const secret = "correct-horse-battery-staple-42"
	t.Setenv("SHOP_API_KEY", secret)
	pem := func(middle string) string {
		row := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", 2) + "\n"
		return "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(row, 5) + middle + row + strings.Repeat(row, 5) + "-----END PRIVATE KEY-----\n"
	}
	s := setUp(t, Files{"key.pem": pem("")})
	s.run(Files{"config": "key " + secret + "\n", "data": "\x00" + secret, "key.pem": pem("AAAA")})
	patch := s.patch()
	require.NotContains(t, patch.Text, secret)
	require.NotContains(t, patch.Text, "MIIE")
	require.NotContains(t, patch.Text, "GIT binary patch")
	require.True(t, patch.Redacted)
	require.Equal(t, []string{"data", "key.pem"}, patch.LeftOut)
	diff, err := s.SessionDiff(t.Context(), s.id)
	require.NoError(t, err)
	exact, err := s.ExactPatch(t.Context(), diff.Files)
	require.NoError(t, err)
	require.Contains(t, exact.Text, "+key "+secret)
	require.Contains(t, exact.Text, "GIT binary patch")

	s.undo()
	s.redo()
	require.Equal(t, "key "+secret+"\n", s.folder.Read()["config"], "the files themselves are whole")
}

func TestARunGoesOnWithoutASnapshotAndSaysSo(t *testing.T) {
	s := setUp(t, Files{"a": "1"})
	seen := s.runWith(func() {
		s.folder.Write(Files{"large": ""})
		require.NoError(t, os.Truncate(s.folder.Path("large"), snapshots.MaxFileSize+1))
	})
	require.Equal(t, "files_skipped: Changes to these files can't be undone: large (too large).", seen.notices)
	require.Empty(t, s.run(nil).notices)

	t.Setenv("PATH", t.TempDir())
	seen = s.runWith(func() { s.folder.Write(Files{"a": "2"}) }, "a")
	require.Contains(t, seen.notices, "no_undo: This run can't be undone: git was not found")
	require.Equal(t, []string{"a"}, seen.files)
	_, err := s.Do(t.Context(), Undo(s.id))
	require.ErrorContains(t, err, "run 3 can't be undone: git was not found")
}

func TestACancelledOrKilledRunCanBeUndone(t *testing.T) {
	before := Files{"a": "1", "b": "1"}
	s := setUp(t, before)
	wrote := make(chan struct{})
	run := s.start(func(ctx context.Context, _ *runtimes.Turn) runtimes.Outcome {
		s.folder.Write(Files{"a": "2"})
		close(wrote)
		<-ctx.Done()
		return runtimes.Outcome{}
	})
	<-wrote
	run.Cancel()
	require.Equal(t, []string{s.folder.Path("a")}, run.Wait().FilesChanged)
	s.undo()
	require.Equal(t, before, s.folder.Read())

	s.lastWrites = 0
	s.runKilled(Files{"a": "3", "new": "3"})
	s.folder.Write(Files{"b": "mine", "notes": "mine"})
	require.Contains(t, s.undo().Warnings, "Not taken back (changed after the run was interrupted): b, notes.")
	require.Equal(t, Files{"a": "1", "b": "mine", "notes": "mine"}, s.folder.Read())

	s.runKilled(Files{"a": "4"})
	s.run(Files{"a": "5"})
	s.undo(4, 3)
	require.Equal(t, "1", s.folder.Read()["a"])
}

func TestForgettingASessionLeavesOthersWhole(t *testing.T) {
	s := setUp(t, Files{"a": "1"})
	s.run(Files{"a": "2"})
	diff, err := s.SessionDiff(t.Context(), s.id)
	require.NoError(t, err)
	other := s.other()
	other.run(Files{"a": "3"})
	require.NoError(t, s.Forget(t.Context(), s.id))
	_, err = s.snapshots.Read(t.Context(), diff.Files[0].Old)
	require.ErrorIs(t, err, snapshots.ErrMissing)
	other.undo()
	require.Equal(t, Files{"a": "2"}, s.folder.Read())
}
