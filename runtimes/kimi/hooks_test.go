package kimi

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
)

func TestTheUsersHooksAreFound(t *testing.T) {
	home := t.TempDir()
	setup := runtimes.Setup{Dir: t.TempDir(), Environ: []string{"KIMI_CODE_HOME=" + home}}
	hasHooks := func() bool {
		var dialect acpclient.Dialect
		require.NoError(t, prepare(t.Context(), runtimes.Request{Setup: setup}, &dialect))
		return dialect.HasHooks
	}
	require.False(t, hasHooks())
	require.NoError(t, os.CopyFS(home, fstest.MapFS{"config.toml": {Data: []byte("[[hooks]]\nevent = 'Stop'\ncommand = 'format'\n")}}))
	require.True(t, hasHooks())
}
