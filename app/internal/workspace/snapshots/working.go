package snapshots

import "time"

// WorkingFiles looks at the files in a folder. It lists each subfolder once, so it is for one moment.
type WorkingFiles struct{ planner planner }

// NewWorkingFiles reads nothing yet.
func NewWorkingFiles(top string) *WorkingFiles {
	return &WorkingFiles{planner: planner{top: top, listed: map[string]map[string]item{}}}
}

// Stat returns when a file or link last changed, and its size. No program can set that time.
func (w *WorkingFiles) Stat(path string) (changed time.Time, size int64, found bool) {
	reached, it, err := w.planner.find(path)
	return time.Unix(0, it.stamp.changed), it.stamp.size, err == nil && reached == path && it.hasContent()
}

// Read returns what a path holds, in memory.
func (w *WorkingFiles) Read(path string) (Version, error) {
	return w.planner.current(Change{Path: path})
}
