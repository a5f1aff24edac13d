package pack

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/s2"
)

// A block's data is its inflated size, its pieces and a checksum. A piece has been
// through S2 and then, where that helps, a Huffman code. This takes half the time
// of zstd's fastest level, which would be the largest part of an import, for a sixth
// more space.
const pieceSize = 128 << 10

// ErrDamaged means that a blob is not what was stored.
var ErrDamaged = errors.New("the store is damaged")

// A codec is the memory that one block at a time needs.
type codec struct {
	huffman      huff0.Scratch
	matched, out []byte
}

var codecs = sync.Pool{New: func() any {
	return &codec{
		huffman: huff0.Scratch{Reuse: huff0.ReusePolicyNone},
		matched: make([]byte, s2.MaxEncodedLen(pieceSize)),
	}
}}

func deflate(raw []byte) []byte {
	c := codecs.Get().(*codec)
	defer codecs.Put(c)
	data := binary.AppendVarint(slices.Grow(c.out[:0], len(raw)+len(raw)/1000+32), int64(len(raw)))
	for piece := range slices.Chunk(raw, pieceSize) {
		//nolint:staticcheck // S2 has a successor, but stored blocks are in this format for good.
		matched := s2.Encode(c.matched, piece)
		coded, _, err := huff0.Compress4X(matched, &c.huffman)
		if err != nil || len(coded) >= len(matched) {
			coded = matched
		}
		data = appendText(binary.AppendVarint(data, int64(len(matched))), coded)
	}
	data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	if len(raw) > 4*BlockSize {
		c.out = nil
		return data
	}
	c.out = data
	return slices.Clone(data)
}

// Inflate decompresses a block's data, into buffer if that has room.
func Inflate(buffer, data []byte) ([]byte, error) {
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, ErrDamaged
	}
	c := codecs.Get().(*codec)
	defer codecs.Put(c)
	r := reader(data[:end])
	size := int(r.number())
	if size < 0 || size/pieceSize > len(r) {
		return nil, ErrDamaged
	}
	raw := slices.Grow(buffer[:0], size)[:size]
	for piece := range slices.Chunk(raw, pieceSize) {
		if !c.inflate(piece, int(r.number()), r.text()) {
			return nil, ErrDamaged
		}
	}
	return raw, nil
}

// inflate reports whether coded is a piece of just that length.
func (c *codec) inflate(piece []byte, matchedSize int, coded []byte) bool {
	matched := coded
	if matchedSize < len(coded) || matchedSize > len(c.matched) {
		return false
	} else if matchedSize > len(coded) {
		table, streams, err := huff0.ReadTable(coded, &c.huffman)
		if err == nil {
			matched, err = table.Decoder().Decompress4X(c.matched[:0:matchedSize], streams)
		}
		if err != nil {
			return false
		}
	}
	if size, err := s2.DecodedLen(matched); err != nil || size != len(piece) {
		return false
	}
	_, err := s2.Decode(piece, matched)
	return err == nil
}

// Workers is how many blocks are worked on at once. It leaves a large machine's other
// cores, and its memory, to the user.
func Workers() int { return min(runtime.GOMAXPROCS(0), 6) }

// InflatedSize returns the size that a block's data claims, which [Inflate] would allocate.
func InflatedSize(data []byte) int {
	r := reader(data)
	return int(r.number())
}
