package snapshots

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

const hashCachePrefix = "hashes-"

// A cacheKey is a file's stamp, and a hash of its path.
type cacheKey [40]byte

const cacheRowSize = len(cacheKey{}) + len(objects.Hash{})

// A hashCache spares a snapshot from reading the files that have not changed. Every hash in
// it is in its store. Its file is rows of a key and a hash, and then a checksum.
type hashCache struct {
	path   string
	hashes map[cacheKey]objects.Hash
	// hits and misses count the calls of fill.
	hits, misses int
}

func loadHashCache(store *objects.Store, snapshot Snapshot) *hashCache {
	name := nameFor(snapshot.Top + "\x00" + strings.Join(snapshot.Folders, "\x00"))
	c := &hashCache{path: filepath.Join(store.Dir, hashCachePrefix+name)}
	rows := readCacheRows(c.path)
	c.hashes = make(map[cacheKey]objects.Hash, len(rows)/cacheRowSize)
	for row := range slices.Chunk(rows, cacheRowSize) {
		c.hashes[cacheKey(row)] = objects.Hash(row[len(cacheKey{}):])
	}
	return c
}

// readCacheRows returns nothing of a file that is missing or damaged.
func readCacheRows(path string) []byte {
	data, _ := os.ReadFile(path)
	if len(data)%cacheRowSize != crc32.Size {
		return nil
	}
	rows := data[:len(data)-crc32.Size]
	if crc32.ChecksumIEEE(rows) != binary.LittleEndian.Uint32(data[len(rows):]) {
		return nil
	}
	return rows
}

func writeCacheRows(path string, rows []byte) error {
	return objects.Replace(path, binary.LittleEndian.AppendUint32(rows, crc32.ChecksumIEEE(rows)))
}

func keyOf(file *item, prefix string) (key cacheKey) {
	path := fnv.New64a()
	_, _ = path.Write([]byte(prefix + file.name))
	for i, number := range [...]int64{file.stamp.size, file.stamp.modified, file.stamp.changed} {
		binary.LittleEndian.PutUint64(key[8*i:], uint64(number)) //nolint:gosec // Only its bits count.
	}
	binary.LittleEndian.PutUint64(key[24:], file.stamp.inode)
	binary.LittleEndian.PutUint64(key[32:], path.Sum64())
	return key
}

// fill gives a file its hash, and reports whether that was known.
func (c *hashCache) fill(file *item, prefix string) (known bool) {
	file.hash, known = c.hashes[keyOf(file, prefix)]
	if known {
		c.hits++
	} else {
		c.misses++
	}
	return known
}

// save replaces the cache with the hashes of a listing that began at a given time.
func (c *hashCache) save(root *item, started time.Time) {
	if c.misses == 0 && c.hits == len(c.hashes) {
		return
	}
	rows := make([]byte, 0, (c.hits+c.misses)*cacheRowSize+crc32.Size)
	root.eachFile("", "", func(file *item, prefix, _ string) {
		if file.hash != (objects.Hash{}) && file.stamp.settledAt(started) {
			key := keyOf(file, prefix)
			rows = append(append(rows, key[:]...), file.hash[:]...)
		}
	})
	_ = writeCacheRows(c.path, rows) // Without it, the next snapshot is only slower.
}

// settledAt reports whether any later write must give another stamp. Until the file
// system's clock has ticked, it need not.
func (s stamp) settledAt(now time.Time) bool {
	tick := clockLag
	if s.changed%int64(10*time.Millisecond) == 0 {
		tick = 3 * time.Second
	}
	return s.changed < now.Add(-tick).UnixNano()
}

// sweepCaches forgets what is not live, the folders that have rested for a month, and what
// was tracked.
func sweepCaches(store *objects.Store, live map[objects.Hash]bool) (err error) {
	entries, _ := os.ReadDir(store.Dir)
	for _, entry := range entries {
		path := filepath.Join(store.Dir, entry.Name())
		if strings.HasPrefix(entry.Name(), trackedCachePrefix) || strings.HasPrefix(entry.Name(), "tmp_") {
			err = errors.Join(err, os.Remove(path))
		}
		info, infoErr := entry.Info()
		if infoErr != nil || !strings.HasPrefix(entry.Name(), hashCachePrefix) {
			continue
		}
		var kept []byte
		rows := readCacheRows(path)
		for row := range slices.Chunk(rows, cacheRowSize) {
			if live[objects.Hash(row[len(cacheKey{}):])] {
				kept = append(kept, row...)
			}
		}
		switch {
		case len(kept) == 0 || time.Since(info.ModTime()) > 30*24*time.Hour:
			err = errors.Join(err, os.Remove(path))
		case len(kept) < len(rows):
			err = errors.Join(err, writeCacheRows(path, kept))
		}
	}
	return err
}
