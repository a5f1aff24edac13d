package notify

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAProcessThatHasShownToastsExitsCleanly(t *testing.T) {
	if os.Getenv("SHOW_TOASTS") != "" {
		for range 2 {
			_ = New(nil).Show(Message{Heading: "Paddock's tests", Detail: "This is a test."}) // Wine shows none.
		}
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	child := exec.CommandContext(ctx, os.Args[0], "-test.run", t.Name())
	child.Env = append(os.Environ(), "SHOW_TOASTS=1")
	child.WaitDelay = time.Second
	out, err := child.CombinedOutput()
	require.NoError(t, err, string(out))
	require.Equal(t, "PASS\n", string(out))
}
