package store

import (
	"cmp"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// A blockOwner says whose a block is. The source is 0 for the text of a run. The
// origin is 0 but for a fork's copies.
type blockOwner struct{ session, source, origin int64 }

// notACopy holds for a block b unless another session has the same messages.
const notACopy = `(b.origin IS NULL
	OR NOT EXISTS (SELECT 1 FROM sources o WHERE o.key = b.origin AND o.session NOT NULL))`

// insertBlocks returns the blocks' keys.
func (s *script) insertBlocks(owner blockOwner, first int, blocks []pack.Block) (keys []int64) {
	for _, b := range blocks {
		_, key := s.exec(`INSERT INTO blocks VALUES (NULL, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, NULL, nullif(?, 0))`,
			owner.session, owner.source, first, b.Count, b.Size, b.Kinds, b.Oldest, b.Newest, owner.origin)
		s.exec(`INSERT INTO block_data VALUES (?, ?)`, key, b.Data)
		first += b.Count
		keys = append(keys, key)
	}
	return keys
}

// appendBlocks fills up the source's last block first: a transcript that is being
// followed grows by a line at a time.
func (s *script) appendBlocks(owner blockOwner, blocks []pack.Block) {
	if len(blocks) == 0 {
		return
	}
	var last, origin int64
	var first, count, size int
	s.scan([]any{&last, &origin, &first, &count, &size}, `SELECT key, coalesce(origin, 0), first, count, size
		FROM blocks WHERE session = ? AND source = ? ORDER BY first DESC LIMIT 1`, owner.session, owner.source)
	if last != 0 && origin == owner.origin && size+blocks[0].Size < pack.BlockSize/2 {
		older, olderErr := s.unpackBlock(last)
		newer, newerErr := pack.Unpack(blocks[0].Data)
		if cmp.Or(olderErr, newerErr) == nil {
			s.exec(`DELETE FROM blocks WHERE key = ?`, last)
			blocks = append(pack.Blocks(append(older, newer...)), blocks[1:]...)
			count = 0
		}
	}
	s.insertBlocks(owner, first+count, blocks)
}

func (s *script) unpackBlock(key int64) ([]transcript.Message, error) {
	var data []byte
	s.scan([]any{&data}, `SELECT data FROM block_data WHERE block = ?`, key)
	return pack.Unpack(data)
}
