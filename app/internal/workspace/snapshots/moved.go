package snapshots

import (
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// clockLag is how far a file's times may be behind the clock.
const clockLag = 50 * time.Millisecond

// MovedIn picks, of the files that some changes have just added to top, those that existed
// before the changes began and were in no snapshot. They came from an ignored path or from
// outside the folder, so each may be the only copy.
func MovedIn(top string, changes []Change, began time.Time) (paths []string) {
	replaced := map[objects.Hash]bool{}
	anyDeleted := false
	for _, change := range changes {
		replaced[change.Old.Hash] = true
		anyDeleted = anyDeleted || !change.New.Exists()
	}
	began = began.Add(-clockLag)
	for _, change := range changes {
		if change.Old.Exists() || replaced[change.New.Hash] {
			continue
		}
		path := filepath.Join(top, change.Path)
		created, known := createdAt(path)
		if !known || !created.Before(began) {
			continue
		}
		// One that was written since may be a deleted file, renamed and then edited.
		if info, err := os.Lstat(path); err == nil && (!anyDeleted || info.ModTime().Before(began)) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
