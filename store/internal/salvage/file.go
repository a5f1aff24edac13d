// Package salvage reads the rows of a damaged SQLite file from its pages. SQLite itself
// gives up at a damaged page, and so loses every sound page below it. The layout is that
// of https://sqlite.org/fileformat2.html. No content makes this package panic or loop.
package salvage

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
)

const (
	magic      = "SQLite format 3\x00"
	headerSize = 100
)

// A File is a database with its write-ahead log. Neither is changed.
type File struct {
	// Version is the user_version, or 0 if the header is lost.
	Version  int
	PageSize int

	main, log *os.File
	pages     uint32
	// inLog has the offset of each page's latest form.
	inLog map[uint32]int64
	// seen has the pages that some tree has reached.
	seen map[uint32]bool
}

// Open takes the file to have pages of usualSize if its header is lost. SQLite must
// not have the file open in this process, since Close would drop its locks.
func Open(path string, usualSize int) (*File, error) {
	main, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{PageSize: usualSize, main: main, inLog: map[uint32]int64{}, seen: map[uint32]bool{}}
	if err := f.measure(path); err != nil {
		f.Close()
		return nil, err
	}
	if first := f.page(1); string(first[:len(magic)]) == magic {
		f.Version = int(binary.BigEndian.Uint32(first[60:]))
	}
	return f, nil
}

func (f *File) measure(path string) error {
	header := make([]byte, headerSize)
	_, _ = f.main.ReadAt(header, 0) // What is missing stays zero.
	size := int(binary.BigEndian.Uint16(header[16:]))
	if string(header[:len(magic)]) == magic && size >= 512 && size&(size-1) == 0 {
		f.PageSize = size
	}
	info, err := f.main.Stat()
	if err != nil {
		return err
	}
	f.pages = uint32((info.Size() + int64(f.PageSize) - 1) / int64(f.PageSize)) //nolint:gosec // As in SQLite.
	f.log, err = os.Open(path + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		f.readLog()
	}
	return err
}

// readLog notes the pages of the transactions that were committed. Frames with another
// salt are left over from an earlier use of the file.
func (f *File) readLog() {
	header := make([]byte, 32)
	frame := make([]byte, 24)
	if _, err := f.log.ReadAt(header, 0); err != nil || int(binary.BigEndian.Uint32(header[8:])) != f.PageSize {
		return
	}
	pending := map[uint32]int64{}
	for at := int64(len(header)); ; at += int64(len(frame) + f.PageSize) {
		if _, err := f.log.ReadAt(frame, at); err != nil || string(frame[8:16]) != string(header[16:24]) {
			return
		}
		pending[binary.BigEndian.Uint32(frame)] = at + int64(len(frame))
		if pages := binary.BigEndian.Uint32(frame[4:]); pages != 0 {
			maps.Copy(f.inLog, pending)
			clear(pending)
			f.pages = min(pages, f.pages+uint32(len(f.inLog))) //nolint:gosec // They are page numbers.
		}
	}
}

// Close closes the files.
func (f *File) Close() {
	_ = f.main.Close() // They were only read.
	if f.log != nil {
		_ = f.log.Close()
	}
}

// page gives zeros for what the disk can't read.
func (f *File) page(number uint32) []byte {
	page := make([]byte, f.PageSize)
	if at, ok := f.inLog[number]; ok {
		_, _ = f.log.ReadAt(page, at)
	} else {
		_, _ = f.main.ReadAt(page, int64(number-1)*int64(f.PageSize))
	}
	return page
}

func (f *File) has(number uint32) bool { return number >= 1 && number <= f.pages }
