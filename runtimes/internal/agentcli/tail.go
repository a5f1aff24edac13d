package agentcli

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Glob returns the files under dir that match a pattern. The folder's own name is no pattern.
func Glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// A Tail reads what an agent adds to its own logs, for facts that its protocol leaves out.
type Tail struct {
	files   func() []string
	offsets map[string]int64
}

// NewTail starts at the present end of each file, and at the start of one that comes later.
func NewTail(files func() []string) *Tail {
	t := &Tail{files: files, offsets: map[string]int64{}}
	for _, path := range files() {
		if info, err := os.Stat(path); err == nil {
			t.offsets[path] = info.Size()
		}
	}
	return t
}

// Read visits each whole line that is new.
func (t *Tail) Read(visit func(path string, line []byte)) {
	for _, path := range t.files() {
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		_, err = file.Seek(t.offsets[path], io.SeekStart)
		for reader := bufio.NewReader(file); err == nil; {
			var line []byte
			if line, err = reader.ReadBytes('\n'); err == nil {
				t.offsets[path] += int64(len(line))
				visit(path, line)
			}
		}
		_ = file.Close()
	}
}

// flushWait is how long after its answer an agent may take to write its log.
const flushWait = 3 * time.Second

// ReadUntil reads until done is true or ctx ends, and gives up after a few seconds.
func (t *Tail) ReadUntil(ctx context.Context, visit func(path string, line []byte), done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, flushWait)
	defer cancel()
	for t.Read(visit); !done(); t.Read(visit) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// FirstLineDir returns the "cwd" with which the first of some JSON logs begins, or "".
func FirstLineDir(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	file, err := os.Open(paths[0])
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	return As[struct{ Cwd string }](line).Cwd
}
