//go:build linux

package cli

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (u user) printTo(stdout io.Writer, command string) outcome {
	var stderr strings.Builder
	c := &cli{out: &screen{Writer: stdout}, err: &screen{Writer: &stderr}}
	status := c.execute(u.Context(), strings.Fields(command))
	return outcome{status: int(status), stderr: stderr.String()}
}

func TestOutputThatIsLostIsAFailure(t *testing.T) {
	u := newUser(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	require.NoError(t, err)
	defer full.Close()
	for _, command := range []string{"config list", "config list --json", "run bash true -o ndjson"} {
		out := u.printTo(full, command)
		assert.Equal(t, 1, out.status, command)
		assert.Contains(t, out.stderr, "no space left", command)
	}
}

func TestAReaderThatHasLeftGetsNoComplaint(t *testing.T) {
	u := newUser(t)
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, reader.Close())
	assert.Equal(t, outcome{}, u.printTo(writer, "config list"))
	assert.Equal(t, outcome{status: 130}, u.printTo(writer, "config list --json"))
}

func TestJSONCanNotControlATerminal(t *testing.T) {
	const text = "a\u009b2J\u202eb"
	for _, terminal := range []bool{true, false} {
		var printed strings.Builder
		s := &screen{Writer: &printed, terminal: terminal}
		require.NoError(t, s.json(text))
		assert.Equal(t, !terminal, strings.ContainsAny(printed.String(), "\u009b\u202e"))
	}
}
