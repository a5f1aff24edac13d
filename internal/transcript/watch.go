package transcript

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// settle is how long changes gather, and so the least time between two calls.
	settle = 400 * time.Millisecond
	// After a slow call the next waits longer, up to longestRest, so that an agent at
	// work does not keep a core busy with a very large history.
	restFactor, longestRest = 4, 5 * time.Second
	// pollEvery applies only while a folder can't be watched.
	pollEvery = 30 * time.Second
)

// Watch calls changed once at the start, and soon after any match of the patterns
// is made, written to or removed. It returns when ctx ends. Patterns are asked for
// again after each call.
func Watch(ctx context.Context, patterns func() []Pattern, changed func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close() //nolint:errcheck // Nothing is lost.
	var watched []Pattern
	var poll <-chan time.Time
	var rested time.Time
	due, stale := time.After(0), true
	for {
		select {
		case <-ctx.Done():
			return nil
		case event := <-watcher.Events:
			if event.Op == fsnotify.Chmod || !slices.ContainsFunc(watched, func(p Pattern) bool { return p.Leads(event.Name) }) {
				continue
			}
			stale = stale || event.Op != fsnotify.Write
		case <-watcher.Errors: // Events were lost.
			stale = true
		case <-poll:
			stale = true
		case <-due:
			if stale { // Watches come first, so that nothing falls between them and the call.
				if watched, poll = patterns(), nil; !watchAll(watcher, watched) {
					poll = time.After(pollEvery)
				}
			}
			started := time.Now()
			changed()
			rested = time.Now().Add(min(restFactor*time.Since(started), longestRest))
			if due, stale = nil, !slices.Equal(watched, patterns()); !stale {
				continue
			}
		}
		if due == nil {
			due = time.After(max(settle, time.Until(rested)))
		}
	}
}

// watchAll watches, for a folder that is yet to be made, the nearest one above it.
func watchAll(watcher *fsnotify.Watcher, patterns []Pattern) (complete bool) {
	complete = true
	add := func(dir string) {
		err := watcher.Add(dir)
		for ; errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir); err = watcher.Add(dir) {
			dir = filepath.Dir(dir)
		}
		complete = complete && (err == nil || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist))
	}
	for _, pattern := range patterns {
		if filepath.IsAbs(pattern.Dir) {
			add(pattern.Dir)
			_ = pattern.Walk(add, func(string) {}) // Whoever lists the sources reports this.
		}
	}
	return complete
}
