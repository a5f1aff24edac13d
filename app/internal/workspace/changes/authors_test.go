package changes

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
	"github.com/paddock-app/paddock/runtimes"
)

// A reportedRun is one of an agent that reports each tool call, while a user works in its folder.
type reportedRun struct {
	session
	turn   *runtimes.Turn
	calls  int
	edited []string
}

func (s session) runReported(work func(*reportedRun)) (files []string) {
	s.reportsTools = true
	s.eventLag = 0
	run := s.start(func(_ context.Context, turn *runtimes.Turn) runtimes.Outcome {
		reported := &reportedRun{session: s, turn: turn}
		work(reported)
		return runtimes.Outcome{FilesChanged: reported.edited}
	})
	for range run.Events() { //nolint:revive // The events must be read.
	}
	return run.Wait().FilesChanged
}

// write waits until the file system's clock, which ticks coarsely, has passed the last event.
func (r *reportedRun) write(files Files) {
	time.Sleep(40 * time.Millisecond)
	r.folder.Write(files)
}

func (r *reportedRun) call(started runtimes.ToolStarted, files Files) {
	r.calls++
	started.ID = fmt.Sprint(r.calls)
	r.turn.Emit(started)
	r.write(files)
	r.turn.Emit(runtimes.ToolFinished{ID: started.ID})
}

func (r *reportedRun) edit(path, text string) {
	input, _ := json.Marshal(map[string]string{"file_path": path, "content": text})
	r.call(runtimes.ToolStarted{Name: "Write", Input: input}, Files{path: text})
	r.edited = append(r.edited, path)
}

func (r *reportedRun) command(line string, files Files) {
	r.call(runtimes.ToolStarted{Name: "Bash", Preview: runtimes.Preview{Command: line}}, files)
}

func TestWhatTheUserChangesDuringARunIsNotTheRuns(t *testing.T) {
	s := setUp(t, Files{"a": "1", "mine": "1", "old": "1", "swap": "1"})
	files := s.runReported(func(r *reportedRun) {
		r.write(Files{"mine": "2", "old": Gone, "swap": Gone})
		r.edit("a", "2")
		r.command("git status && cat a", Files{"notes/today": "written while the agent looked around"})
		r.write(Files{"swap/inside": "3"})
	})
	require.Equal(t, []string{s.folder.Path("a")}, files)
	diff, err := s.SessionDiff(t.Context(), s.id)
	require.NoError(t, err)
	require.Len(t, diff.Files, 1)
	require.Contains(t, diff.Missing[0], "mine, notes/today, old")

	all := s.folder.Read()
	require.Contains(t, strings.Join(s.undo().Warnings, ""), "mine, notes/today, old")
	want := Files{"a": "1", "mine": "2", "notes/today": all["notes/today"], "swap/inside": "3"}
	require.Equal(t, want, s.folder.Read())
	s.redo()
	require.Equal(t, all, s.folder.Read())

	run, err := s.Run(t.Context(), RunID(s.id, 1))
	require.NoError(t, err)
	old, _, err := s.snapshots.Lookup(run.Start, "old")
	require.NoError(t, err)
	require.True(t, old.Exists(), "a replay starts from the files as they were")
}

func TestWhatChangesWhileACommandRunsIsTheRuns(t *testing.T) {
	before := Files{"a": "1", "gone": "1", "mine": "1"}
	s := setUp(t, before)
	s.runReported(func(r *reportedRun) {
		r.command("make", Files{"a": "2", "gone": Gone})
		r.write(Files{"mine": "2"})
		r.command("echo 1 > new", Files{"new": "1"})
		r.command("make watch &", nil)
		r.write(Files{"built": "by the background job"})
	})
	s.undo()
	before["mine"] = "2"
	require.Equal(t, before, s.folder.Read())
}

func TestWhatAHookWritesIsTheRuns(t *testing.T) {
	s := setUp(t, Files{"a": "1", "mine": "1"})
	s.runReported(func(r *reportedRun) {
		r.edit("a", "2")
		r.turn.HookStarted("stop")
		r.write(Files{"a": "2, formatted", "generated": "1"})
		r.turn.HookFinished("stop")
		r.write(Files{"mine": "2"})
	})
	s.undo()
	require.Equal(t, Files{"a": "1", "mine": "2"}, s.folder.Read())
}

func TestWhatTheUserChangesWhileACommandWaitsForPermissionStays(t *testing.T) {
	s := setUp(t, Files{"a": "1", "mine": "1"})
	s.runReported(func(r *reportedRun) {
		r.turn.Emit(runtimes.ToolStarted{ID: "make", Name: "Bash", Preview: runtimes.Preview{Command: "make"}})
		r.turn.Ask(t.Context(), runtimes.PermissionRequest{ToolID: "make", ToolName: "Bash"})
		r.write(Files{"a": "2"})
		r.turn.Emit(runtimes.ToolFinished{ID: "make"})
	})
	require.Equal(t, "edited while deciding", s.folder.Read()["mine"])
	s.undo()
	require.Equal(t, Files{"a": "1", "mine": "edited while deciding"}, s.folder.Read())
}

func TestACallThatPaddockHearsOfLateMayHaveWrittenEarlier(t *testing.T) {
	start := time.Now()
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	seen := activity{lag: 2 * time.Second, calls: map[string]*period{}, awake: start}
	for second := range 10 {
		seen.noteAwake(at(second))
	}
	seen.noteAwake(at(30))
	seen.start(runtimes.ToolStarted{ID: "make", Preview: runtimes.Preview{Command: "make"}}, at(30))
	require.False(t, seen.covers(at(5)))
	require.True(t, seen.covers(at(15)))
}

func TestTheUsersLinesStayInAFileThatTheRunEditedToo(t *testing.T) {
	s := setUp(t, Files{"a": lines(nil), "b": lines(nil)})
	s.runReported(func(r *reportedRun) {
		r.write(Files{"a": lines(map[int]string{0: "mine before"})})
		r.edit("a", lines(map[int]string{0: "mine before", 5: "agent"}))
		r.edit("b", lines(map[int]string{5: "agent"}))
		r.write(Files{
			"a": lines(map[int]string{0: "mine before", 5: "agent", 11: "mine after"}),
			"b": lines(map[int]string{5: "agent, reworded"}),
		})
	})
	require.NotContains(t, s.patch().Text, "mine")
	require.Contains(t, strings.Join(s.undo().Warnings, ""), "in the same lines, and that is taken back too: b.")
	require.Equal(t, Files{"a": lines(map[int]string{0: "mine before", 11: "mine after"}), "b": lines(nil)}, s.folder.Read())
}
