package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/keyring"
)

// A Vault keeps named secrets in the system's keyring. The database holds their names,
// links, agreed hosts and fingerprints, and never a value. It opens the keyring only
// for a name that is stored there, so all else works without one.
type Vault struct{ store *Store }

var _ interface {
	runtimes.Secrets
	runtimes.KnownSecrets
} = Vault{}

// Vault returns the store's keys.
func (s *Store) Vault() Vault { return Vault{store: s} }

// A Key is what is known of a name, besides its value.
type Key struct {
	Name string `json:"name"`
	// StoredAt is zero where the keyring has no value for it.
	StoredAt time.Time `json:"storedAt,omitzero"`
	// Links are the runtimes whose processes get it.
	Links []string `json:"links"`
	// Hosts are those to which the user has agreed to send it.
	Hosts []string `json:"hosts"`
}

// Keys lists the names that have a value, a link or a host.
func (v Vault) Keys(ctx context.Context) ([]Key, error) {
	saved, err := ListSaved[Key](ctx, v.store, KeyKind)
	keys := make([]Key, len(saved))
	for i := range saved {
		keys[i] = saved[i].Value
	}
	return keys, err
}

func (v Vault) key(ctx context.Context, name string) (Key, error) {
	keys, err := v.Keys(ctx)
	if i := slices.IndexFunc(keys, func(k Key) bool { return k.Name == name }); i >= 0 {
		return keys[i], nil
	}
	return Key{}, err
}

func (v Vault) change(ctx context.Context, name string, edit func(*Key)) error {
	return ChangeSaved(ctx, v.store, KeyKind, name, func(key *Key) (*Key, error) {
		if key == nil {
			key = &Key{Name: name, Links: []string{}, Hosts: []string{}}
		}
		edit(key)
		if key.StoredAt.IsZero() && len(key.Links) == 0 && len(key.Hosts) == 0 {
			key = nil
		}
		return key, nil
	})
}

// Secret implements [runtimes.Secrets].
func (v Vault) Secret(ctx context.Context, name string) (string, error) {
	key, err := v.key(ctx, name)
	if err != nil || key.StoredAt.IsZero() {
		return "", err
	}
	value, err := keyring.Get(ctx, name)
	if err == nil || errors.Is(err, keyring.ErrIncomplete) {
		// It may have been changed in the password manager. If this fails, the key stays unread.
		_ = v.store.Known().LearnKey(ctx, name, key.StoredAt, value)
	}
	return value, err
}

// Agreed implements [runtimes.Secrets].
func (v Vault) Agreed(ctx context.Context, name, host string) (bool, error) {
	key, err := v.key(ctx, name)
	return slices.Contains(key.Hosts, host), err
}

// Set stores or replaces a value, and takes it out of all that the store has.
func (v Vault) Set(ctx context.Context, name, value string) error {
	if runtime.GOOS == "windows" {
		if err := v.checkCase(ctx, name); err != nil {
			return err
		}
	}
	if err := keyring.Set(ctx, name, value); err != nil {
		return err
	}
	storedAt := time.Now().UTC()
	if err := v.change(ctx, name, func(key *Key) { key.StoredAt = storedAt }); err != nil {
		return err
	}
	if err := v.store.Known().LearnKey(ctx, name, storedAt, value); err != nil {
		return err
	}
	return v.store.Scrub(ctx)
}

// checkCase refuses a name that Windows' keyring takes for another key's, whose value it would overwrite.
func (v Vault) checkCase(ctx context.Context, name string) error {
	keys, err := v.Keys(ctx)
	for _, key := range keys {
		if key.Name != name && strings.EqualFold(key.Name, name) && !key.StoredAt.IsZero() {
			return fmt.Errorf("%w: on Windows, %s is the same name as the key %s", runtimes.ErrInvalid, name, key.Name)
		}
	}
	return err
}

// Remove removes a value, with its links and hosts.
func (v Vault) Remove(ctx context.Context, name string) error {
	key, err := v.key(ctx, name)
	if err == nil && !key.StoredAt.IsZero() {
		err = keyring.Remove(ctx, name)
	}
	if err != nil {
		return err
	}
	if err := v.change(ctx, name, func(key *Key) { *key = Key{} }); err != nil {
		return err
	}
	return v.store.Known().ForgetKey(ctx, name)
}

// SetLink gives a secret to a runtime's processes, or stops that.
func (v Vault) SetLink(ctx context.Context, name, runtimeID string, linked bool) error {
	return v.change(ctx, name, func(key *Key) { key.Links = toggle(key.Links, runtimeID, linked) })
}

// SetAgreed lets a secret go to a host, or takes that back.
func (v Vault) SetAgreed(ctx context.Context, name, host string, agreed bool) error {
	return v.change(ctx, name, func(key *Key) { key.Hosts = toggle(key.Hosts, host, agreed) })
}

func toggle(set []string, member string, present bool) []string {
	set = slices.DeleteFunc(set, func(s string) bool { return s == member })
	if present {
		set = append(set, member)
	}
	return set
}

// Recognize reports whether the keyring has a value for a key that a backup names, and
// if so lets the store hide that value from now on.
func (v Vault) Recognize(ctx context.Context, key Key) (bool, error) {
	if err := keyring.Check(ctx); err != nil {
		return false, err
	}
	value, err := keyring.Get(ctx, key.Name)
	if err != nil || value == "" {
		return false, err
	}
	return true, v.store.Known().LearnKey(ctx, key.Name, key.StoredAt, value)
}
