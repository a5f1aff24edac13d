package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

// Agents name a session before they have saved it.
func TestASessionGoesOnAfterACancelAsItStarts(t *testing.T) {
	drivers := []driver{claudeCode, codexServer, codexExec, {"gemini", "gemini", nil}, {"opencode", "opencode", nil}}
	each(t, drivers, func(b bench) {
		session := b.open(runtimes.Options{})
		run, err := session.Run(b.Context(), runtimes.Input{Text: "[[slow 1000]]"})
		require.NoError(b, err)
		for range run.Events() {
			run.Cancel()
		}
		require.Equal(b, runtimes.StatusCancelled, run.Wait().Status)

		_, result := b.try(session, runtimes.Input{Text: "[[say again]]"})
		require.True(b, result.Success, result.Errors)
		require.Equal(b, "again", strings.TrimSpace(result.Output))
	})
}

func TestAnAgentThatDiesBeforeSavingLeavesNoID(t *testing.T) {
	for _, id := range []string{"claude", "codex"} {
		t.Run(id, func(t *testing.T) {
			p := play(t, id, runtimes.Options{})
			require.NotEmpty(t, runtimetest.Bodies[runtimes.SessionStarted](p.events)[0].NativeID)
			require.False(t, p.Success)
			require.Equal(t, "", p.Structured["native_session_id"])
		})
	}
}

func TestASavedSessionKeepsItsIDWhenItsFirstRunFails(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		session := b.open(runtimes.Options{})
		events, result := b.try(session, runtimes.Input{Text: "[[status 400]]"})
		require.False(b, result.Success)
		require.NotEmpty(b, session.NativeID())
		require.Equal(b, runtimetest.Bodies[runtimes.SessionStarted](events)[0].NativeID, session.NativeID())
	})
}
