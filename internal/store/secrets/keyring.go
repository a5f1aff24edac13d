package secrets

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zalando/go-keyring"
)

// The ways in which a keyring can't be used. There is no fallback to a file.
var (
	ErrNoKeyring = errors.New("no keyring is running: install and start gnome-keyring or KWallet, or put the key in an environment variable")
	ErrLocked    = errors.New("the keyring is locked: unlock it in your desktop's password manager, or put the key in an environment variable")
)

// Check returns nil if the keyring can be used now. It never shows a prompt.
func Check(ctx context.Context) error {
	_, err := withKeyring(ctx, func() (string, error) { return "", nil })
	return err
}

// patience bounds a keyring that does not answer; go-keyring would wait forever.
const patience = 5 * time.Second

func withKeyring(ctx context.Context, use func() (string, error)) (string, error) {
	var value string
	done := make(chan error, 1)
	go func() {
		err := usable()
		if err == nil {
			if value, err = use(); err != nil {
				err = fmt.Errorf("the keyring refused: %w", err)
			}
		}
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(patience):
		return "", fmt.Errorf("the keyring did not answer within %s, so perhaps %w", patience, ErrLocked)
	}
}

// The keyring's layout: the service is "paddock", and the account is the name.
// A value longer than partSize, which Windows would refuse, lies in the accounts
// "NAME#SET#0" and on, and the name's own account holds the index.
const (
	service  = "paddock"
	partSize = 2400
	index    = "\x01parts %s %d"
)

// parts returns the accounts that an entry points to, if it is an index.
func parts(name, entry string) (accounts []string) {
	var set string
	var count int
	if _, err := fmt.Sscanf(entry, index, &set, &count); err != nil {
		return nil
	}
	for i := range count {
		accounts = append(accounts, fmt.Sprintf("%s#%s#%d", name, set, i))
	}
	return accounts
}

func read(name string) (value string, err error) {
	entry, err := keyring.Get(service, name)
	if errors.Is(err, keyring.ErrNotFound) {
		return "", nil
	}
	accounts := parts(name, entry)
	if accounts == nil {
		return entry, err
	}
	for _, account := range accounts {
		part, err := keyring.Get(service, account)
		if err != nil {
			return "", err
		}
		value += part
	}
	return value, nil
}

// write switches the index last, so a failure leaves the old value whole.
func write(name, value string) error {
	old, _ := keyring.Get(service, name)
	entry := value
	if len(value) > partSize {
		pieces := slices.Collect(slices.Chunk([]byte(value), partSize))
		entry = fmt.Sprintf(index, rand.Text()[:8], len(pieces))
		for i, account := range parts(name, entry) {
			if err := keyring.Set(service, account, string(pieces[i])); err != nil {
				return errors.Join(err, removeAccounts(parts(name, entry)))
			}
		}
	}
	if err := keyring.Set(service, name, entry); err != nil {
		return err
	}
	return removeAccounts(parts(name, old))
}

func remove(name string) error {
	entry, _ := keyring.Get(service, name)
	return removeAccounts(append(parts(name, entry), name))
}

func removeAccounts(accounts []string) error {
	for _, account := range accounts {
		if err := keyring.Delete(service, account); err != nil && !errors.Is(err, keyring.ErrNotFound) {
			return err
		}
	}
	return nil
}
