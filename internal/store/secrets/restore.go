package secrets

import (
	"context"
)

// Recognize reports whether the keyring has a value for a key that a backup names, and
// if so lets the store hide that value from now on.
func (v Vault) Recognize(ctx context.Context, key Key) (bool, error) {
	if err := Check(ctx); err != nil {
		return false, err
	}
	value, err := withKeyring(ctx, func() (string, error) { return read(key.Name) })
	if err != nil || value == "" {
		return false, err
	}
	return true, v.store.Known().LearnKey(ctx, key.Name, key.StoredAt, value)
}
