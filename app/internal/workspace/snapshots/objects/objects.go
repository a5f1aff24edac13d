// Package objects keeps content by its hash, in a folder that git can read as a bare
// repository.
//
// It writes loose objects itself, so bytes never pass through git's filters, and there is
// no index or lock file for a kill to leave behind. Packs are read by the git program.
package objects

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // Git's names for content.
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zlib"
	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/internal/git"
)

// ErrMissing is the error for content that is gone or damaged.
var ErrMissing = errors.New("the snapshot is gone or damaged")

// A Hash names an object as git does.
type Hash [sha1.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return fmt.Errorf("%q is not a hash", text)
	}
	_, err := hex.Decode(h[:], text)
	return err
}

func header(kind string, size int) []byte { return []byte(kind + " " + strconv.Itoa(size) + "\x00") }

func hashOf(kind string, content []byte) (hash Hash) {
	sum := sha1.New() //nolint:gosec // Git's names for content.
	sum.Write(header(kind, len(content)))
	sum.Write(content)
	sum.Sum(hash[:0])
	return hash
}

// HashOf returns the hash of a file's content.
func HashOf(content []byte) Hash { return hashOf("blob", content) }

// A Store is safe for concurrent use, also by several processes, except for [Store.Sweep].
type Store struct {
	Dir string
	// added counts the bytes that are not yet in the ledger.
	added atomic.Int64
}

// Create makes the store's folder, if need be.
func (s *Store) Create() error {
	head := filepath.Join(s.Dir, "HEAD")
	if info, err := os.Stat(head); err == nil && info.Size() > 0 {
		return nil
	}
	for _, name := range []string{"objects/pack", "objects/info", "refs"} {
		if err := os.MkdirAll(filepath.Join(s.Dir, name), 0o700); err != nil {
			return err
		}
	}
	return Replace(head, []byte("ref: refs/heads/none\n"))
}

// Git runs commands in the store, with none of the user's config.
func (s *Store) Git() (git.Git, error) {
	g, err := git.Find(os.Environ())
	return g.In(s.Dir).WithEnv("GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"HOME="+s.Dir, "XDG_CONFIG_HOME="+s.Dir, "GIT_CONFIG_GLOBAL="+os.DevNull), err
}

func loosePath(objectsDir string, hash Hash) string {
	name := hash.String()
	return filepath.Join(objectsDir, name[:2], name[2:])
}

// ObjectsDir is what git calls the object directory.
func (s *Store) ObjectsDir() string { return filepath.Join(s.Dir, "objects") }

// LooseSize returns the disk space of a loose object, or 0 if there is none.
func (s *Store) LooseSize(hash Hash) int64 {
	info, err := os.Lstat(loosePath(s.ObjectsDir(), hash))
	if err != nil {
		return 0
	}
	return onDisk(info.Size()) // A power cut may leave an empty file.
}

const blockSize = 4096

func onDisk(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

// Put stores a file's content, whose hash the caller has.
func (s *Store) Put(hash Hash, content []byte) error { return s.put("blob", hash, content) }

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return w
}}

func (s *Store) put(kind string, hash Hash, content []byte) error {
	if s.LooseSize(hash) > 0 {
		return nil
	}
	var packed bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(header(kind, len(content))) // A buffer takes everything.
	_, _ = w.Write(content)
	_ = w.Close()
	s.added.Add(onDisk(int64(packed.Len())))
	path := loosePath(s.ObjectsDir(), hash)
	return inFolder(path, func() error { return Replace(path, packed.Bytes()) })
}

// inFolder makes the folder of path, if create fails for lack of it.
func inFolder(path string, create func() error) error {
	err := create()
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.Mkdir(filepath.Dir(path), 0o700) // Another writer may be first.
		err = create()
	}
	return err
}

// Replace writes a private file whole or not at all. Its folder must exist.
func Replace(path string, content []byte) error { return replace(path, bytes.NewReader(content)) }

func replace(path string, content io.Reader) error {
	file, err := os.CreateTemp(filepath.Dir(path), "tmp_")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = robustio.Rename(file.Name(), path) // On Windows it waits for whoever has that file open.
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Sync writes a loose object to the disk. One that was borrowed is there already.
func (s *Store) Sync(hash Hash) error {
	path := loosePath(s.ObjectsDir(), hash)
	if info, err := os.Lstat(path); err != nil || info.Mode().Perm()&0o200 == 0 { // Git's are read-only.
		return nil
	}
	return SyncFile(path)
}

// SyncFile writes a file that [Replace] has made to the disk.
func SyncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0) // Windows syncs none that is open only for reading.
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// readLoose fails with [ErrMissing] if the object is not loose, or not intact.
func (s *Store) readLoose(kind string, hash Hash) ([]byte, error) {
	packed, err := robustio.ReadFile(loosePath(s.ObjectsDir(), hash))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	} else if err != nil {
		return nil, err
	}
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, ErrMissing
	}
	whole, err := io.ReadAll(r)
	_, content, _ := bytes.Cut(whole, []byte{0})
	if err != nil || hashOf(kind, content) != hash {
		return nil, ErrMissing
	}
	return content, nil
}

// Read passes each file's content to use, in no set order, with its index in hashes. It
// starts at most one process.
func (s *Store) Read(ctx context.Context, hashes []Hash, use func(i int, content []byte) error) error {
	var packed []int
	var names strings.Builder
	for i, hash := range hashes {
		content, err := s.readLoose("blob", hash)
		if errors.Is(err, ErrMissing) {
			packed = append(packed, i)
			names.WriteString(hash.String() + "\n")
			continue
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if err := use(i, content); err != nil {
			return err
		}
	}
	if len(packed) == 0 {
		return nil
	}
	if len(s.packs()) == 0 {
		return ErrMissing
	}
	g, err := s.Git()
	if err != nil {
		return err
	}
	return g.Stream(ctx, names.String(), func(output io.Reader) error {
		batch := bufio.NewReader(output)
		for _, i := range packed {
			content, err := readFromBatch(batch, hashes[i])
			if err != nil {
				return err
			}
			if err := use(i, content); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--buffer", "--batch=%(objectsize)")
}

func readFromBatch(batch *bufio.Reader, hash Hash) ([]byte, error) {
	line, _ := batch.ReadString('\n')
	size, err := strconv.ParseUint(strings.TrimSpace(line), 10, 30)
	if err != nil {
		return nil, ErrMissing
	}
	content := make([]byte, size+1) // A line break follows it.
	if _, err := io.ReadFull(batch, content); err != nil || HashOf(content[:size]) != hash {
		return nil, ErrMissing
	}
	return content[:size], nil
}
