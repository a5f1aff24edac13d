// Package lines reads line-based streams in which one line may be huge.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// Limit is the longest protocol or transcript line that Paddock reads.
const Limit = 128 << 20

// ErrTooLong stands for a line that was skipped. Reading goes on after it.
var ErrTooLong = errors.New("line too long")

// All yields each line that is not blank, without its surrounding space. A line
// is valid only until the next one. Any error but ErrTooLong ends the sequence.
func All(r io.Reader, limit int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(r, 64<<10)
		for {
			line, tooLong, err := next(reader, limit)
			if tooLong && !yield(nil, ErrTooLong) || len(line) > 0 && !yield(line, nil) {
				return
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

func next(reader *bufio.Reader, limit int) (line []byte, tooLong bool, err error) {
	for size := 0; ; {
		piece, err := reader.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		size += len(bytes.TrimSuffix(piece, []byte("\n")))
		switch {
		case size > limit:
			line = nil
		case line == nil && !more:
			line = piece
		default:
			line = append(line, piece...)
		}
		if !more {
			return bytes.TrimSpace(line), size > limit, err
		}
	}
}
