// Package spool is a log of lines that one writer adds to, and any number of readers
// follow at their own pace. The writer never waits for a reader, and memory stays flat.
package spool

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

// chunk is how much stays in memory, and about how much one read returns.
const chunk = 256 << 10

// A Spool keeps its latest lines in memory, and the rest in a file that has no name.
// A place in it is the number of bytes before it. It is safe for concurrent use.
type Spool struct {
	dir string

	mu   sync.Mutex
	file *os.File
	// ends has the place at which each piece of the file ends. A piece is whole lines.
	ends     []int64
	spilled  int64
	tail     []byte
	finished bool
	// grown is closed at the next change. It is nil while no reader waits.
	grown chan struct{}
}

// New returns an empty spool, whose file will be in dir.
func New(dir string) *Spool { return &Spool{dir: dir} }

// Append adds whole lines.
func (s *Spool) Append(lines []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tail = append(s.tail, lines...)
	if len(s.tail) >= chunk {
		s.spill()
	}
	s.wake()
}

// spill leaves the lines in memory if the disk does not take them.
func (s *Spool) spill() {
	if s.file == nil {
		s.file = createUnnamed(s.dir)
	}
	if s.file == nil {
		return
	}
	if _, err := s.file.WriteAt(s.tail, s.spilled); err != nil {
		return
	}
	s.spilled += int64(len(s.tail))
	s.ends = append(s.ends, s.spilled)
	s.tail = nil
}

func (s *Spool) wake() {
	if s.grown != nil {
		close(s.grown)
		s.grown = nil
	}
}

// End returns the place after the last line.
func (s *Spool) End() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spilled + int64(len(s.tail))
}

// Finish tells the readers that no more lines will come.
func (s *Spool) Finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	s.wake()
}

// Read returns some of the lines from a place on, and waits if there are none yet. After
// the last line of a finished spool it returns [io.EOF].
func (s *Spool) Read(ctx context.Context, from int64) ([]byte, error) {
	for {
		lines, grown, err := s.readNow(from)
		if grown == nil {
			return lines, err
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Spool) readNow(from int64) (lines []byte, grown <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	end := s.spilled + int64(len(s.tail))
	switch {
	case from < 0 || from > end:
		return nil, nil, fmt.Errorf("the log has no place %d", from)
	case from < s.spilled:
		lines, err = s.readFile(from)
		return lines, nil, err
	case from < end:
		return bytes.Clone(s.tail[from-s.spilled:]), nil, nil
	case s.finished:
		return nil, nil, io.EOF
	}
	if s.grown == nil {
		s.grown = make(chan struct{})
	}
	return nil, s.grown, nil
}

func (s *Spool) readFile(from int64) ([]byte, error) {
	piece, _ := slices.BinarySearch(s.ends, from+1)
	lines := make([]byte, s.ends[piece]-from)
	_, err := s.file.ReadAt(lines, from)
	return lines, err
}

// Close frees the file. Call it when the readers are done.
func (s *Spool) Close() {
	s.Finish()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close()
	}
}
