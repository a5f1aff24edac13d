package cli

import (
	"context"
	"os"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/internal/wait"
)

// readPiped returns what is on stdin, unless that is a terminal.
func readPiped(ctx context.Context, what string, limit int) (string, error) {
	if newScreen(os.Stdin).terminal {
		return "", nil
	}
	return readStdin(ctx, what, limit)
}

func readStdin(ctx context.Context, what string, limit int) (string, error) {
	text, err := wait.For(ctx, func() (string, error) { return userfile.Text(os.Stdin, limit) })
	if err != nil {
		return "", service.Invalidf("%s on stdin: %w", what, err)
	}
	return text, nil
}
