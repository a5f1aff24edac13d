package desktop

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/machinetest"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
)

// withBox opens an API that has the machine "box", which answers the window's calls with serve.
func withBox(t *testing.T, serve func(name string, params json.RawMessage) any) *API {
	servicetest.Store(t)
	a := &API{notify: func(runs.Update) {}, synced: func(history.SyncState) {}, machinesChanged: func([]machines.Info) {}}
	a.services = service.Open(t.Context(), runs.Program{})
	require.NoError(t, a.services.StoreErr)
	a.chats = runs.NewChats(a.services.Launcher, a.notify)
	t.Cleanup(func() { a.close(false) })
	machinetest.Add(t, a.services.Machines, "box", machines.Methods{farCall: serve})
	return a
}

func TestEveryRouteIsACall(t *testing.T) {
	for name := range routes {
		require.True(t, methodOf(&API{}, name).IsValid(), name)
	}
}

func TestOnlyListedCallsTravel(t *testing.T) {
	var arrived []string
	a := withBox(t, func(name string, _ json.RawMessage) any {
		arrived = append(arrived, name)
		return nil
	})
	for _, name := range []string{"setKey", "useKey", "openLink", "exportSession", "remember", "absent"} {
		_, err := a.dispatch(t.Context(), name+"@box", "null")
		require.ErrorContains(t, err, "can't go to another machine")
	}
	_, err := a.dispatch(t.Context(), "trustFolder@boks", `"/srv"`)
	require.ErrorContains(t, err, "not among your machines")
	require.Empty(t, arrived)

	methods, _ := FarFace(service.Far{Resident: &machines.Resident{}, Services: a.services})
	_, err = methods.Call(t.Context(), farCall, []json.RawMessage{[]byte(`"keys"`), []byte("null")})
	require.ErrorContains(t, err, "can't come from another machine")
}

func TestACallAboutASessionGoesToItsMachine(t *testing.T) {
	var arrived []string
	a := withBox(t, func(name string, params json.RawMessage) any {
		arrived = append(arrived, fmt.Sprintf("%s %s", name, params))
		return nil
	})
	require.NoError(t, a.services.History.NoteMachine(t.Context(), "far", "box"))
	for _, call := range [][2]string{
		{"changedTurns", `"far"`}, {"changedTurns", `"near"`},
		{"takeStep", `{"sessionId":"far"}`}, {"fileDiff", `{"scope":{"sessionId":"twin@box"}}`},
	} {
		_, _ = a.dispatch(t.Context(), call[0], call[1])
	}
	want := []string{`changedTurns "far"`, `takeStep {"sessionId":"far"}`, `fileDiff {"scope":{"sessionId":"twin"}}`}
	require.Equal(t, want, arrived)
}

func TestThePageGetsOnlyWhatFitsACall(t *testing.T) {
	a := withBox(t, func(string, json.RawMessage) any {
		return map[string]any{"repository": true, "more": "<script>"}
	})
	result, err := a.dispatch(t.Context(), "checkout@box", `"/srv"`)
	require.NoError(t, err)
	require.JSONEq(t, `{"repository":true}`, result)
	_, err = a.dispatch(t.Context(), "trustedFolders@box", "null")
	require.Error(t, err)
}

func TestAMachineCantNameTheRunOfAnother(t *testing.T) {
	a := withBox(t, func(string, json.RawMessage) any { return nil })
	const own, theirs = "a-session-of-this-machine", "a-session-of-another-machine"
	require.NoError(t, a.services.History.NoteMachine(t.Context(), theirs, "other"))
	far, err := a.farFor(t.Context(), "", "box")
	require.NoError(t, err)
	for runID, want := range map[string]string{own + ":run1": own + ":run1", theirs + ":run1": theirs + "@box:run1"} {
		update := far.checked(runs.Update{Event: &runtimes.Event{RunID: runID}, State: &runs.State{}})
		require.Equal(t, want, update.Event.RunID)
		require.NotNil(t, update.State.Pending)
	}
}

func TestFoldersAreListedByNameWithTheHiddenOnesLast(t *testing.T) {
	_, home := servicetest.Store(t)
	for _, name := range []string{"src/.git/x", "src/Web/x", "src/api/x", "src/file"} {
		servicetest.WriteFile(t, filepath.Join(home, name), "")
	}
	for _, typed := range []string{"~/src", "src/", filepath.Join(home, "src")} {
		listing, err := (&API{}).ListFolders(t.Context(), typed)
		require.NoError(t, err)
		in := func(name string) Subfolder { return Subfolder{Name: name, Path: filepath.Join(home, "src", name)} }
		want := Listing{Dir: filepath.Join(home, "src"), Parent: home, Folders: []Subfolder{in("api"), in("Web"), in(".git")}}
		require.Equal(t, want, listing)
	}
	_, err := (&API{}).ListFolders(t.Context(), "~/absent")
	require.ErrorIs(t, err, os.ErrNotExist)
}
