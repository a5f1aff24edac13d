package objects

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"sync"
)

// A pack is the path of its two files, without ".pack" or ".idx".
type pack string

func packsIn(objectsDir string) (packs []pack) {
	dir := filepath.Join(objectsDir, "pack")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".idx"); ok && entry.Type().IsRegular() {
			packs = append(packs, pack(filepath.Join(dir, name)))
		}
	}
	return packs
}

func (s *Store) packs() []pack { return packsIn(s.ObjectsDir()) }

// A packIndex is the sorted hashes of a pack's objects.
type packIndex []byte

// index reads version 2 of the format, which gitformat-pack(5) describes.
func (p pack) index() (packIndex, error) {
	const mostObjects = 1 << 24
	file, err := os.Open(string(p) + ".idx")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var head [8 + 256*4]byte
	_, err = io.ReadFull(file, head[:])
	count := binary.BigEndian.Uint32(head[len(head)-4:])
	if err != nil || string(head[:8]) != "\xfftOc\x00\x00\x00\x02" || count > mostObjects {
		return nil, ErrMissing
	}
	index := make(packIndex, int(count)*len(Hash{}))
	_, err = io.ReadFull(file, index)
	return index, err
}

func (x packIndex) len() int { return len(x) / len(Hash{}) }

func (x packIndex) at(i int) []byte { return x[i*len(Hash{}):][:len(Hash{})] }

func (x packIndex) has(hash Hash) bool {
	_, found := sort.Find(x.len(), func(i int) int { return bytes.Compare(hash[:], x.at(i)) })
	return found
}

// A Borrower takes content that a repository already has, by hard links. They cost no
// time or space, and unlike git's alternates they outlast the repository's files.
type Borrower struct {
	store *Store
	from  string
	packs []offer
}

// An offer is a pack that is taken when its first object is wanted.
type offer struct {
	index packIndex
	take  func() error
}

// Borrow prepares to take from a repository's object directory. Where there can be no link,
// it copies a pack of up to copyLimit bytes.
func (s *Store) Borrow(objectsDir string, copyLimit int64) *Borrower {
	b := &Borrower{store: s, from: objectsDir}
	for _, p := range append(s.packs(), packsIn(objectsDir)...) {
		if index, err := p.index(); err == nil {
			take := sync.OnceValue(func() error { return s.takePack(p, copyLimit) })
			b.packs = append(b.packs, offer{index: index, take: take})
		}
	}
	return b
}

// Take reports whether the store now has the object.
func (b *Borrower) Take(hash Hash) bool {
	for _, p := range b.packs {
		if p.index.has(hash) && p.take() == nil {
			return true
		}
	}
	theirs := loosePath(b.from, hash)
	info, err := os.Lstat(theirs)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	ours := loosePath(b.store.ObjectsDir(), hash)
	if inFolder(ours, func() error { return os.Link(theirs, ours) }) != nil {
		return false
	}
	b.store.added.Add(onDisk(info.Size()))
	return true
}

// takePack takes the index last, since that is what makes a pack count.
func (s *Store) takePack(p pack, copyLimit int64) error {
	for _, extension := range []string{".pack", ".idx"} {
		theirs := string(p) + extension
		ours := filepath.Join(s.ObjectsDir(), "pack", filepath.Base(theirs))
		info, err := os.Lstat(theirs)
		if err != nil || !info.Mode().IsRegular() {
			return ErrMissing
		}
		err = os.Link(theirs, ours)
		if err == nil || errors.Is(err, fs.ErrExist) {
			continue
		}
		if info.Size() > copyLimit {
			return err
		}
		if err := copyFile(theirs, ours); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return replace(to, file)
}
