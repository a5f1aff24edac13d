package history

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/transfer"
	"github.com/paddock-app/paddock/store/usage"
)

// testMachines have a store each, but for one that is "off" and one that is "hanging".
type testMachines map[string]*store.Store

var errOff = errors.New("it is off")

func (m testMachines) Names(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(m)), nil
}
func (testMachines) IsUnreachable(err error) bool { return errors.Is(err, errOff) }

func (m testMachines) Call(ctx context.Context, machine, method string, result any, args ...any) (err error) {
	switch {
	case machine == "off":
		return errOff
	case machine == "hanging":
		<-ctx.Done()
		return ctx.Err()
	case method == listMethod:
		*result.(*transfer.Listing), err = m[machine].ListForTransfer(ctx, args[0].(transfer.ListRequest), nil)
	default:
		*result.(*[]transfer.Excerpt), err = m[machine].Excerpts(ctx, args[0].([]transfer.Want))
	}
	return err
}

func newFarStore(t *testing.T) *store.Store {
	db, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// runOn records a session, and returns its id.
func runOn(t *testing.T, db *store.Store, dir, prompt string) string {
	id := "a-session-that-said-" + prompt
	log, err := db.Begin(t.Context(), runtimes.RunStart{
		SessionID: id, RuntimeID: "claude", NativeID: "native-" + id, Dir: dir, Input: runtimes.Input{Text: prompt},
	})
	require.NoError(t, err)
	log.Record(runtimes.Event{Body: runtimes.Usage{InputTokens: 10, Model: "m"}})
	require.NoError(t, log.Close())
	return id
}

func TestAFollowerTakesInEachMachineWhileOneHangs(t *testing.T) {
	h, far := newTestHome(t), newFarStore(t)
	h.History = h.WithMachines(testMachines{"hanging": nil, "off": nil, "server": far})
	first := runOn(t, far, "/srv", "one")
	follower := h.Follow(func(SyncState) {})
	defer follower.Close()
	follower.Restart()
	await := func(id string) {
		require.Eventually(t, func() bool {
			_, err := h.Find(t.Context(), id)
			return err == nil
		}, time.Minute, 10*time.Millisecond)
	}
	await(first)
	second := runOn(t, far, "/srv", "two")
	follower.SyncMachine("server")
	await(second)
	require.Empty(t, follower.State().Problem)
}

func TestAFolderOfAnotherMachineIsNotTheOneHere(t *testing.T) {
	h, far := newTestHome(t), newFarStore(t)
	h.History = h.WithMachines(testMachines{"server": far})
	here, there := runOn(t, h.store, h.dir, "here"), runOn(t, far, h.dir, "there")
	_, err := h.SyncMachine(t.Context(), "server", nil)
	require.NoError(t, err)
	listed := func(sessions []Session, err error) (ids []string) {
		require.NoError(t, err)
		for _, session := range sessions {
			ids = append(ids, session.ID)
		}
		return ids
	}
	require.Equal(t, []string{here}, listed(h.List(t.Context(), store.Filter{Project: h.dir})))
	require.Equal(t, []string{here}, listed(h.Continuable(t.Context(), store.Filter{}, h.dir)))
	require.Equal(t, []string{there}, listed(h.List(t.Context(), store.Filter{Project: "server:" + h.dir})))
	require.Equal(t, []string{there}, listed(h.List(t.Context(), store.Filter{Machine: "Server", Project: h.dir})))
	_, err = h.List(t.Context(), store.Filter{Machine: "sever"})
	require.ErrorContains(t, err, "server")

	report, err := h.Usage(t.Context(), store.Filter{}, usage.ByProject)
	require.NoError(t, err)
	require.Len(t, report.Rows, 2)

	handoff, err := h.Handoff(t.Context(), there)
	require.NoError(t, err)
	require.Equal(t, []string{"", "", "server", h.dir}, []string{handoff.Dir, handoff.GoneDir, handoff.Machine, handoff.FarDir})
	session, err := h.Find(t.Context(), there)
	require.NoError(t, err)
	require.ErrorContains(t, h.OpenInTerminal(t.Context(), session), "on the machine server")
}
