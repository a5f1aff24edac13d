package link

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"

	"github.com/paddock-app/paddock/internal/wait"
)

// Terminal is the [Prompter] of a command. It asks on the terminal itself, as ssh does, so
// it also works when the command's input or output is a pipe.
func Terminal(ctx context.Context, q Question) (string, error) {
	input, output, err := openTerminal()
	if err != nil {
		return "", err
	}
	defer input.Close()
	defer output.Close()
	if q.Kind == Notice {
		_, err := fmt.Fprintln(output, q.Text)
		return "", err
	}
	_, _ = fmt.Fprint(output, q.Text, " ")
	if q.Kind == HostKey || q.Kind == Confirm {
		line, err := wait.For(ctx, func() (string, error) { return bufio.NewReader(input).ReadString('\n') })
		return strings.TrimSpace(line), err
	}

	descriptor := int(input.Fd())
	state, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(descriptor, state) }() // Ctrl-C would leave the echo off.
	secret, err := wait.For(ctx, func() ([]byte, error) { return term.ReadPassword(descriptor) })
	_, _ = fmt.Fprintln(output)
	return string(secret), err
}

func openTerminal() (input, output *os.File, err error) {
	inputName, outputName := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		inputName, outputName = "CONIN$", "CONOUT$"
	}
	input, err = os.OpenFile(inputName, os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	output, err = os.OpenFile(outputName, os.O_RDWR, 0)
	if err != nil {
		_ = input.Close()
		return nil, nil, err
	}
	return input, output, nil
}
