package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASessionsMachineIsKnownBeforeItsFirstSync(t *testing.T) {
	s, err := Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.NoteMachine(t.Context(), "0123456789", "server"))
	require.NoError(t, s.NoteMachine(t.Context(), "0123456789", "other"))
	for ref, want := range map[string]Location{
		"0123456789": {Machine: "server", SessionID: "0123456789"},
		"0123":       {Machine: "server", SessionID: "0123456789"},
		"unknown":    {SessionID: "unknown"},
	} {
		got, err := s.MachineOf(t.Context(), ref)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}
