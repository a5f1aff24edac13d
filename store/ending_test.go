package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestAFailedLastWriteDoesNotLockTheSession(t *testing.T) {
	for name, free := range map[string]func(s, other *Store){
		"the next run": func(s, _ *Store) { record(t, s, runtimes.RunStart{SessionID: "s"}) },
		"closing":      func(s, _ *Store) { require.NoError(t, s.Close()) },
		"waiting": func(_, other *Store) {
			require.Eventually(t, func() bool {
				live, err := other.LiveRuns(t.Context())
				return err == nil && len(live) == 0
			}, time.Minute, 20*time.Millisecond)
		},
	} {
		dir := t.TempDir()
		s, other := open(t, dir), open(t, dir)
		log := begin(t, s, runtimes.RunStart{SessionID: "s"}, runtimes.Done{Status: runtimes.StatusCompleted})
		_, err := other.db.Exec(`CREATE TRIGGER full BEFORE UPDATE ON runs BEGIN SELECT raise(FAIL, 'disk is full'); END`)
		require.NoError(t, err)
		log.Save(runtimes.SessionState{NativeID: "n"})
		require.ErrorContains(t, log.Close(), "disk is full")
		_, err = other.db.Exec(`DROP TRIGGER full`)
		require.NoError(t, err)

		free(s, other)
		runs, err := other.Runs(t.Context(), "s")
		require.NoError(t, err)
		require.Equal(t, runtimes.StatusCompleted, runs[0].Status, name)
		next := begin(t, other, runtimes.RunStart{SessionID: "s"})
		require.Equal(t, "n", next.State().NativeID, name)
		require.NoError(t, next.Close())
	}
}

func TestARevokedRuleStaysRevoked(t *testing.T) {
	s := open(t, t.TempDir())
	log := begin(t, s, runtimes.RunStart{SessionID: "s"})
	log.Save(runtimes.SessionState{Standing: map[string]runtimes.OptionKind{"Bash": runtimes.AllowAlways}})
	state := log.State()
	require.NoError(t, s.exec(t.Context(), "test", `UPDATE sessions SET standing = '{}'`))
	state.NativeID, state.Standing["Edit"] = "n", runtimes.AllowAlways
	log.Save(state)
	require.Equal(t, map[string]runtimes.OptionKind{"Edit": runtimes.AllowAlways}, log.State().Standing)
	require.NoError(t, log.Close())
}

func TestTheLastFolderHoldsUntilARunHasGoneOnInTheNewOne(t *testing.T) {
	s := open(t, t.TempDir())
	for _, step := range []struct {
		dir, last string
		status    runtimes.Status
	}{
		{"/a", "", runtimes.StatusCompleted}, {"/b", "/a", runtimes.StatusCancelled},
		{"/b", "/a", runtimes.StatusCompleted}, {"/b", "/b", runtimes.StatusCompleted},
	} {
		log := begin(t, s, runtimes.RunStart{SessionID: "s", Dir: step.dir}, runtimes.Done{Status: step.status})
		require.Equal(t, step.last, log.State().LastDir)
		require.NoError(t, log.Close())
	}
	require.NoError(t, s.Link(t.Context(), "fork", "s", Fork))
	log := begin(t, s, runtimes.RunStart{SessionID: "fork", Dir: "/c"})
	require.Equal(t, "/b", log.State().LastDir)
	require.NoError(t, log.Close())
}
