package secrets

import (
	"context"
	"sync"
	"time"
)

// go-keyring would wait forever. A keyring that has just answered may take longer
// over an entry, since KeePassXC asks the user about each.
const (
	patience       = 5 * time.Second
	promptPatience = time.Minute
)

// Check returns nil if the keyring can be used now. It never shows a prompt.
func Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSilent)
	defer cancel()
	_, err := until(ctx, func() (string, error) { return "", usable() })
	return err
}

// turn allows one use at a time: go-keyring takes the answer to any prompt for its own.
var turn sync.Mutex

func withKeyring(ctx context.Context, use func() (string, error)) (string, error) {
	if err := Check(ctx); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, promptPatience, errUnanswered)
	defer cancel()
	return until(ctx, func() (string, error) {
		turn.Lock()
		release := sync.OnceFunc(turn.Unlock)
		defer release()
		defer time.AfterFunc(promptPatience, release).Stop() // A keyring that has crashed never ends its prompt.
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		value, err := use()
		return value, explain(err)
	})
}

// until gives up on work that can't be interrupted.
func until(ctx context.Context, work func() (string, error)) (string, error) {
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
