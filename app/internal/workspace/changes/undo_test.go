package changes

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
	"github.com/paddock-app/paddock/runtimes"
)

func TestUndoAndRedoRestoreEveryKindOfChangeAlsoAfterAKill(t *testing.T) {
	needsUnix(t)
	before := Files{
		"text": lines(nil), "gone/deep/file": "x", "file": "f", "folder/in": "i", "link": Link + "text", "linked/in": "l",
		"tool": "#!/bin/sh", "odd\n\xff": "o",
	}
	s := setUp(t, before)
	require.NoError(t, os.Mkdir(s.folder.Path("empty"), 0o700))
	outside := NewFolder(t).Write(Files{"in": "outside"})
	s.run(Files{
		"text": "other", "gone": Gone, "file": Gone, "file/in": "i", "folder": "f", "link": "l", "linked": Link + outside.Dir,
		"tool": "plain", "odd\n\xff": Gone, "new/deep/file": "n", "empty/file": "e",
	})
	after := s.folder.Read()
	changes := len(s.undo().Files)
	require.Equal(t, before, s.folder.Read())
	require.NoDirExists(t, s.folder.Path("new"))
	require.DirExists(t, s.folder.Path("empty"))
	info, err := os.Stat(s.folder.Path("tool"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode())
	s.redo()
	require.Equal(t, after, s.folder.Read())
	require.NoDirExists(t, s.folder.Path("gone"))

	for _, written := range []int{0, 2, changes - 3, changes} {
		require.NoError(t, s.doKilled(Undo(s.id), written))
		s.redo()
		require.Equal(t, after, s.folder.Read())
		require.NoError(t, s.doKilled(Undo(s.id), written))
		s.undo()
		require.Equal(t, before, s.folder.Read())
		require.NoError(t, s.doKilled(Redo(s.id), written))
		s.undo()
		require.Equal(t, before, s.folder.Read())
		require.NoError(t, s.doKilled(Redo(s.id), written))
		s.redo()
		require.Equal(t, after, s.folder.Read())
	}
	require.Equal(t, Files{"in": "outside"}, outside.Read())
	_, err = s.Do(t.Context(), Redo(s.id))
	require.ErrorIs(t, err, ErrNothingToRedo)
}

func TestAPrivateFileThatARunRewroteIsPrivateAgain(t *testing.T) {
	needsUnix(t)
	s := setUp(t, Files{"private": "1", "changed since": "1"})
	chmod := func(name string, mode os.FileMode) { require.NoError(t, os.Chmod(s.folder.Path(name), mode)) }
	chmod("private", 0o600)
	chmod("changed since", 0o600)
	s.runWith(func() {
		s.folder.Write(Files{"private": "2", "changed since": "2"})
		chmod("private", 0o644)
		chmod("changed since", 0o644)
	})
	chmod("changed since", 0o640)
	s.undo()
	for name, want := range map[string]os.FileMode{"private": 0o600, "changed since": 0o640} {
		info, err := os.Stat(s.folder.Path(name))
		require.NoError(t, err)
		require.Equal(t, want, info.Mode(), name)
	}
}

func TestAChangeOfPermissionsAloneIsUndoneAndRedone(t *testing.T) {
	needsUnix(t)
	s := setUp(t, Files{"key": "1", "edited since": "1", "mine": "1"})
	chmod := func(name string) {
		time.Sleep(40 * time.Millisecond) // A tick of the file system's clock.
		require.NoError(t, os.Chmod(s.folder.Path(name), 0o644))
	}
	requireModes := func(want map[string]os.FileMode) {
		for name, mode := range want {
			info, err := os.Stat(s.folder.Path(name))
			require.NoError(t, err)
			require.Equal(t, mode, info.Mode(), name)
		}
	}
	s.runReported(func(r *reportedRun) {
		chmod("mine")
		time.Sleep(40 * time.Millisecond)
		r.turn.Emit(runtimes.ToolStarted{ID: "1", Name: "Bash", Preview: runtimes.Preview{Command: "./share"}})
		chmod("key")
		chmod("edited since")
		r.turn.Emit(runtimes.ToolFinished{ID: "1"})
	})
	require.NoError(t, os.WriteFile(s.folder.Path("edited since"), []byte("2"), 0))
	require.Len(t, s.undo().Files, 2)
	requireModes(map[string]os.FileMode{"key": 0o600, "edited since": 0o600, "mine": 0o644})
	s.redo()
	requireModes(map[string]os.FileMode{"key": 0o644, "edited since": 0o644, "mine": 0o644})
	require.Equal(t, Files{"key": "1", "edited since": "2", "mine": "1"}, s.folder.Read())
}

func TestAnEarlierRunIsUndoneAloneAndRunsAreUndoneInTurnOrTogether(t *testing.T) {
	s := setUp(t, Files{"a": lines(nil)})
	s.run(Files{"a": lines(map[int]string{0: "first"}), "one": "1"})
	s.run(Files{"a": lines(map[int]string{0: "first", 5: "second"}), "two": "2"})
	s.folder.Write(Files{"a": lines(map[int]string{0: "first", 5: "second", 10: "mine"}), "notes": "mine"})
	all := s.folder.Read()
	onlyMine := Files{"a": lines(map[int]string{10: "mine"}), "notes": "mine"}

	s.undo(1)
	require.Equal(t, Files{"a": lines(map[int]string{5: "second", 10: "mine"}), "two": "2", "notes": "mine"}, s.folder.Read())
	_, err := s.Do(t.Context(), Undo(s.id, s.runIDs(1)...))
	require.EqualError(t, err, "run 1 has already been undone")
	s.undo()
	require.Equal(t, onlyMine, s.folder.Read())
	_, err = s.Do(t.Context(), Undo(s.id))
	require.ErrorIs(t, err, ErrNothingToUndo)
	s.redo()
	s.redo()
	require.Equal(t, all, s.folder.Read())

	fork := s.other()
	fork.do(Undo(fork.id, s.runIDs(2, 1)...))
	require.Equal(t, onlyMine, s.folder.Read())
	fork.redo()
	require.Equal(t, all, s.folder.Read())

	preview, err := s.Preview(t.Context(), Undo(s.id))
	require.NoError(t, err)
	s.run(Files{"three": "3"})
	_, err = s.Do(t.Context(), Undo(s.id).AsIn(preview))
	require.ErrorContains(t, err, "changed since the preview")
}

func TestAConflictChangesNothing(t *testing.T) {
	needsUnix(t)
	s := setUp(t, Files{
		"text": lines(nil), "binary": "\x00" + lines(nil), "edited": "1", "deleted": "1", "dir/file": "1", "place": "1", "fine": "1",
	})
	s.run(Files{
		"text": lines(map[int]string{0: "x"}), "binary": "\x00" + lines(map[int]string{0: "x"}), "edited": "2", "deleted": Gone,
		"dir/file": Gone, "place": Gone, "added": "2", "fine": "2",
	})
	outside := NewFolder(t)
	s.folder.Write(Files{
		"text": lines(map[int]string{0: "y"}), "binary": "\x00" + lines(map[int]string{0: "x", 9: "y"}), "edited": Gone,
		"deleted": "mine", "dir": Link + outside.Dir, "place/mine": "mine", "added": "mine",
	})
	mine := s.folder.Read()
	_, err := s.Do(t.Context(), Undo(s.id))
	var conflict *snapshots.ConflictError
	require.ErrorAs(t, err, &conflict)
	require.Equal(t, []snapshots.Conflict{
		{Path: "added", Reason: "it was changed since"},
		{Path: "binary", Reason: "it was changed since"},
		{Path: "deleted", Reason: "it was created again since"},
		{Path: "dir/file", Reason: "dir is now a link"},
		{Path: "edited", Reason: "it was deleted since"},
		{Path: "place", Reason: "it is now a folder with other files in it"},
		{Path: "text", Reason: "it was changed since"},
	}, conflict.Conflicts)
	require.Equal(t, mine, s.folder.Read())
	require.Empty(t, outside.Read())

	for _, path := range []string{"../escape", ".git/config", "a/.GIT/hooks/x", outside.Path("x"), ""} {
		_, err = s.Do(t.Context(), Revert(s.id, s.folder.Dir, "x", snapshots.Change{Path: path, New: snapshots.NewVersion(objects.File, nil)}))
		require.ErrorContains(t, err, "is not the path of a working file")
	}
}

func TestAFailedWriteIsRolledBack(t *testing.T) {
	s := setUp(t, Files{"a": "1"})
	s.run(Files{"a": "2"})
	file := func(text string) snapshots.Version { return snapshots.NewVersion(objects.File|0o600, []byte(text)) }
	_, err := s.Do(t.Context(), Revert(s.id, s.folder.Dir, "x",
		snapshots.Change{Path: "a", Old: file("2"), New: file("3")}, snapshots.Change{Path: strings.Repeat("z", 300), New: file("")}))
	require.ErrorContains(t, err, "no file was changed")
	require.Equal(t, Files{"a": "2"}, s.folder.Read())
	_, err = s.Do(t.Context(), Redo(s.id))
	require.ErrorIs(t, err, ErrNothingToRedo)
}

func TestARunThatChangesWhatIsIgnoredCostsNoFile(t *testing.T) {
	before := Files{".gitignore": ".env\ncache/\nlocal\n", ".env": "mine", "cache/a": "mine", "local": "mine", "notes": "1", "src/a": "1"}
	s := setUp(t, before)
	s.folder.Commit()
	s.runWith(func() {
		s.folder.Write(Files{".gitignore": "notes\nsrc/\nlocal\n", ".env": "mine, and more", "notes": "2", "src/a": "2"})
		s.folder.Git("add", "-f", "local")
		s.folder.Git("rm", "-rqf", "--cached", "notes", "src")
	})
	warnings := s.undo().Warnings
	before[".env"] = "mine, and more"
	require.Equal(t, before, s.folder.Read())
	require.Contains(t, warnings, "Not taken back (ignored): .env, cache, local.")
}

func TestUndoStaysInItsFolderAndSaysWhatItLeaves(t *testing.T) {
	s := setUp(t, Files{".gitignore": "out/\n", "web/a": "1", "web/b": "1", "web/out/x": "1", "api/a": "1"})
	repository := s.folder.Commit()
	s.folder = repository.Sub("web")
	other := s.other()
	edited := []string{s.folder.Path("a"), s.folder.Path("out/x"), repository.Path("api/a")}
	seen := s.runWith(func() {
		repository.Write(Files{"web/a": "2", "web/b": "2", "web/out/x": "2", "api/a": "2"}).Commit()
		other.run(nil)
	}, edited...)
	require.ElementsMatch(t, append(edited, s.folder.Path("b")), seen.files)

	head := repository.Git("rev-parse", "HEAD")
	done := s.undo()
	require.Equal(t, "web/a", done.Files[0].Path)
	require.Equal(t, Files{".gitignore": "out/\n", "web/a": "1", "web/b": "1", "web/out/x": "2", "api/a": "2"}, repository.Read())
	require.Equal(t, head, repository.Git("rev-parse", "HEAD"))
	for _, want := range []string{
		"(ignored): web/out/x", "(outside the folder): " + repository.Path("api/a"), "to " + head[:7] + ". Commits",
		`may have made some of these changes: "Go on" (` + other.id[:8], "may be changes of yours: web/b.",
	} {
		require.Contains(t, strings.Join(done.Warnings, "\n"), want)
	}
}

func TestAFolderThatARunDeletedComesBack(t *testing.T) {
	before := Files{"a": "1", "deep/b": "2"}
	s := setUp(t, before)
	s.runWith(func() { os.RemoveAll(s.folder.Dir) })
	s.undo()
	require.Equal(t, before, s.folder.Read())
}

func TestUndoWaitsForARunInTheFolder(t *testing.T) {
	s := setUp(t, Files{"a": "1"})
	s.run(Files{"a": "2"})
	started := make(chan struct{})
	live := s.other().start(func(ctx context.Context, _ *runtimes.Turn) runtimes.Outcome {
		close(started)
		<-ctx.Done()
		return runtimes.Outcome{}
	})
	<-started
	_, err := s.Do(t.Context(), Undo(s.id))
	require.ErrorAs(t, err, new(*LiveError))
	live.Cancel()
	live.Wait()
	s.undo()
}

func TestTheAgentIsToldOnceAndNotInTheUsersWords(t *testing.T) {
	s := setUp(t, nil)
	s.run(Files{"a": "1"})
	s.undo()
	s.redo()
	require.Equal(t, "Go on", s.run(nil).prompt)
	s.undo(1)
	require.Contains(t, s.run(nil).prompt, `The user undid the file changes of run 1. That changed "a".`)
	require.Equal(t, "Go on", s.run(nil).prompt)
	s.redo()
	require.Contains(t, s.run(nil).prompt, "The user restored the file changes of run 1.")

	messages, err := s.store.Conversation(t.Context(), s.id)
	require.NoError(t, err)
	for _, message := range messages {
		require.NotContains(t, message.Text, "The user")
	}
}

func TestAForkIsToldOfTheUndosOfTheTurnsThatItHas(t *testing.T) {
	s := setUp(t, nil)
	s.run(Files{"first": "1"})
	s.undo()
	time.Sleep(2 * time.Millisecond) // Runs are dated to the millisecond.
	require.Contains(t, s.run(Files{"second": "2"}).prompt, `"first"`)
	s.undo()
	runs, err := s.store.Runs(t.Context(), s.id)
	require.NoError(t, err)

	fork := s.other()
	fork.beforeRun = func() {
		require.NoError(t, s.store.LinkForkBefore(t.Context(), fork.id, s.id, runs[1].StartedAt))
	}
	prompt := fork.run(nil).prompt
	require.Contains(t, prompt, `The user undid the file changes of run 1. That changed "first".`)
	require.NotContains(t, prompt, `"second"`)
	require.Equal(t, "Go on", fork.run(nil).prompt)
}
