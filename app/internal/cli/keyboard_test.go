//go:build linux

package cli

import (
	"context"
	"io"
	"os"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// atTerminal returns a command whose stdin is a terminal, and where to type.
func atTerminal(t *testing.T) (*cli, *os.File) {
	keys, tty, err := pty.Open()
	require.NoError(t, err)
	stdin := os.Stdin
	os.Stdin = tty
	t.Cleanup(func() {
		os.Stdin = stdin
		keys.Close()
		tty.Close()
	})
	return &cli{err: &screen{Writer: io.Discard, terminal: true}}, keys
}

func TestEachQuestionOfACommandGetsItsAnswer(t *testing.T) {
	c, keys := atTerminal(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for range 20 {
		_, err := keys.WriteString("y\n")
		require.NoError(t, err)
		require.NoError(t, c.agree(ctx, "Go ahead?", "go ahead"))
	}
}

func TestTheAnswerToAWithdrawnQuestionDoesNotAnswerTheNext(t *testing.T) {
	c, keys := atTerminal(t)
	person := c.findPerson()
	withdrawn := person.typed()
	_, err := keys.WriteString("y\n")
	require.NoError(t, err)
	require.Eventually(t, func() bool { return len(withdrawn) > 0 }, time.Minute, time.Millisecond)

	_, err = keys.WriteString("n\n")
	require.NoError(t, err)
	require.False(t, person.confirms(t.Context(), "Go ahead?"))
}
