package reading

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// ListFiles is [transcript.Files], with describe to name each source. One without a name is left out.
func ListFiles(patterns []transcript.Pattern, describe func(*transcript.Source)) ([]transcript.Source, error) {
	sources, err := transcript.Files(patterns...)
	for i, source := range sources {
		describe(&source) // It may keep the pointer, so that must not be into a list that gets sorted.
		sources[i] = source
	}
	return slices.DeleteFunc(sources, func(source transcript.Source) bool { return source.Name == "" }), err
}

// AlsoChangesWith has a source read again when another file changes, such as the one with its title.
func AlsoChangesWith(source *transcript.Source, path string) {
	if info, err := os.Stat(path); err == nil {
		source.Stamp.Modified = max(source.Stamp.Modified, info.ModTime().UnixNano())
	}
}

// Stem returns a file's name without its ending.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Above returns the folder that is some levels above a path.
func Above(path string, levels int) string {
	for range levels {
		path = filepath.Dir(path)
	}
	return path
}

// NameAbove returns the name of the folder that is some levels above a path.
func NameAbove(path string, levels int) string { return filepath.Base(Above(path, levels)) }

// Beside returns the path of another file in the same folder.
func Beside(path, name string) string { return filepath.Join(filepath.Dir(path), name) }

// checkFits fails unless a path is an ordinary file that is not too large to hold.
func checkFits(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is no ordinary file")
	case info.Size() > lines.Limit:
		return fmt.Errorf("it is larger than the limit of %d MiB", lines.Limit>>20)
	}
	return nil
}

// Bytes returns the content of an ordinary file that is not too large to hold.
func Bytes(path string) ([]byte, error) {
	if err := checkFits(path); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// Object reads a file that holds a JSON object.
func Object[T any](path string) (value T, _ error) {
	data, err := Bytes(path)
	if err != nil {
		return value, err
	}
	return transcript.DecodeAnyCase[T](data)
}

// Optional is Object for a file that a transcript can do without.
func Optional[T any](path string) T {
	value, _ := Object[T](path)
	return value
}

// Array reads a file that holds a JSON array.
func Array[T any](path string) ([]T, error) {
	data, err := Bytes(path)
	if err != nil {
		return nil, err
	}
	return DecodeArray[T](data)
}

// EachLine visits the JSON lines of a file that is not too large to hold, and returns how many
// were damaged. The last may still be being written, and is not counted.
func EachLine[T any](path string, visit func(T)) (damaged int, _ error) {
	if err := checkFits(path); err != nil {
		return 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 64<<10)
	for {
		line, readErr := lines.Next(reader, lines.Limit)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return damaged, readErr
		}
		if value, err := transcript.DecodeAnyCase[T](line.Text); err == nil {
			visit(value)
		} else if readErr == nil && (line.TooLong || len(line.Text) > 0) {
			damaged++
		}
		if readErr != nil {
			return damaged, nil
		}
	}
}

// FirstLine returns the first JSON line of a file that matches, or else an empty one.
func FirstLine[T any](path string, matches func(T) bool) (none T) {
	file, err := os.Open(path)
	if err != nil {
		return none
	}
	defer file.Close()
	for line := range lines.All(file, lines.Limit) {
		if value, err := transcript.DecodeAnyCase[T](line); err == nil && matches(value) {
			return value
		}
	}
	return none
}

// About is what a log's path, and the files beside it, say of its session.
type About struct {
	transcript.Session
	Title string
}

// Entries adds the entries of a log, which are JSON lines, to a batch. Its exported fields are
// its state, as a [transcript.Parser]'s are.
type Entries[Entry any] interface {
	Add(entry *Entry, b *transcript.Batch)
}

// ReadLog is [transcript.ReadLog] for JSON lines.
func ReadLog[Entry any](
	ctx context.Context, source transcript.Source, cursor []byte, about About, entries Entries[Entry],
) iter.Seq2[*transcript.Batch, error] {
	return func(yield func(*transcript.Batch, error) bool) {
		for b, err := range transcript.ReadLog(ctx, source, cursor, about.Session, &parser[Entry]{State: entries}) {
			if err == nil {
				b.Dir = cmp.Or(b.Dir, about.Dir) // It may not have been known at the first read.
				b.Title = cmp.Or(about.Title, b.Title)
			}
			if !yield(b, err) {
				return
			}
		}
	}
}

type parser[Entry any] struct{ State Entries[Entry] }

func (p *parser[Entry]) Line(line []byte, b *transcript.Batch) error {
	entry, err := transcript.DecodeAnyCase[Entry](line)
	if err == nil {
		p.State.Add(&entry, b)
	}
	return err
}
