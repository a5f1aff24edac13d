package saved

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

// The names of the settings for snapshots.
const (
	SettingSnapshots     = "snapshots"
	SettingSnapshotLimit = "snapshot_limit"
)

// Snapshots returns whether runs get snapshots, and the disk limit for those in bytes.
func (s Settings) Snapshots(ctx context.Context) (on bool, limit int64, _ error) {
	values, err := s.store.Settings(ctx, SettingPrefix)
	limit, limitErr := parseSnapshotLimit(values[SettingSnapshotLimit])
	if limitErr != nil {
		limit = snapshots.DefaultDiskLimit
	}
	return values[SettingSnapshots] != "false", limit, err
}

func parseSnapshotLimit(value string) (int64, error) {
	size, err := humanize.ParseBytes(value)
	if err != nil || size < humanize.MByte || size > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size of at least 1MB: write one such as 500MB or 20GB", value)
	}
	return int64(size), nil
}
