package proc

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/paddock-app/paddock/internal/wait"
)

// Launch starts a program for the user, such as the window, and lets go of it.
func Launch(path string, args ...string) error { return launch(path, args, nil, nil) }

// Detach starts a program that outlives this process and its terminal, and returns the
// first line that it prints.
func Detach(ctx context.Context, path string, args ...string) (string, error) {
	return DetachWithInput(ctx, nil, path, args...)
}

// DetachWithInput is [Detach] for a program that reads all of its input before it prints.
func DetachWithInput(ctx context.Context, input []byte, path string, args ...string) (string, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer read.Close()
	err = launch(path, args, input, write)
	_ = write.Close()
	if err != nil {
		return "", err
	}
	line, err := wait.For(ctx, func() (string, error) { return bufio.NewReader(read).ReadString('\n') })
	if err != nil {
		return "", fmt.Errorf("%s did not answer: %w", path, err)
	}
	return strings.TrimSpace(line), nil
}

func launch(path string, args []string, input []byte, stdout *os.File) (err error) {
	for _, attributes := range waysToOutlive() {
		cmd := exec.Command(path, args...) //nolint:noctx // It is meant to outlive this process.
		cmd.SysProcAttr = attributes
		if input != nil {
			cmd.Stdin = bytes.NewReader(input)
		}
		if stdout != nil {
			cmd.Stdout = stdout
		}
		if err = start(cmd); err == nil {
			go func() { _ = cmd.Wait() }()
			break
		}
	}
	return err
}

// Attach runs a program on this process's terminal, and waits for it. It is the user's to
// end, so it gets no tree.
func Attach(spec Spec) (Exit, error) {
	cmd := exec.Command(spec.Path, spec.Args...) //nolint:noctx // Ctrl-C reaches it from the terminal.
	cmd.Dir, cmd.Env = spec.Dir, spec.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := start(cmd); err != nil {
		return Exit{}, err
	}
	_ = cmd.Wait() // The outcome is in ProcessState.
	return exitOf(cmd.ProcessState), nil
}
