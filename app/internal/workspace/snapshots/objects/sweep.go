package objects

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The ledger has a line for each addition of loose objects, so that nobody has to walk them.
func (s *Store) ledger() string { return filepath.Join(s.Dir, "size") }

// Flush notes what has been added, for [Store.Size].
func (s *Store) Flush() error {
	added := s.added.Swap(0)
	if added == 0 {
		return nil
	}
	file, err := os.OpenFile(s.ledger(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, added)
	return errors.Join(err, file.Close())
}

// Size returns the disk space of the loose objects, and that of the packs which no
// repository shares.
func (s *Store) Size() (loose, packed int64) {
	text, _ := os.ReadFile(s.ledger())
	for line := range strings.FieldsSeq(string(text)) {
		added, _ := strconv.ParseInt(line, 10, 64)
		loose += added
	}
	for _, p := range s.packs() {
		if info, err := os.Lstat(string(p) + ".pack"); err == nil && !p.shared() {
			packed += info.Size()
		}
	}
	return loose, packed
}

func (p pack) shared() bool { return links(string(p)+".pack") > 1 }

// Sweep removes every object that is not live. Nobody may write to the store meanwhile.
// A pack that a repository still shares stays whole while any of it is live.
func (s *Store) Sweep(ctx context.Context, live map[Hash]bool) error {
	var size int64
	for first := range 256 {
		prefix := fmt.Sprintf("%02x", first)
		dir := filepath.Join(s.ObjectsDir(), prefix)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			var hash Hash
			if hash.UnmarshalText([]byte(prefix+entry.Name())) == nil && live[hash] {
				size += s.LooseSize(hash)
			} else if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
		_ = os.Remove(dir) // If it is empty.
	}
	if err := Replace(s.ledger(), fmt.Appendln(nil, size)); err != nil {
		return err
	}
	return s.sweepPacks(ctx, live)
}

func (s *Store) sweepPacks(ctx context.Context, live map[Hash]bool) error {
	var kept []pack
	var rescued strings.Builder
	for _, p := range s.packs() {
		index, err := p.index()
		if err != nil {
			return err
		}
		var wanted []string
		for hash := range live {
			if index.has(hash) {
				wanted = append(wanted, hash.String()+"\n")
			}
		}
		if len(wanted) == index.len() || len(wanted) > 0 && p.shared() {
			kept = append(kept, p)
			continue
		}
		rescued.WriteString(strings.Join(wanted, ""))
	}
	dir := filepath.Join(s.ObjectsDir(), "pack")
	if rescued.Len() > 0 {
		g, err := s.Git()
		if err != nil {
			return err
		}
		name, err := g.Feed(ctx, rescued.String(), "pack-objects", "-q", "--window=0", "objects/pack/pack")
		if err != nil {
			return err
		}
		kept = append(kept, pack(filepath.Join(dir, "pack-"+strings.TrimSpace(name))))
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries { // By name, so an index goes before its pack.
		path := filepath.Join(dir, entry.Name())
		if slices.Contains(kept, pack(strings.TrimSuffix(path, filepath.Ext(path)))) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
