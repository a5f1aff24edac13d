package changes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/built"
)

// A mix is a repository and a worktree, each with a session, to which things happen at random.
type mix struct {
	t         *testing.T
	random    *rand.Rand
	worktrees worktrees.Worktrees
	main      *place
	tree      *place
	edits     int
	// seen has the files around each run, by its id. A killed run has none for after.
	seen map[string]struct{ before, after Files }
}

type place struct {
	session
	runs int
	// mine has the lines that the user wrote, and that no run has deleted or moved.
	mine map[string]bool
}

var mixedNames = []string{"a.txt", "a.txt", "b.txt", "src/c.txt", "src/deep/d.txt", "new/e.txt", "f.bin"}

func TestNothingIsLostInAnyMixOfRunsEditsUndosMergesRemovalsAndKills(t *testing.T) {
	for seed := range built.Rounds(2, 30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := newMix(t, seed)
			moves := []func(*place){
				m.run, m.run, m.run, m.killRun, m.edit, m.edit, m.edit, m.undo, m.undo, m.undo, m.redo, m.killStep, m.killStep,
				m.commit, m.merge, m.removeAndRestore, m.sweep,
			}
			for i := range 40 {
				move := m.random.IntN(len(moves))
				moves[move]([]*place{m.main, m.tree}[m.random.IntN(2)])
				for _, p := range []*place{m.main, m.tree} {
					all := fmt.Sprint(p.folder.Read())
					for line := range p.mine {
						require.Contains(t, all, line, "after step %d, which was move %d", i, move)
					}
				}
			}
			m.sweep(m.main)
			m.requireEveryVersion()
		})
	}
}

func newMix(t *testing.T, seed int) *mix {
	s := setUp(t, Files{"a.txt": lines(nil), "src/c.txt": lines(nil), "f.bin": "\x00\n"})
	s.lastWrites = 0
	s.folder.Commit().Git("config", "user.name", "Test")
	s.folder.Git("config", "user.email", "test@example.com")
	m := &mix{
		t: t, random: rand.New(rand.NewPCG(uint64(seed), 19)), seen: map[string]struct{ before, after Files }{},
		worktrees: worktrees.New(s.store, func(context.Context, string) {}),
		main:      &place{session: s, mine: map[string]bool{}},
		tree:      &place{session: s.other(), mine: map[string]bool{}},
	}
	made, err := m.worktrees.Open(t.Context(), s.folder.Dir, "side", worktrees.Start{})
	require.NoError(t, err)
	m.tree.folder.Dir = made.Path
	return m
}

func (m *mix) anyName() string { return mixedNames[m.random.IntN(len(mixedNames))] }

// withLine puts a line that is like no other somewhere into a text.
func (m *mix) withLine(text, author string) (changed, line string) {
	m.edits++
	line = fmt.Sprintf("%s %d\r\n", author, m.edits)
	old := slices.Collect(strings.Lines(text))
	return strings.Join(slices.Insert(old, m.random.IntN(len(old)+1), line), ""), line
}

func (m *mix) edit(p *place) {
	name := m.anyName()
	text, line := m.withLine(p.folder.Read()[name], "user")
	p.folder.Write(Files{name: text})
	p.mine[line] = true
}

// work returns what a run is to write: it adds, edits, deletes and renames.
func (m *mix) work(before Files) Files {
	work := Files{}
	for range 1 + m.random.IntN(3) {
		name := m.anyName()
		if m.random.IntN(4) > 0 {
			work[name], _ = m.withLine(before[name], "agent")
			continue
		}
		work[name] = Gone
		if m.random.IntN(2) == 0 && before[name] != "" {
			work[fmt.Sprint("moved/", m.edits, filepath.Base(name))] = before[name]
			m.edits++
		}
		for line := range strings.Lines(before[name]) {
			delete(m.main.mine, line)
			delete(m.tree.mine, line)
		}
	}
	return work
}

func (m *mix) run(p *place) {
	before := p.folder.Read()
	p.run(m.work(before))
	p.runs++
	after := p.folder.Read()
	m.seen[RunID(p.id, p.runs)] = struct{ before, after Files }{before: before, after: after}
	if m.random.IntN(4) == 0 {
		p.undo(p.runs)
		require.Equal(m.t, before, p.folder.Read())
		p.redo()
		require.Equal(m.t, after, p.folder.Read())
	}
}

