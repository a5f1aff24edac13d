//go:build !linux && !windows

package snapshots

import "time"

// createdAt can't tell on this system.
func createdAt(string) (_ time.Time, known bool) { return time.Time{}, false }
