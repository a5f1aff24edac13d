package transcript

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/paddock-app/paddock/internal/lines"
)

// batchSize bounds the memory of a read, and what a kill makes it repeat.
const batchSize = 1 << 20

// A Parser reads the lines of a log that only grows. Its exported fields are its
// state, which the cursor carries to the next read.
type Parser interface {
	// Line adds what a line says to the batch. If it fails, it has changed nothing.
	Line(line []byte, batch *Batch) error
}

// logCursor is a place in a log, with a fingerprint of what came before.
type logCursor struct {
	Offset  int64
	Check   uint32
	Key     Key
	At      int64
	LastAt  int64
	Session Session
	State   json.RawMessage
}

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 256<<10) }}

// ReadLog implements [Reader.Read] for a file of lines, which may be compressed.
// A last line that is still being written is left for the next read.
func ReadLog(
	ctx context.Context, source Source, cursor []byte, session Session, parser Parser,
) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		file, err := os.Open(source.Path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		first := &Batch{Session: session, Restart: true, at: source.Stamp.Modified / 1e6}
		log := logReader{file: file, parser: parser, batch: first}
		var stream io.Reader = file
		if strings.HasSuffix(source.Path, ".zst") {
			decoder, _ := zstd.NewReader(file, zstd.WithDecoderConcurrency(1)) // Only options can fail.
			defer decoder.Close()
			stream, log.file = decoder, nil
		} else if err = log.resume(cursor, source.Stamp.Size); err != nil {
			yield(nil, err)
			return
		}
		reader := buffers.Get().(*bufio.Reader)
		defer buffers.Put(reader)
		for reader.Reset(stream); ; {
			batch, err := log.next(ctx, reader)
			if err != nil {
				yield(nil, err)
				return
			}
			if more := batch.More; !yield(batch, nil) || !more {
				return
			}
		}
	}
}

type logReader struct {
	file   *os.File // Nil where the log can only be read from its start.
	parser Parser
	offset int64
	batch  *Batch
}

// resume moves to the cursor if the file has grown from what it was. One that has
// changed and not grown was rewritten.
func (l *logReader) resume(cursor []byte, size int64) error {
	c, extends := l.extends(cursor, size)
	if !extends || c.Offset == size {
		return nil
	}
	l.offset, l.batch = c.Offset, &Batch{Session: c.Session, key: c.Key, at: c.At, lastAt: c.LastAt}
	_, err := l.file.Seek(c.Offset, io.SeekStart)
	return errors.Join(err, json.Unmarshal(c.State, l.parser))
}

func (l *logReader) extends(cursor []byte, size int64) (c logCursor, _ bool) {
	if json.Unmarshal(cursor, &c) != nil {
		return c, false
	}
	return c, 0 < c.Offset && c.Offset <= size && c.Check == Fingerprint(l.file, c.Offset)
}

// Extends reports whether a source is a log that starts with what was read up to the cursor.
func Extends(source Source, cursor []byte) bool {
	file, err := os.Open(source.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, extends := (&logReader{file: file}).extends(cursor, source.Stamp.Size)
	return extends
}

// Fingerprint covers both ends of what comes before an offset in a file.
func Fingerprint(file io.ReaderAt, offset int64) uint32 {
	span := min(offset, 4<<10)
	ends := make([]byte, 2*span)
	_, _ = file.ReadAt(ends[:span], 0) // A short read gives another fingerprint.
	_, _ = file.ReadAt(ends[span:], offset-span)
	return crc32.ChecksumIEEE(ends)
}

func (l *logReader) next(ctx context.Context, reader *bufio.Reader) (*Batch, error) {
	batch := l.batch
	batch.More = true
	for batch.More && batch.size < batchSize {
		line, err := lines.Next(reader, lines.Limit)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		batch.More = err == nil
		if err != nil && !errors.Is(err, io.EOF) {
			if l.file != nil {
				return nil, err
			}
			batch.Unreadable++ // A damaged archive keeps what came before the damage.
		}
		bad := line.TooLong || len(line.Text) > 0 && l.parser.Line(line.Text, batch) != nil
		if bad && !batch.More {
			break
		}
		if bad {
			batch.Unreadable++
		}
		l.offset += int64(line.Size)
	}
	if l.file != nil {
		state, _ := json.Marshal(l.parser)
		batch.Cursor, _ = json.Marshal(logCursor{
			Offset: l.offset, Check: Fingerprint(l.file, l.offset),
			Key: batch.key, At: batch.at, LastAt: batch.lastAt, Session: batch.Session, State: state,
		})
	}
	l.batch = &Batch{Session: batch.Session, key: batch.key, at: batch.at, lastAt: batch.lastAt}
	return batch, nil
}

// ReadWhole implements [Reader.Read] for a transcript that is edited in place, and
// so is parsed from its start each time.
func ReadWhole(parse func(*Batch) error) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		batch := &Batch{Restart: true}
		if err := parse(batch); err != nil {
			yield(nil, err)
			return
		}
		yield(batch, nil)
	}
}
