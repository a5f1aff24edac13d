package runtimes_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestOnlyInputThatWasReadCountsAsSent(t *testing.T) {
	run := start(t, fake{Capabilities{MidRunInput: true}, func(_ context.Context, turn *Turn) error {
		taken := make(chan Input, 2)
		turn.AcceptInput(func(input Input) bool {
			taken <- input
			return true
		})
		turn.InputRead((<-taken).ID)
		<-taken
		return nil
	}}.open(t, Options{}), "go")
	require.NoError(t, run.Send(t.Context(), Input{ID: "1", Text: "read"}))
	require.NoError(t, run.Send(t.Context(), Input{ID: "2", Text: "unread"}))
	require.Equal(t, []UserInput{{ID: "1", Text: "read"}}, runtimetest.Bodies[UserInput](collect(t, run)))
	require.Equal(t, []Input{{ID: "2", Text: "unread"}}, run.Wait().Unread)
}

func TestAnAnswerThatWaitsForItsTransformComesBeforeTheNextMessage(t *testing.T) {
	transform := filepath.Join(t.TempDir(), "same.js")
	require.NoError(t, os.WriteFile(transform, []byte("export default (state) => state"), 0o600))
	run := start(t, fake{Capabilities{MidRunInput: true}, func(_ context.Context, turn *Turn) error {
		taken := make(chan Input, 1)
		turn.AcceptInput(func(input Input) bool {
			taken <- input
			return true
		})
		turn.Emit(TextDelta{Text: "First answer.", PartID: "1"})
		turn.InputRead((<-taken).ID)
		return errors.New("it ends before the transform, which needs a sandbox")
	}}.open(t, Options{OutputTransform: transform}), "first")
	require.NoError(t, run.Send(t.Context(), Input{Text: "second"}))
	require.Equal(t, []string{"session_started", "text_delta", "user_input", "error", "done"}, types(collect(t, run)))
}
