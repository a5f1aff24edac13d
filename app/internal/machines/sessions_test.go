package machines_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/machinetest"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/transfer"
)

// A sender is another machine's store.
type sender struct{ *store.Store }

func (s sender) List(ctx context.Context, request transfer.ListRequest) (transfer.Listing, error) {
	return s.ListForTransfer(ctx, request, nil)
}

func (s sender) Fetch(ctx context.Context, wants []transfer.Want) ([]transfer.Excerpt, error) {
	return s.Excerpts(ctx, wants)
}

func TestASessionKeepsBothItsIDsWhenItsMachineGetsAnotherName(t *testing.T) {
	ctx := t.Context()
	far, _ := servicetest.Store(t)
	log, err := far.Begin(ctx, runtimes.RunStart{SessionID: "short", RuntimeID: "bash", Input: runtimes.Input{Text: "Go"}})
	require.NoError(t, err)
	require.NoError(t, log.Close())

	near, _ := servicetest.Store(t)
	registry, err := runtimes.NewRegistry(near.Host())
	require.NoError(t, err)
	things := saved.New(near, registry, saved.NewTransforms(near, nil))
	launcher := runs.NewLauncher(runs.Program{}, near, registry, things, health.NewDoctor(near, registry, things))
	all := machines.New(runs.Program{}, near, things, launcher)
	defer all.Close()
	for _, name := range []string{"old", "new"} {
		machine := machinetest.Add(t, all, name, machines.Methods{})
		_, err := near.Receive(ctx, sender{far}, store.Intake{Machine: name})
		require.NoError(t, err)
		session, err := near.Session(ctx, "short@old")
		require.NoError(t, err)
		require.Equal(t, name, session.Machine)

		require.Equal(t, "short", machine.FarID(session.ID))
		id, err := machine.NoteSession(ctx, "short")
		require.NoError(t, err)
		require.Equal(t, session.ID, id)
		require.NoError(t, all.Remove(ctx, name))
	}
}
