package qwen

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestTheUsersHooksAreFound(t *testing.T) {
	home := t.TempDir()
	setup := runtimes.Setup{Dir: t.TempDir(), Environ: []string{"QWEN_HOME=" + home}}
	require.False(t, hasHooks(userFile(setup)))
	require.NoError(t, os.CopyFS(home, fstest.MapFS{"settings.json": {Data: []byte(`{"hooks":{"Stop":[]}}`)}}))
	require.True(t, hasHooks(userFile(setup)))
}
