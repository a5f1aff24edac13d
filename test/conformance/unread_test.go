package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

var steerable = []driver{claudeCode, codexServer, opencodeCLI}

// remembers reports whether the model gets the text in the session's next run.
func (b bench) remembers(session *runtimes.Session, text string) bool {
	_, result := b.try(session, runtimes.Input{Text: "[[say again]]"})
	require.True(b, result.Success, result.Errors)
	require.Empty(b, result.Unread)
	return strings.Contains(b.LastRequest(b), text)
}

func TestInputThatAStopCutsOffIsEitherReadOrHandedBack(t *testing.T) {
	each(t, steerable, func(b bench) {
		session := b.open(runtimes.Options{OnPermission: allow})
		run, err := session.Run(b.Context(), runtimes.Input{Text: "[[sh sleep 30; true]]"})
		require.NoError(b, err)
		input := runtimes.Input{ID: "late", Text: "Mind the quokka."}
		var events []runtimes.Event
		for event := range run.Events() {
			events = append(events, event)
			if event.Type() == "tool_started" {
				require.NoError(b, run.Send(b.Context(), input))
				time.AfterFunc(300*time.Millisecond, run.Cancel)
			}
		}
		unread, read := run.Wait().Unread, runtimetest.Bodies[runtimes.UserInput](events)
		require.Equal(b, 1, len(unread)+len(read))
		require.Equal(b, len(read) == 1, b.remembers(session, "quokka"))
		if b.id == "claude" { // The others may save a message at once.
			require.Equal(b, []runtimes.Input{input}, unread)
		}
	})
}

func TestInputSentWhileTheAgentStartsReachesTheModel(t *testing.T) {
	each(t, steerable, func(b bench) {
		run, err := b.open(runtimes.Options{}).Run(b.Context(), runtimes.Input{Text: "[[slow 5]] First."})
		require.NoError(b, err)
		require.NoError(b, run.Send(b.Context(), runtimes.Input{ID: "early", Text: "[[say Second.]]"}))
		read := runtimetest.Bodies[runtimes.UserInput](slices.Collect(run.Events()))
		require.Equal(b, []runtimes.UserInput{{ID: "early", Text: "[[say Second.]]"}}, read)
		require.Empty(b, run.Wait().Unread)
		require.Equal(b, "Second.", run.Wait().Output)
		b.requireSent("First.")
	})
}

func TestAPromptThatIsStoppedWhileTheAgentStartsIsHandedBack(t *testing.T) {
	each(t, slices.Concat(allDrivers, acpDrivers), func(b bench) {
		b.Program(b, b.id, `touch ~/started; exec sleep 600`)
		input := runtimes.Input{Text: "hello"}
		run, err := b.open(runtimes.Options{}).Run(b.Context(), input)
		require.NoError(b, err)
		require.Eventually(b, func() bool {
			_, err := os.Stat(filepath.Join(b.Home, "started"))
			return err == nil
		}, time.Minute, 10*time.Millisecond)
		run.Cancel()
		require.Equal(b, []runtimes.Input{input}, run.Wait().Unread)
	})
}

func TestAPromptThatIsStoppedAsItArrivesIsNeverLost(t *testing.T) {
	each(t, slices.Concat(allDrivers, acpDrivers), func(b bench) {
		session := b.open(runtimes.Options{})
		b.try(session, runtimes.Input{Text: "hello"})
		run, err := session.Run(b.Context(), runtimes.Input{Text: "[[slow 1000]] Mind the quokka."})
		require.NoError(b, err)
		for range run.Events() {
			run.Cancel()
		}
		require.True(b, len(run.Wait().Unread) == 1 || b.remembers(session, "quokka"))
	})
}
