package proc

import (
	"io"
	"os"
	"sync"
	"time"
)

const (
	// quiet is how long a pipe must be silent, once the child is gone, to count
	// as ended although a descendant still holds it.
	quiet = 250 * time.Millisecond
	// pipeCapacity is the most that a dead child can have left in a pipe.
	pipeCapacity = 1 << 20
)

// output reads a child's pipe. It ends when the child's output does, even if a
// descendant that is kept alive holds the pipe open, and then goes on draining
// the pipe so that the descendant neither blocks nor dies of SIGPIPE.
type output struct {
	pipe    *os.File
	chunks  chan []byte
	settled <-chan struct{}
	ended   chan struct{}
	end     func()
	pending []byte

	// What is left to read, and for how long, once the child is gone.
	bytesLeft int
	timeLeft  time.Duration
}

func newOutput(pipe *os.File, settled <-chan struct{}) *output {
	o := &output{
		pipe: pipe, chunks: make(chan []byte), settled: settled, ended: make(chan struct{}),
		bytesLeft: pipeCapacity, timeLeft: quiet,
	}
	o.end = sync.OnceFunc(func() { close(o.ended) })
	go o.pump()
	return o
}

func (o *output) pump() {
	defer close(o.chunks)
	// The reader is done with one buffer when it takes the other.
	buffers := [2][]byte{make([]byte, 64<<10), make([]byte, 64<<10)}
	for i := 0; ; i ^= 1 {
		n, err := o.pipe.Read(buffers[i])
		if err != nil {
			return
		}
		select {
		case o.chunks <- buffers[i][:n]:
		case <-o.ended:
		}
	}
}

func (o *output) Read(p []byte) (int, error) {
	for len(o.pending) == 0 {
		var ok bool
		o.pending, ok = o.next()
		if !ok {
			o.bytesLeft = 0
			o.end()
			return 0, io.EOF
		}
	}
	n := copy(p, o.pending)
	o.pending = o.pending[n:]
	return n, nil
}

func (o *output) next() (chunk []byte, ok bool) {
	if o.bytesLeft <= 0 {
		return nil, false
	}
	select {
	case chunk, ok = <-o.chunks:
		return chunk, ok
	case <-o.settled:
	}
	// Only time spent waiting counts, so a slow reader loses nothing.
	started := time.Now()
	select {
	case chunk, ok = <-o.chunks:
	case <-time.After(o.timeLeft):
		chunk, ok = o.overdue()
	}
	o.timeLeft -= time.Since(started)
	o.bytesLeft -= len(chunk)
	return chunk, ok
}

// overdue returns what had arrived when the time ran out. On a busy machine, the pump may
// not have had its turn yet.
func (o *output) overdue() (chunk []byte, ok bool) {
	if readable(o.pipe) {
		chunk, ok = <-o.chunks
		return chunk, ok
	}
	select {
	case chunk, ok = <-o.chunks:
	default:
	}
	return chunk, ok
}
