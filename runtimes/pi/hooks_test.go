package pi

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestTheUsersHooksAreFound(t *testing.T) {
	home := t.TempDir()
	setup := runtimes.Setup{Dir: t.TempDir(), Environ: []string{"PI_CODING_AGENT_DIR=" + home}}
	require.False(t, hasExtensions(runtimes.Request{Setup: setup}))
	require.NoError(t, os.CopyFS(home, fstest.MapFS{"extensions/format.ts": {Data: []byte("")}}))
	require.True(t, hasExtensions(runtimes.Request{Setup: setup}))
}
