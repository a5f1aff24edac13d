package cli

import (
	"context"
	"os"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/userfile"
)

// readPiped returns what is on stdin, unless that is a terminal.
func readPiped(ctx context.Context, what string, limit int) (string, error) {
	if newScreen(os.Stdin).terminal {
		return "", nil
	}
	return readStdin(ctx, what, limit)
}

func readStdin(ctx context.Context, what string, limit int) (string, error) {
	text, err := unlessCancelled(ctx, func() (string, error) { return userfile.Text(os.Stdin, limit) })
	if err != nil {
		return "", service.Invalidf("%s on stdin: %w", what, err)
	}
	return text, nil
}

// unlessCancelled gives up on a read that can't be interrupted.
func unlessCancelled(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
