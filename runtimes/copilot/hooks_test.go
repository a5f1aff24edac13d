package copilot

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestTheUsersHooksAreFound(t *testing.T) {
	home := t.TempDir()
	setup := runtimes.Setup{Dir: t.TempDir(), Environ: []string{"COPILOT_HOME=" + home}}
	require.False(t, hasHooks(setup))
	require.NoError(t, os.CopyFS(home, fstest.MapFS{"hooks/format.json": {Data: []byte("{}")}}))
	require.True(t, hasHooks(setup))
}
