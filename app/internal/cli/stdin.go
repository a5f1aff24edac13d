package cli

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes"
)

const (
	// slowStdin is how long a read may take before the user is told about it.
	slowStdin = time.Second
	// idleSocket is how long a socket gets to send its first byte, if its text is optional.
	idleSocket = 2 * time.Second
)

// A stdinKind says what reading stdin can be expected to give.
type stdinKind int

const (
	stdinNothing stdinKind = iota // A terminal, or a device such as /dev/null.
	stdinStream                   // A pipe or a file, which ends.
	stdinSocket                   // A parent such as Node leaves it open, even with nothing to send.
)

// A promptSource records whether a run's prompt came from stdin.
type promptSource struct {
	fromStdin bool
	data      []byte
}

// readPrompt sets the input's text from the PROMPT argument, or else from stdin.
// With neither, a task's prompt stays.
func (c *cli) readPrompt(
	ctx context.Context, f *runFlags, args []string, input *runtimes.UserInput,
) (promptSource, error) {
	if len(args) > 0 && args[0] != "-" {
		input.Text = args[0]
		return promptSource{}, nil
	}
	// A task and a handoff have a prompt of their own, so piped text is only an addition.
	hasPrompt := f.task != "" || f.handoff.from != "" && kindOf(os.Stdin) == stdinSocket
	if len(args) == 0 && (hasPrompt || isTerminal(os.Stdin)) {
		return promptSource{}, nil
	}
	var data bytes.Buffer
	text, err := readStdin(ctx, "the prompt", func() (string, error) {
		return userfile.Verbatim(io.TeeReader(os.Stdin, &data), runtimes.MaxPromptBytes)
	})
	if err != nil {
		return promptSource{}, err
	}
	input.Text = text
	return promptSource{fromStdin: true, data: data.Bytes()}, nil
}

// addPiped returns the prompt with the piped text after it. A prompt that is run
// as a command gets none, since the text may come from a stranger.
func (c *cli) addPiped(
	ctx context.Context, prompt string, source promptSource, isCommand bool, files []string,
) (string, error) {
	switch {
	case source.fromStdin && isCommand:
		// A script is read as a file is: a shell takes no CRLF, and no byte of it may be replaced.
		script, err := userfile.Text(bytes.NewReader(source.data), runtimes.MaxPromptBytes)
		if err != nil {
			return "", problem.Invalidf("the prompt on stdin: %w", err)
		}
		return script, nil
	case source.fromStdin, slices.ContainsFunc(files, isStdin):
		return prompt, nil
	case isCommand:
		c.leftStdin = true
		return prompt, nil
	}
	piped, err := c.readOptional(ctx)
	switch {
	case err != nil || strings.TrimSpace(piped) == "":
		return prompt, err
	case prompt == "":
		return piped, nil
	default:
		return prompt + "\n\n" + piped, nil
	}
}

// noteUnreadStdin says that a command did not get what was piped in. It reads
// nothing, so a loop around Paddock keeps its input.
func (c *cli) noteUnreadStdin() {
	if c.leftStdin && kindOf(os.Stdin) != stdinNothing && hasUnread(os.Stdin) {
		c.err.line("The command did not get the text on stdin. To give it some, pipe or redirect inside the command.")
	}
}

// isStdin reports whether a file, such as /dev/stdin, is the one on stdin.
func isStdin(path string) bool {
	named, err := os.Stat(path)
	if err != nil {
		return false
	}
	stdin, err := os.Stdin.Stat()
	return err == nil && os.SameFile(named, stdin)
}

// readOptional returns the text on stdin, if there is any.
func (c *cli) readOptional(ctx context.Context) (string, error) {
	stdin := bufio.NewReader(os.Stdin)
	switch kindOf(os.Stdin) {
	case stdinNothing:
		return "", nil
	case stdinSocket:
		first, cancel := context.WithTimeout(ctx, idleSocket)
		defer cancel()
		_, err := wait.For(first, func() ([]byte, error) { return stdin.Peek(1) })
		if err != nil {
			if first.Err() != nil && ctx.Err() == nil {
				c.err.line("Nothing came on stdin in " + idleSocket.String() + ", so the prompt is sent alone. " +
					"Close stdin to skip this wait.")
			}
			return "", ctx.Err()
		}
	case stdinStream:
	}
	return readStdin(ctx, "the text", func() (string, error) {
		return userfile.Verbatim(stdin, runtimes.MaxPromptBytes)
	})
}

// readPiped returns the document on stdin, unless that is a terminal.
func readPiped(ctx context.Context, what string, limit int) (string, error) {
	if isTerminal(os.Stdin) {
		return "", nil
	}
	return readStdin(ctx, what, func() (string, error) { return userfile.Text(os.Stdin, limit) })
}

// readStdin waits for read until Ctrl+C, and says so if that takes long.
func readStdin(ctx context.Context, what string, read func() (string, error)) (string, error) {
	if !isTerminal(os.Stdin) {
		notice := time.AfterFunc(slowStdin, func() {
			newScreen(os.Stderr).line("Waiting for " + what + " on stdin to end. If there is none, add < " + os.DevNull)
		})
		defer notice.Stop()
	}
	text, err := wait.For(ctx, read)
	if err != nil {
		return "", problem.Invalidf("%s on stdin: %w", what, err)
	}
	return text, nil
}

func kindOf(file *os.File) stdinKind {
	info, err := file.Stat()
	switch {
	case err != nil || isTerminal(file):
		return stdinNothing
	case info.Mode()&os.ModeSocket != 0 || isNodePipe(file):
		return stdinSocket
	case info.Mode()&os.ModeNamedPipe != 0 || info.Mode().IsRegular():
		return stdinStream
	default:
		return stdinNothing
	}
}
