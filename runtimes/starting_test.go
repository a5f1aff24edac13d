package runtimes_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
)

func TestASlowStartStillTellsItsIDAndModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := fake{turn: func(_ context.Context, turn *Turn) error {
			started := turn.Starting()
			time.Sleep(100 * time.Second)
			turn.Emit(SessionStarted{NativeID: "native", Model: "m1"})
			started()
			time.Sleep(40 * time.Second)
			return nil
		}}
		events := collect(t, start(t, slow.open(t, Options{}), "hello"))
		first := events[0].Body.(SessionStarted)
		require.Equal(t, []string{"native", "m1"}, []string{first.NativeID, first.Model})
		require.Equal(t, NoticeSilent, events[1].Body.(Notice).Code)
	})
}
