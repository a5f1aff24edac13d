package link

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain also plays the programs that the tests start: Paddock's commands and wsl.exe.
func TestMain(m *testing.M) {
	if status, asked := Askpass(os.Args[1:]); asked {
		os.Exit(status)
	}
	switch {
	case filepath.Base(os.Args[0]) == "wsl.exe":
		os.Exit(playWSL(os.Args[1:]))
	case len(os.Args) == 2 && os.Args[1] == "far-side":
		playFarSide(Accept(context.Background()))
	case len(os.Args) == 3 && os.Args[1] == "ask":
		answer, err := Terminal(context.Background(), Question{Kind: Kind(os.Args[2]), Text: "Well?"})
		fmt.Println(answer, err)
	default:
		m.Run()
	}
}

// playFarSide answers each line with itself, after filling in its variables.
func playFarSide(stream io.ReadWriter) {
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		_, _ = fmt.Fprintln(stream, os.ExpandEnv(lines.Text()))
	}
}

func exchange(t *testing.T, conn *Conn, line string) string {
	_, err := fmt.Fprintln(conn, line)
	require.NoError(t, err)
	answer, err := bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSuffix(answer, "\n")
}

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func agree(context.Context, Plan) error { return nil }

// requireFailure checks an error's reason, that it has a fix, and that it says these things.
func requireFailure(t *testing.T, err error, reason Reason, words ...string) {
	t.Helper()
	var failure *Error
	require.ErrorAs(t, err, &failure)
	require.Equal(t, reason, failure.Reason, err)
	require.NotEmpty(t, failure.Fix)
	require.Equal(t, reason == Unreachable, failure.Temporary())
	for _, word := range words {
		require.ErrorContains(t, err, word)
	}
}
