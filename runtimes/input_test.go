package runtimes_test

import (
	"context"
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
