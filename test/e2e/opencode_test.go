package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// opencode waits a minute for a lock that one of its processes left behind.
func TestARunOfOpencodeWaitsForNoLockOfADeadProcess(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	locks := func() []string {
		found, err := filepath.Glob(filepath.Join(m.Home, ".local", "state", "opencode", "locks", "*"))
		require.NoError(t, err)
		return found
	}
	m.Try(t, "doctor", "opencode")
	require.Empty(t, locks())

	ended := m.Command("true")
	require.NoError(t, ended.Run())
	host, err := os.Hostname()
	require.NoError(t, err)
	const dir, owner = ".local/state/opencode/locks/", `{"pid":%d,"hostname":%q}`
	m.Files(t, map[string]string{
		dir + "dead.lock/meta.json": fmt.Sprintf(owner, ended.Process.Pid, host),
		dir + "live.lock/meta.json": fmt.Sprintf(owner, os.Getpid(), host),
	})
	m.Run(t, "run", "opencode", "Hello")
	require.Equal(t, []string{filepath.Join(m.Home, dir, "live.lock")}, locks())
}
