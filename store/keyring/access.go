// Package keyring reads and writes Paddock's entries in the operating system's keyring.
package keyring

import (
	"context"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/wait"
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
	_, err := wait.For(ctx, func() (string, error) { return "", usable() })
	return err
}

// Get returns the value of a name, or "" if it has none.
func Get(ctx context.Context, name string) (string, error) {
	return withKeyring(ctx, func() (string, error) { return read(name) })
}

// Set stores or replaces the value of a name.
func Set(ctx context.Context, name, value string) error {
	_, err := withKeyring(ctx, func() (string, error) { return "", write(name, value) })
	return err
}

// Remove deletes the value of a name.
func Remove(ctx context.Context, name string) error {
	_, err := withKeyring(ctx, func() (string, error) { return "", remove(name) })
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
	return wait.For(ctx, func() (string, error) {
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
