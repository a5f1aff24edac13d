package review

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
)

// A project is a folder, and a session whose turns the test plays.
type project struct {
	servicetest.Runtime
	*Reviews
	t       *testing.T
	dir     string
	session *runtimes.Session
	scope   Scope
	// work is what the next turn does.
	work func()
}

func newProject(t *testing.T, files map[string]string) *project {
	db, home := servicetest.Store(t)
	all := changes.New(db)
	p := &project{
		Runtime: servicetest.Runtime{ID: "editor", Can: runtimes.Capabilities{Workspace: true, HistorySeed: true}},
		Reviews: New(db, all), t: t, dir: filepath.Join(home, "project"),
	}
	require.NoError(t, os.Mkdir(p.dir, 0o700))
	p.write(files)
	registry, err := runtimes.NewRegistry(runtimes.Host{Journal: db}, p)
	require.NoError(t, err)
	p.session, err = registry.Open(t.Context(), "editor", runtimes.Options{Dir: p.dir, Observer: all.Observer(true)})
	require.NoError(t, err)
	t.Cleanup(p.session.Close)
	p.scope = Scope{SessionID: p.session.ID()}
	return p
}

func (p *project) Turn(context.Context, *runtimes.Turn) (runtimes.Outcome, error) {
	p.work()
	return runtimes.Outcome{}, nil
}

// gone stands for the content of a file that does not exist.
const gone = "(gone)"

func (p *project) write(files map[string]string) {
	for name, text := range files {
		if text == gone {
			require.NoError(p.t, os.Remove(filepath.Join(p.dir, name)))
		} else {
			servicetest.WriteFile(p.t, filepath.Join(p.dir, name), text)
		}
	}
}

func (p *project) content(name string) string {
	data, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil {
		return gone
	}
	return string(data)
}

// turn has the agent write files.
func (p *project) turn(files map[string]string) Scope {
	p.work = func() { p.write(files) }
	run, err := p.session.Run(p.t.Context(), runtimes.Input{Text: "Edit"})
	require.NoError(p.t, err)
	require.Equal(p.t, runtimes.StatusCompleted, run.Wait().Status)
	return Scope{SessionID: p.session.ID(), RunID: run.ID()}
}

func (p *project) show(scope Scope, name string) (version string, _ FileDiff) {
	listed, err := p.Files(p.t.Context(), scope)
	require.NoError(p.t, err)
	for _, file := range listed.Files {
		if file.Path == name {
			version = file.Version
		}
	}
	diff, err := p.File(p.t.Context(), scope, version)
	require.NoError(p.t, err)
	return version, diff
}

const (
	filler = "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n"
	token  = "ghp_" + "x7Kq2Lm9Zr4Tb8Wc1Nd5Vf3Hj6Ps0Ay2Ue4G"
	keyRow = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n"
	key    = "-----BEGIN PRIVATE" + " KEY-----\n" + keyRow + keyRow + keyRow + "-----END PRIVATE KEY-----\n"
)

