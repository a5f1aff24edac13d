package history

import (
	"context"
	"errors"
	"os"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/store"
)

// Backups writes the store to a file, and merges such a file into the store.
type Backups struct {
	store *store.Store
	vault store.Vault
	// storeErr is why the store did not open. Only CheckStore and RepairStore work then.
	storeErr error
}

// NewBackups takes a store, or why it did not open.
func NewBackups(db *store.Store, storeErr error) Backups {
	if storeErr != nil {
		return Backups{storeErr: storeErr}
	}
	return Backups{store: db, vault: db.Vault()}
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
	backup.Backup, err = b.store.Backup(ctx, workspace.ExpandHome(path), replace)
	return backup, err
}

// CheckStore describes the damage in the store, also in one that did not open.
func (b Backups) CheckStore(ctx context.Context) ([]string, error) {
	if b.storeErr == nil {
		return b.store.Check(ctx)
	}
	if store.IsDamage(b.storeErr) {
		return []string{"The database does not open: " + errors.Unwrap(b.storeErr).Error() + "."}, nil
	}
	return nil, problem.AdviseOpening(b.storeErr)
}

// RepairStore rebuilds the store. If that did not open, open the services again afterwards.
func (b Backups) RepairStore(ctx context.Context) (store.Repair, error) {
	if b.storeErr != nil {
		return store.RepairClosed(ctx, datadir.Join(os.Environ()))
	}
	return b.store.Repair(ctx)
}
