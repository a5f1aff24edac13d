package transcript

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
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
	// lookEvery applies to the single files whose folders are not watched.
	lookEvery = 5 * time.Second
)

// Watch calls changed once at the start, and soon after any match of the patterns
// is made, written to or removed. It gives the patterns concerned, or nil if that may be any.
// It returns when ctx ends. Patterns are asked for again after each call.
func Watch(ctx context.Context, patterns func() []Pattern, changed func([]Pattern)) error {
	w := watch{patterns: patterns, changed: changed}
	// On Windows, no folder above a watched one can be renamed, and single files lie in the user's projects.
	if runtime.GOOS == "windows" {
		ticker := time.NewTicker(lookEvery)
		defer ticker.Stop()
		w.look = ticker.C
	}
	return w.run(ctx)
}

// A watch is one call of Watch.
type watch struct {
	patterns func() []Pattern
	changed  func([]Pattern)
	// look, if set, says when to look at single files, whose folders are then not watched.
	look <-chan time.Time

	watcher *fsnotify.Watcher
	watched []Pattern
	files   stamps
	poll    <-chan time.Time
	// touched has the patterns with changes since the last call. It is nil where they are not known.
	touched map[Pattern]bool
}

func (w *watch) run(ctx context.Context) (err error) {
	if w.watcher, err = fsnotify.NewWatcher(); err != nil {
		return err
	}
	defer w.watcher.Close() //nolint:errcheck // Nothing is lost.
	var rested time.Time
	due, stale := time.After(0), true
	for {
		select {
		case <-ctx.Done():
			return nil
		case event := <-w.watcher.Events:
			if !w.note(event) {
				continue
			}
			stale = stale || event.Op != fsnotify.Write
		case <-w.watcher.Errors: // Events were lost.
			stale, w.touched = true, nil
		case <-w.poll:
			stale, w.touched = true, nil
		case <-w.look:
			if !w.files.refresh() {
				continue
			}
			w.touched = nil
		case <-due:
			if stale { // Watches come first, so that nothing falls between them and the call.
				w.renew()
			}
			started := time.Now()
			w.changed(slices.Collect(maps.Keys(w.touched)))
			rested = time.Now().Add(min(restFactor*time.Since(started), longestRest))
			due, stale = nil, !slices.Equal(w.watched, w.patterns())
			if !stale {
				w.touched = map[Pattern]bool{}
				continue
			}
			w.touched = nil
		}
		if due == nil {
			due = time.After(max(settle, time.Until(rested)))
		}
	}
}

// note reports whether an event concerns any pattern.
func (w *watch) note(event fsnotify.Event) (concerns bool) {
	for _, pattern := range w.watched {
		if event.Op == fsnotify.Chmod || !pattern.Leads(event.Name) {
			continue
		}
		concerns = true
		if w.touched != nil {
			w.touched[pattern] = true
		}
	}
	return concerns
}

// renew asks for the patterns again, and watches them.
func (w *watch) renew() {
	before := w.watched
	w.watched, w.poll = w.patterns(), nil
	if !slices.Equal(before, w.watched) {
		w.touched = nil
	}
	inFolders := w.watched
	if w.look != nil {
		inFolders, w.files = splitSingleFiles(w.watched)
	}
	if !watchAll(w.watcher, inFolders) {
		w.poll = time.After(pollEvery)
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
