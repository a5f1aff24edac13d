package desktop

import (
	"cmp"
	"context"
	"time"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/store"
)

// BackUp asks where, and returns nil if that dialog is dismissed.
func (a *API) BackUp(ctx context.Context, _ None) (*history.Backup, error) {
	path, err := a.system.chooseFile(time.Now().Format("paddock-backup-2006-01-02.db"))
	if err != nil || path == "" {
		return nil, err
	}
	backup, err := a.services.Backups.Write(ctx, path, true) // The dialog has asked.
	return &backup, err
}

// Restore asks for a backup and merges it. It returns nil if that dialog is dismissed.
func (a *API) Restore(ctx context.Context, _ None) (*history.Restored, error) {
	path, err := a.system.chooseFile("")
	if err != nil || path == "" {
		return nil, err
	}
	a.follower.Close()
	defer a.follower.Restart()
	restored, err := a.services.Backups.Restore(ctx, path)
	return &restored, err
}

// CheckStore describes the damage in the database, if there is any.
func (a *API) CheckStore(ctx context.Context, _ None) ([]string, error) {
	return a.services.Backups.CheckStore(ctx)
}

// RepairStore rebuilds the database, and then reads the agents' transcripts again.
func (a *API) RepairStore(ctx context.Context, _ None) (store.Repair, error) {
	a.follower.Close()
	defer a.follower.Restart()
	return a.services.Backups.RepairStore(ctx)
}

// damageAtStart returns the damage that would keep the first screen, and Settings, from showing.
func (a *API) damageAtStart(ctx context.Context) error {
	_, memoryErr := a.services.Memory.Recall(ctx, memoryPrefix)
	_, settingsErr := a.services.Settings.List(ctx)
	if err := cmp.Or(memoryErr, settingsErr); store.IsDamage(err) {
		return err
	}
	return nil
}

// repairAtStart also takes a database that did not open.
func (a *API) repairAtStart(ctx context.Context) (store.Repair, error) {
	a.starting.Lock()
	defer a.starting.Unlock()
	return a.services.Backups.RepairStore(ctx)
}
