package service

import (
	"context"
	"errors"
	"os"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/store"
)

// Backups writes the store to a file, and merges such a file into the store.
type Backups struct {
	store *store.Store
	vault store.Vault
}

// A Backup is a file that has been written.
type Backup struct {
	store.Backup
	// Warning names the keys that Paddock could not look for.
	Warning string `json:"warning,omitempty"`
}

// Write makes a backup. Only with replace does it take another file's place.
func (b Backups) Write(ctx context.Context, path string, replace bool) (Backup, error) {
	var backup Backup
	if err := b.vault.ReadAll(ctx); err != nil { // Better such a backup than none.
		backup.Warning = "The backup may hold a key. " + err.Error()
	}
	var err error
	backup.Backup, err = b.store.Backup(ctx, ExpandHome(path), replace)
	return backup, err
}

// CheckStore describes the damage in the store, also in one that did not open.
func (s *Services) CheckStore(ctx context.Context) ([]string, error) {
	if s.StoreErr == nil {
		return s.store.Check(ctx)
	}
	if store.IsDamage(s.StoreErr) {
		return []string{"The database does not open: " + errors.Unwrap(s.StoreErr).Error() + "."}, nil
	}
	return nil, AdviseOpening(s.StoreErr)
}

// RepairStore rebuilds the store. If that did not open, open the services again afterwards.
func (s *Services) RepairStore(ctx context.Context) (store.Repair, error) {
	if s.StoreErr != nil {
		return store.RepairClosed(ctx, datadir.Join(os.Environ()))
	}
	return s.store.Repair(ctx)
}