func (m *mix) killRun(p *place) {
	before := p.folder.Read()
	p.runKilled(m.work(before))
	p.runs++
	m.seen[RunID(p.id, p.runs)] = struct{ before, after Files }{before: before}
}

func (m *mix) anyUndo(p *place) Action {
	if p.runs == 0 || m.random.IntN(3) == 0 {
		return Undo(p.id)
	}
	return Undo(p.id, RunID(p.id, 1+m.random.IntN(p.runs)))
}

// isRefusal reports whether an action failed for a reason that a mix can give it.
func isRefusal(err error) bool {
	_, isConflict := errors.AsType[*snapshots.ConflictError](err)
	return isConflict || errors.Is(err, ErrNothingToUndo) || errors.Is(err, ErrNothingToRedo) || errors.Is(err, ErrNoRuns)
}

// try reports whether the action was carried out. If it was not, nothing may have changed.
func (m *mix) try(p *place, action Action) bool {
	before := p.folder.Read()
	_, err := p.Do(m.t.Context(), action)
	if err != nil {
		require.True(m.t, isRefusal(err), err)
		require.Equal(m.t, before, p.folder.Read())
	}
	return err == nil
}

func (m *mix) undo(p *place) {
	all, err := p.steps(p.id)
	require.NoError(m.t, err)
	_, mayResume := all.unfinished()
	before := p.folder.Read()
	if m.try(p, m.anyUndo(p)) && !mayResume && m.random.IntN(3) == 0 {
		p.redo()
		require.Equal(m.t, before, p.folder.Read())
	}
}

func (m *mix) redo(p *place) { m.try(p, Redo(p.id)) }

func (m *mix) killStep(p *place) {
	action := []Action{m.anyUndo(p), Redo(p.id)}[m.random.IntN(2)]
	if err := p.doKilled(action, m.random.IntN(3)); err != nil {
		require.True(m.t, isRefusal(err), err)
	}
}

func (m *mix) commit(p *place) { p.folder.Commit() }

func (m *mix) merge(*place) {
	before := m.main.folder.Read()
	if _, err := m.worktrees.Merge(m.t.Context(), m.main.folder.Dir, "side", ""); err != nil {
		require.ErrorAs(m.t, err, new(*worktrees.ConflictError))
		require.Equal(m.t, before, m.main.folder.Read())
		return
	}
	maps.Copy(m.main.mine, m.tree.mine)
}

func (m *mix) removeAndRestore(*place) {
	before := m.tree.folder.Read()
	_, err := m.worktrees.Remove(m.t.Context(), m.main.folder.Dir, "side")
	require.NoError(m.t, err)
	_, err = m.tree.Do(m.t.Context(), m.anyUndo(m.tree))
	require.Error(m.t, err, "an undo must not put anything in the way of the restore")
	m.sweep(m.main)
	_, err = m.worktrees.Restore(m.t.Context(), m.main.folder.Dir, "side")
	require.NoError(m.t, err)
	require.Equal(m.t, before, m.tree.folder.Read())
}

// sweep has git and the snapshots each delete what they think nobody needs.
func (m *mix) sweep(p *place) {
	p.folder.Git("gc", "-q", "--prune=now")
	passing := p.other()
	passing.run(nil)
	require.NoError(m.t, p.Forget(m.t.Context(), passing.id))
}

// requireEveryVersion also deletes the folders first, to show that it needs nothing of theirs.
func (m *mix) requireEveryVersion() {
	require.NoError(m.t, errors.Join(os.RemoveAll(m.main.folder.Dir), os.RemoveAll(m.tree.folder.Dir)))
	for id, seen := range m.seen {
		run, err := m.main.Run(m.t.Context(), id)
		require.NoError(m.t, err)
		require.Equal(m.t, seen.before, m.filesOf(run.Before), id)
		if seen.after != nil {
			require.Equal(m.t, seen.after, m.filesOf(run.After), id)
		}
	}
}

func (m *mix) filesOf(snapshot snapshots.Snapshot) Files {
	all, err := m.main.snapshots.Files(snapshot)
	require.NoError(m.t, err)
	files := Files{}
	for _, change := range all.Changes {
		content, err := m.main.snapshots.Read(m.t.Context(), change.New)
		require.NoError(m.t, err)
		files[change.Path] = string(content)
	}
	return files
}
