//go:build linux

package window

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestTheWindowKeepsAKeyOutOfItsFiles(t *testing.T) {
	const key = "q7Lw2x9ZpR4mT8vB5nK3"
	w := newWindow(t, machine.Bare(t))
	data := filepath.Join(w.Home, ".local/share/paddock")
	keyring := w.StartKeyring(t)
	w.open().shell("echo is " + key + "; sleep 600").sees("is " + key)

	// Another process stores the key while the run goes on.
	require.Zero(t, w.Pipe(t, key, "keys", "set", "PHRASE").Status)
	keyring.Lock()
	w.say("echo queued "+key).sees("Queued").write("Message", "a draft "+key)
	stored := func() (all string) {
		for _, pattern := range []string{"paddock.*", "logs/*"} {
			paths, _ := filepath.Glob(filepath.Join(data, pattern))
			for _, path := range paths {
				content, _ := os.ReadFile(path)
				all += string(content)
			}
		}
		return all
	}
	w.until("the draft to be stored", func() bool { return strings.Contains(stored(), "a draft [redacted]") })
	require.True(t, strings.Contains(stored(), "echo queued [redacted]"))
	require.False(t, strings.Contains(stored(), key))

	require.NoError(t, os.Remove(filepath.Join(data, "paddock.salt")))
	w.restart(syscall.SIGTERM).sees("is [redacted]")
	w.click("History").sees("can't hide PHRASE").screenshot("history-unread-key")
}