func TestAHunkIsRevertedInTheRealBytes(t *testing.T) {
	text := func(first, second string) string { return key + filler + first + "\r\n" + filler + second }
	p := newProject(t, map[string]string{"a.txt": text("token = "+token, "\xff")})
	turn := p.turn(map[string]string{"a.txt": text("token = env", "end")})

	version, diff := p.show(turn, "a.txt")
	require.NotContains(t, strings.Join(diff.Old.Lines, "\n"), keyRow[:20])
	require.Equal(t, "token = "+redact.Mark+"\r", diff.Old.Lines[diff.Hunks[0].Edits[0].OldStart], "a hidden key keeps its lines")
	require.True(t, diff.New.NoFinalNewline)

	p.write(map[string]string{"a.txt": "mine\n" + text("token = env", "end, and mine")})
	require.NoError(t, p.Revert(t.Context(), turn, version, new(0)))
	reverted := "mine\n" + text("token = "+token, "end, and mine")
	require.Equal(t, reverted, p.content("a.txt"))
	require.Contains(t, p.changes.Observer(true).Note(turn.SessionID), "a.txt")
	_, diff = p.show(turn, "a.txt")
	require.Equal(t, []HunkState{Reverted, Edited}, []HunkState{diff.Hunks[0].State, diff.Hunks[1].State})

	require.ErrorContains(t, p.Revert(t.Context(), turn, version, new(0)), "reverted already")
	require.ErrorContains(t, p.Revert(t.Context(), turn, version, new(1)), "overwriting a later edit")
	require.ErrorContains(t, p.Revert(t.Context(), turn, version, nil), "overwriting a later edit")
	require.ErrorContains(t, p.Revert(t.Context(), turn, version, new(2)), "no such hunk")
	require.Equal(t, reverted, p.content("a.txt"))

	require.NoError(t, p.Take(t.Context(), FileStep{SessionID: turn.SessionID, Redo: true}))
	require.Equal(t, "mine\n"+text("token = env", "end, and mine"), p.content("a.txt"))
}

func TestAddedDeletedAndBinaryFilesAreReverted(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00"
	before := map[string]string{"old.txt": "old\n", "logo.png": png + "1"}
	p := newProject(t, before)
	p.turn(map[string]string{"old.txt": gone, "logo.png": png + "2", "new/file.txt": "new\n"})

	_, diff := p.show(p.scope, "logo.png")
	require.Equal(t, "data:image/png;base64,iVBORw0KGgoAMg==", diff.New.Image)
	require.Empty(t, diff.Hunks)
	before["new/file.txt"] = gone
	for name, want := range before {
		version, _ := p.show(p.scope, name)
		require.NoError(t, p.Revert(t.Context(), p.scope, version, new(0)))
		require.Equal(t, want, p.content(name))
	}
	listed, err := p.Files(t.Context(), p.scope)
	require.NoError(t, err)
	require.Empty(t, listed.Files)
}

func TestAVersionLapsesWhenItsFileChangesAgain(t *testing.T) {
	p := newProject(t, nil)
	p.turn(map[string]string{"a.txt": "a\n", "b.txt": "b\n"})
	a, _ := p.show(p.scope, "a.txt")
	b, _ := p.show(p.scope, "b.txt")
	p.turn(map[string]string{"b.txt": "b\nmore\n"})
	laterA, _ := p.show(p.scope, "a.txt")
	require.Equal(t, a, laterA)
	require.ErrorContains(t, p.Revert(t.Context(), p.scope, b, nil), "changed again")
}

func TestARewindTakesBackTurnsThatConflictAlone(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "0\n"})
	first := p.turn(map[string]string{"a.txt": "1\n"})
	idle := p.turn(nil)
	last := p.turn(map[string]string{"a.txt": "2\n"})

	step := FileStep{SessionID: p.scope.SessionID, Undo: []string{first.RunID}}
	preview, err := p.Preview(t.Context(), step)
	require.NoError(t, err)
	require.Len(t, preview.Conflicts, 1)
	require.Error(t, p.Take(t.Context(), step))

	step.Undo = []string{"deleted:run1", "an imported message", first.RunID, idle.RunID, last.RunID}
	preview, err = p.Preview(t.Context(), step)
	require.NoError(t, err)
	require.Equal(t, []Effect{{Path: "a.txt", What: "will be changed"}}, preview.Files)
	require.Contains(t, preview.Warnings[0], "outside Paddock")
	require.NoError(t, p.Take(t.Context(), step))
	require.Equal(t, "0\n", p.content("a.txt"))
	turns, err := p.Turns(t.Context(), p.scope.SessionID)
	require.NoError(t, err)
	require.Equal(t, []string{first.RunID, last.RunID}, turns.Undone)
	require.True(t, turns.CanRedo)
}
