package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// A brokenError is the end of a connection, after which another may work.
type brokenError struct{ error }

func (brokenError) Temporary() bool { return true }

var (
	errBroken = brokenError{errors.New("the connection was lost")}
	errSilent = brokenError{errors.New("it does not answer")}
)

func isTemporary(err error) bool {
	var cause interface{ Temporary() bool }
	return errors.As(err, &cause) && cause.Temporary()
}

// A connection is one stream to the far side.
type connection struct {
	stream io.ReadWriteCloser
	in     *bufio.Reader
	out    *outbox
	// watchdog closes the stream unless something is read in time.
	watchdog *time.Timer
	silent   atomic.Bool
}

func (l *connection) Read(p []byte) (int, error) {
	n, err := l.stream.Read(p)
	if l.out != nil {
		l.watchdog.Reset(silenceLimit)
	}
	return n, err
}

// explain turns the error that ended a read into the reason for a user.
func (l *connection) explain(err error) error {
	l.watchdog.Stop()
	if _, refused := errors.AsType[violation](err); refused {
		return err
	}
	if l.silent.Load() {
		return errSilent
	}
	return errBroken
}

func greet(ctx context.Context, stream io.ReadWriteCloser, opening Opening) (*connection, Welcome, error) {
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	link := &connection{stream: stream}
	link.in = bufio.NewReaderSize(link, 64<<10)
	link.watchdog = time.AfterFunc(dialTimeout, func() {
		link.silent.Store(true)
		_ = stream.Close()
	})
	defer link.watchdog.Stop()
	var welcome Welcome
	_ = WriteLine(stream, opening) // The read says why.
	switch err := ReadGreeting(link.in, &welcome); {
	case err != nil:
		return nil, welcome, link.explain(err)
	case welcome.Problem != "":
		return nil, welcome, errors.New(welcome.Problem)
	case welcome.Version != opening.Version:
		return nil, welcome, fmt.Errorf(`it runs Paddock %s, and this is %s: run "paddock machines update"`,
			welcome.Version, opening.Version)
	}
	return link, welcome, nil
}
