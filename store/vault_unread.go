package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/store/keyring"
)

// The store has the fingerprint of each key from the moment that it is set. Only a key
// that an earlier Paddock stored, or whose salt is lost, must be read once.
const (
	// catchUpPatience is how long a run or an import waits for that. The reading goes on.
	catchUpPatience = time.Second
	// askedSetting has the time of a reading that got no answer, and askAgain is how
	// long the user is then spared the password manager's question.
	askedSetting = "secrets.asked"
	askAgain     = time.Hour
)

var errAskedBefore = errors.New(`the keyring has not answered: run "paddock history sync", and accept what it asks`)

// An UnreadError names the keys that Paddock can't recognise yet.
type UnreadError struct {
	Names []string
	Cause error
}

func (e *UnreadError) Error() string {
	return fmt.Sprintf("Paddock can't hide %s until it has read the keyring once (%v). It will then clean the history.",
		strings.Join(e.Names, ", "), e.Cause)
}

// Mask implements [runtimes.KnownSecrets].
func (v Vault) Mask(text string, final bool) (clean, rest string) {
	return v.store.Known().Mask(text, final)
}

// Learn implements [runtimes.KnownSecrets].
func (v Vault) Learn(ctx context.Context, values []string) error {
	return errors.Join(v.CatchUp(ctx), v.store.Known().Learn(ctx, values))
}

// Unread names the keys whose fingerprints the store lacks.
func (v Vault) Unread(ctx context.Context) (names []string, _ error) {
	keys, err := v.Keys(ctx)
	for _, key := range keys {
		if !key.StoredAt.IsZero() && !v.store.Known().HasKey(key.Name, key.StoredAt) {
			names = append(names, key.Name)
		}
	}
	return names, err
}

// CatchUp is [Vault.ReadAll] for work that nobody wants to wait for: it waits only a
// moment, and does not ask again soon.
func (v Vault) CatchUp(ctx context.Context) error {
	names, err := v.Unread(ctx)
	if err != nil || len(names) == 0 {
		return err
	}
	asked, _ := v.store.Settings(ctx, askedSetting)
	if at, _ := time.Parse(time.RFC3339, asked[""]); time.Since(at).Abs() < askAgain {
		return &UnreadError{Names: names, Cause: errAskedBefore}
	}
	done := make(chan error, 1)
	go func() {
		err := v.ReadAll(context.WithoutCancel(ctx))
		v.store.ScrubSoon()
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(catchUpPatience):
		_ = v.noteAsking(ctx) // At worst the next run waits too.
		return &UnreadError{Names: names, Cause: errors.New("the keyring has not answered yet")}
	}
}

func (v Vault) noteAsking(ctx context.Context) error {
	return v.store.SetSetting(ctx, askedSetting, time.Now().Format(time.RFC3339))
}

// ReadAll reads the keys that are [Vault.Unread]. It fails with an [*UnreadError] if any is left.
func (v Vault) ReadAll(ctx context.Context) error {
	names, err := v.Unread(ctx)
	if err != nil || len(names) == 0 {
		return err
	}
	if v.store.ReadOnly() {
		return &UnreadError{Names: names, Cause: ErrReadOnly}
	}
	if err := keyring.Check(ctx); err != nil {
		return &UnreadError{Names: names, Cause: err}
	}
	// This comes first, since the program may end before the user answers.
	if err := v.noteAsking(ctx); err != nil {
		return err
	}
	var cause error
	for _, name := range names {
		_, cause = v.Secret(ctx, name)
		if cause != nil && !errors.Is(cause, keyring.ErrIncomplete) {
			break // One refusal stands for all.
		}
	}
	if names, err = v.Unread(ctx); err != nil {
		return err
	} else if len(names) > 0 {
		return &UnreadError{Names: names, Cause: cause}
	}
	return v.store.SetSetting(ctx, askedSetting, "")
}
