package link

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/paddock-app/paddock/internal/termtest"
)

func TestTheTerminalHidesSecretsAndLeavesThePipesAlone(t *testing.T) {
	t.Parallel()
	for kind, shown := range map[Kind]bool{HostKey: true, Passphrase: false} {
		terminal := termtest.Open(t, 80, 10)
		echoes := func() bool {
			state, err := unix.IoctlGetTermios(int(terminal.TTY.Fd()), unix.TCGETS)
			return err == nil && state.Lflag&unix.ECHO != 0
		}
		var stdout strings.Builder
		cmd := exec.Command(os.Args[0], "ask", string(kind))
		cmd.Env = []string{"GORACE=atexit_sleep_ms=0"}
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("a piped prompt\n"), &stdout, terminal.TTY
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 2}
		require.NoError(t, cmd.Start())
		terminal.Sees("Well?")
		require.Eventually(t, func() bool { return echoes() == shown }, time.Minute, 10*time.Millisecond)
		terminal.Type("typed", termtest.Enter)
		require.NoError(t, cmd.Wait())
		require.Equal(t, "typed <nil>\n", stdout.String())
		require.True(t, echoes())

		_, err := terminal.TTY.WriteString("the end")
		require.NoError(t, err)
		require.Equal(t, shown, strings.Contains(terminal.Sees("the end").Text(), "typed"))
	}
}
