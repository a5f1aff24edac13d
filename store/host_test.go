package store_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/store"
)

func TestAProgramsRunsJoinTheHistory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Setenv("PADDOCK_BASH_SHELL", "cmd") // It may have no bash.
	}
	dir := t.TempDir()
	shared, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	result, err := builtin.Registry(shared.Host()).Execute(t.Context(), "bash", runtimes.Task{PromptXML: "echo from a program"})
	require.NoError(t, err)
	require.True(t, result.Success)
	require.NoError(t, shared.Close())

	history, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	defer history.Close()
	sessions, err := history.Sessions(t.Context(), store.Filter{})
	require.NoError(t, err)
	require.Len(t, sessions, 1)
	require.Equal(t, "echo from a program", sessions[0].Title)
}
