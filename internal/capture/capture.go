// Package capture keeps the start and the end of output that may be endless.
package capture

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limit is how much of a process's stdout or stderr is kept.
const Limit = 16 << 20

// A Buffer is an io.Writer that holds at most its limit: the first half and the
// latest half of what was written.
type Buffer struct {
	half       int
	head, tail []byte
	total      int
}

// New returns an empty Buffer.
func New(limit int) *Buffer { return &Buffer{half: limit / 2} }

func (b *Buffer) Write(p []byte) (int, error) {
	room := min(b.half-len(b.head), len(p))
	b.head = append(b.head, p[:room]...)
	b.tail = append(b.tail, p[room:]...)
	if len(b.tail) > 2*b.half {
		b.tail = b.tail[:copy(b.tail, b.tail[len(b.tail)-b.half:])]
	}
	b.total += len(p)
	return len(p), nil
}

// Truncated reports whether anything was left out.
func (b *Buffer) Truncated() bool { return b.total > 2*b.half }

// String returns what was kept as valid UTF-8, with a mark where the gap is.
func (b *Buffer) String() string {
	text := string(b.head) + string(b.tail)
	if b.Truncated() {
		text = fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", b.head, b.total-2*b.half, b.tail[len(b.tail)-b.half:])
	}
	return strings.ToValidUTF8(text, string(utf8.RuneError))
}

// Clip returns text, cut down as a Buffer would.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	b := New(limit)
	_, _ = b.Write([]byte(text))
	return b.String()
}
