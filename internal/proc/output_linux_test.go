package proc

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// On a busy machine, the time for a quiet pipe can pass before the pipe has been read at all.
func TestOutputThatIsInThePipeOutlastsTheWait(t *testing.T) {
	settled := make(chan struct{})
	close(settled)
	for range 100 {
		read, write, err := os.Pipe()
		require.NoError(t, err)
		_, err = write.WriteString("the last words")
		require.NoError(t, err)
		require.NoError(t, write.Close())
		output := newOutput(read, settled)
		output.timeLeft = 0
		got, err := io.ReadAll(output)
		require.NoError(t, err)
		require.Equal(t, "the last words", string(got))
		require.NoError(t, read.Close())
	}
}
