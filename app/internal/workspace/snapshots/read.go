package snapshots

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/repo"
)

var (
	errTooLarge = errors.New("it is too large for a snapshot")
	errNoRoom   = errors.New("the folder's files would take over half of snapshot_limit, or of the free disk space")
)

// Borrowing pays from this many new files, or bytes.
const (
	borrowFiles = 200
	borrowBytes = 8 << 20
)

// A reading stores the files whose hashes are not known.
type reading struct {
	top   string
	store *objects.Store
	known *hashCache
	until time.Time
	// room is how many more bytes may be stored. Past that a lenient reading skips files,
	// and any other fails.
	room    atomic.Int64
	lenient bool
}

// An unread is a file, and the prefixes of its folder and its checkout.
type unread struct {
	*item
	prefix, checkout string
}

func (r *reading) readAll(ctx context.Context, root *item) error {
	files, size := r.unread(root)
	if size > r.room.Load() {
		mayBeBorrowed := func(file unread) bool { return root.isCheckout || file.checkout != "" }
		if !r.lenient && !slices.ContainsFunc(files, mayBeBorrowed) {
			return errNoRoom
		}
		slices.SortFunc(files, func(a, b unread) int { return cmp.Compare(a.stamp.size, b.stamp.size) })
	}
	borrowers := map[string]func() *objects.Borrower{}
	for _, file := range files {
		if borrowers[file.checkout] == nil && (len(files) >= borrowFiles || size >= borrowBytes) {
			borrowers[file.checkout] = sync.OnceValue(func() *objects.Borrower {
				gitDir := repo.SharedGitDir(filepath.Join(r.top, file.checkout))
				return r.store.Borrow(filepath.Join(gitDir, "objects"), min(size, r.room.Load()))
			})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(workers(), len(files)) {
		group.Go(func() (err error) {
			var buffer bytes.Buffer
			for i := taken.Add(1); i <= int64(len(files)) && err == nil; i = taken.Add(1) {
				file := files[i-1]
				err = cmp.Or(r.read(file, &buffer, borrowers[file.checkout]), ctx.Err())
			}
			return err
		})
	}
	return group.Wait()
}

// unread settles every file that need not be read, and returns the others.
func (r *reading) unread(root *item) (files []unread, size int64) {
	root.eachFile("", "", func(file *item, prefix, checkout string) {
		switch {
		case file.stamp.size > MaxFileSize:
			file.skip(modeTooLarge)
		case !r.until.IsZero() && file.stamp.changed > r.until.UnixNano():
			file.skip(modeLater)
		case !r.known.fill(file, prefix):
			files = append(files, unread{item: file, prefix: prefix, checkout: checkout})
			size += file.stamp.size
		}
	})
	return files, size
}

// read takes a nil borrower where borrowing does not pay.
func (r *reading) read(file unread, buffer *bytes.Buffer, borrower func() *objects.Borrower) error {
	buffer.Reset()
	buffer.Grow(int(file.stamp.size) + bytes.MinRead)
	err := readContent(filepath.Join(r.top, file.prefix, file.name), file.mode, buffer)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		file.mode = 0
		return nil
	case errors.Is(err, errTooLarge):
		file.skip(modeTooLarge)
		return nil
	case err != nil:
		file.skip(modeUnreadable)
		return nil
	}
	hash := objects.HashOf(buffer.Bytes())
	isStored := borrower != nil && borrower().Take(hash) || r.store.LooseSize(hash) > 0
	switch {
	case isStored:
	case r.reserve(int64(buffer.Len())):
		if err := r.store.Put(hash, buffer.Bytes()); err != nil {
			return err
		}
	case r.lenient:
		file.skip(modeTooLarge)
		return nil
	default:
		return errNoRoom
	}
	file.hash = hash
	return nil
}

// reserve takes room for a file. One that does not fit takes none from smaller ones.
func (r *reading) reserve(size int64) bool {
	for room := r.room.Load(); room >= size; room = r.room.Load() {
		if r.room.CompareAndSwap(room, room-size) {
			return true
		}
	}
	return false
}

// readContent reads a file's bytes, or a link's target.
func readContent(path string, mode objects.Mode, into *bytes.Buffer) error {
	if mode == objects.Link {
		target, err := os.Readlink(path)
		into.WriteString(filepath.ToSlash(target))
		return err
	}
	file, err := os.OpenFile(path, openFlags, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := into.ReadFrom(io.LimitReader(file, MaxFileSize+1))
	if size > MaxFileSize {
		return errTooLarge
	}
	return err
}
