package desktop

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

func TestOnlyNVIDIAsOwnDriverGetsTheWorkaround(t *testing.T) {
	require.Equal(t, nvidia, graphicsOf(fstest.MapFS{"sys/module/nvidia/version": {}, "dev/dri/renderD128": {}}))
	require.Equal(t, accelerated, graphicsOf(fstest.MapFS{"sys/module/nouveau/refcnt": {}, "sys/module/nvidia_wmi_ec_backlight/refcnt": {}, "dev/dri/renderD128": {}}))
	require.Equal(t, noGPU, graphicsOf(fstest.MapFS{"dev/dri/card0": {}}))
}

func TestAnUnusablePlacementGivesTheDefault(t *testing.T) {
	t.Setenv("PADDOCK_HOME", t.TempDir())
	standard, saved := recallPlacement(), placement{Width: 800, Height: 600, X: -5, Y: 7, Placed: true, Maximised: true}
	require.NoError(t, saved.remember())
	require.Equal(t, saved, recallPlacement())
	for _, doc := range []string{"", "null", `{"width":800`, `{"width":1,"height":1}`, `{"width":800,"height":99999999}`} {
		require.NoError(t, os.WriteFile(placementFile(), []byte(doc), 0o600))
		require.Equal(t, standard, recallPlacement(), doc)
	}
}

func TestWhatIsNews(t *testing.T) {
	waiting := func(id string, pending ...runtimes.PermissionRequest) runs.Update {
		return runs.Update{SessionID: id, State: &runs.State{Running: true, Pending: pending}}
	}
	ended := func(id string, status runtimes.Status) runs.Update {
		return runs.Update{SessionID: id, State: &runs.State{Ended: status}}
	}
	tool, question := runtimes.PermissionRequest{}, runtimes.PermissionRequest{Questions: []runtimes.Question{{}}}
	inTerminal := waiting("c", tool)
	inTerminal.State.Foreground = true
	require.Equal(t,
		[]news{{"a", "needs permission"}, {"b", "has a question"}, {"a", "needs permission"}, {"a", "has finished"}},
		new(watcher).newsIn([]runs.Update{
			waiting("a", tool), waiting("a", tool, tool), waiting("b", question), waiting("a"), waiting("a", tool),
			inTerminal, ended("b", runtimes.StatusCancelled),
			ended("a", runtimes.StatusCompleted), ended("a", runtimes.StatusCompleted),
		}))
}

func TestASessionIsOnScreenFromItsMessageUntilThePageMovesOn(t *testing.T) {
	a := withBox(t, nil)
	goTo := func(route string) {
		_, err := a.dispatch(t.Context(), "remember", `{"name":"route","value":`+route+`}`)
		require.NoError(t, err)
	}
	goTo(`{"screen":"chat"}`)
	a.lastSentTo.Store(new("quick"))
	require.True(t, a.shows(t.Context(), "quick"))
	require.False(t, a.shows(t.Context(), "other"))
	goTo(`{"screen":"chat","sessionId":"quick"}`)
	require.True(t, a.shows(t.Context(), "quick"))
	goTo(`{"screen":"history","sessionId":"quick"}`)
	require.False(t, a.shows(t.Context(), "quick"))
	goTo(`{"screen":"chat"}`)
	require.False(t, a.shows(t.Context(), "quick"))
}
