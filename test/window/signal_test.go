//go:build linux

package window

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestSignalsEndTheWindowCleanly(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	for _, sign := range []string{"logs/paddock.log", "paddock.db"} { // Before the window is shown, and after.
		data := filepath.Join(w.Home, ".local/share/paddock")
		require.NoError(t, os.RemoveAll(data))
		var output bytes.Buffer
		cmd := w.Command(program)
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		w.until(sign, func() bool {
			log, _ := os.ReadFile(filepath.Join(data, "logs/paddock.log"))
			_, err := os.Stat(filepath.Join(data, sign))
			return err == nil && bytes.Contains(log, []byte("drawing"))
		})
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		require.NoError(t, cmd.Process.Signal(syscall.SIGINT))
		w.until("the window to close", func() bool { return !alive(cmd.Process.Pid) })
		_ = cmd.Wait()
		require.Zero(t, cmd.ProcessState.ExitCode(), "%s: %s", sign, &output)
		require.NotContains(t, output.String(), "CRITICAL", sign)
	}
}
