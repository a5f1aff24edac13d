// Package filesearch finds a folder's files by a few letters of their paths, as an editor's
// "go to file" does. It leaves out what .gitignore files name, in a repository or not, and
// runs no program, so a folder need not be trusted.
package filesearch

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// A search checks the folder for changes if the listing is older than maxAge. It waits
	// for that check no longer than refreshWait; a later search then sees the result.
	maxAge      = 500 * time.Millisecond
	refreshWait = 20 * time.Millisecond

	maxIndexes = 4
)

// A Finder keeps the listings of the folders that it searched last. Its zero value is
// ready, and it is safe for concurrent use.
type Finder struct {
	mu      sync.Mutex
	indexes []*index // The most recently used comes first.
}

// Search returns at most limit paths below dir, best first. They are relative to dir, with
// forward slashes, and a folder's ends in one. An empty query gives the top of the tree.
//
// A folder's first search waits until it is listed, so an early call makes later ones fast.
func (f *Finder) Search(ctx context.Context, dir, query string, limit int) ([]string, error) {
	files, err := f.indexOf(dir).current(ctx)
	if err != nil {
		return nil, err
	}
	return rank(files, query, limit), nil
}

func (f *Finder) indexOf(dir string) *index {
	f.mu.Lock()
	defer f.mu.Unlock()
	found := &index{dir: dir}
	if i := slices.IndexFunc(f.indexes, func(x *index) bool { return x.dir == dir }); i >= 0 {
		found = f.indexes[i]
		f.indexes = slices.Delete(f.indexes, i, i+1)
	}
	kept := f.indexes[:min(len(f.indexes), maxIndexes-1)]
	f.indexes = append([]*index{found}, kept...)
	return found
}

// An index is the latest listing of one folder.
type index struct {
	dir string

	mu         sync.Mutex
	listing    listing
	err        error
	checked    time.Time
	refreshing chan struct{} // Closed when the refresh under way ends; nil if there is none.
}

func (x *index) current(ctx context.Context) ([][]file, error) {
	x.mu.Lock()
	listed := x.listing.folders != nil
	if x.refreshing == nil && (!listed || time.Since(x.checked) > maxAge) {
		x.refreshing = make(chan struct{})
		go x.refresh(x.listing)
	}
	refreshing := x.refreshing
	x.mu.Unlock()

	if refreshing != nil {
		var timeout <-chan time.Time
		if listed {
			timeout = time.After(refreshWait)
		}
		select {
		case <-refreshing:
		case <-timeout:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.listing.files, x.err
}

func (x *index) refresh(previous listing) {
	next, err := list(x.dir, previous)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.listing = next
	x.err = err
	x.checked = time.Now()
	close(x.refreshing)
	x.refreshing = nil
}
