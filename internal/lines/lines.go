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
			line, err := Next(reader, limit)
			if line.TooLong && !yield(nil, ErrTooLong) || len(line.Text) > 0 && !yield(line.Text, nil) {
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

// A Line is valid only until the next read.
type Line struct {
	// Text has no surrounding space, and is empty if the line is TooLong.
	Text    []byte
	TooLong bool
	// Size counts the bytes that the line took up.
	Size int
}

// Next reads one line. With an error, such as [io.EOF], the line had no end.
func Next(reader *bufio.Reader, limit int) (line Line, err error) {
	var pieces [][]byte // Joined once: growing one buffer would take several times the line.
	for {
		piece, err := reader.ReadSlice('\n')
		line.TooLong = line.Size+len(bytes.TrimSuffix(piece, []byte("\n"))) > limit
		line.Size += len(piece)
		more := errors.Is(err, bufio.ErrBufferFull)
		switch {
		case line.TooLong:
			pieces = nil
		case more:
			pieces = append(pieces, bytes.Clone(piece))
		case pieces == nil:
			line.Text = bytes.TrimSpace(piece)
		default:
			line.Text = bytes.TrimSpace(bytes.Join(append(pieces, piece), nil))
		}
		if !more {
			return line, err
		}
	}
}
