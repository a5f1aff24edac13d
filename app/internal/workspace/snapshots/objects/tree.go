package objects

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// A Mode is an entry's type and permission bits, as in Unix.
type Mode uint32

// The types that git knows. A File's mode also has its permission bits.
const (
	Folder Mode = 0o040000
	File   Mode = 0o100000
	Link   Mode = 0o120000
)

// Type returns the mode without its permission bits.
func (m Mode) Type() Mode { return m & 0o170000 }

// Git returns the mode as git has it: of a file's bits, only the run bit counts.
func (m Mode) Git() Mode {
	switch {
	case m.Type() != File:
		return m
	case m&0o100 != 0:
		return File | 0o755
	default:
		return File | 0o644
	}
}

// An Entry is one name in a folder.
type Entry struct {
	Name string
	Mode Mode
	Hash Hash
}

func (e Entry) sortKey() string {
	if e.Mode == Folder {
		return e.Name + "/"
	}
	return e.Name
}

// PutTree stores a folder's entries, which it sorts. Git can read the tree if it knows
// their modes.
func (s *Store) PutTree(entries []Entry) (Hash, error) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	content := make([]byte, 0, 48*len(entries))
	for _, entry := range entries {
		content = strconv.AppendUint(content, uint64(entry.Mode), 8)
		content = append(content, ' ')
		content = append(content, entry.Name...)
		content = append(content, 0)
		content = append(content, entry.Hash[:]...)
	}
	hash := hashOf("tree", content)
	return hash, s.put("tree", hash, content)
}

// Tree returns a folder's entries by name. The zero hash is an empty folder.
func (s *Store) Tree(hash Hash) (map[string]Entry, error) {
	if hash == (Hash{}) {
		return nil, nil
	}
	content, err := s.readLoose("tree", hash)
	entries := map[string]Entry{}
	for len(content) > 0 {
		line, rest, _ := bytes.Cut(content, []byte{0})
		digits, name, _ := strings.Cut(string(line), " ")
		mode, err := strconv.ParseUint(digits, 8, 32)
		if err != nil || len(rest) < len(hash) {
			return nil, ErrMissing
		}
		entries[name] = Entry{Name: name, Mode: Mode(mode), Hash: Hash(rest)}
		content = rest[len(hash):]
	}
	return entries, err
}
