package worker

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASnapshotUndoesEveryWrite(t *testing.T) {
	r, memory := rand.New(rand.NewPCG(1, 2)), make([]byte, 32*pageSize)
	scribble := func() {
		for range 12 {
			edges := []int{0, pageSize - 1, r.IntN(pageSize)}
			memory[r.IntN(32)*pageSize+edges[r.IntN(3)]] ^= 0xff
		}
	}
	scribble()
	want, s := bytes.Clone(memory), snapshotOf(memory)
	require.Len(t, memory, s.size())
	for range 200 {
		scribble()
		s.restore(memory)
		require.True(t, bytes.Equal(want, memory))
	}
}
