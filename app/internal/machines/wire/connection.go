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

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.stream.Read(p)
	if c.out != nil {
		c.watchdog.Reset(silenceLimit)
	}
	return n, err
}

// explain turns the error that ended a read into the reason for a user.
func (c *connection) explain(err error) error {
	c.watchdog.Stop()
	if _, refused := errors.AsType[violation](err); refused {
		return err
	}
	if c.silent.Load() {
		return errSilent
	}
	return errBroken
}

func greet(ctx context.Context, stream io.ReadWriteCloser, opening Opening) (*connection, Welcome, error) {
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	conn := &connection{stream: stream}
	conn.in = bufio.NewReaderSize(conn, 64<<10)
	conn.watchdog = time.AfterFunc(dialTimeout, func() {
		conn.silent.Store(true)
		_ = stream.Close()
	})
	defer conn.watchdog.Stop()
	var welcome Welcome
	_ = WriteLine(stream, opening) // The read says why.
	switch err := ReadGreeting(conn.in, &welcome); {
	case err != nil:
		return nil, welcome, conn.explain(err)
	case welcome.Problem != "":
		return nil, welcome, errors.New(welcome.Problem)
	case welcome.Version != opening.Version:
		return nil, welcome, fmt.Errorf(`it runs Paddock %s, and this is %s: run "paddock machines update"`,
			welcome.Version, opening.Version)
	}
	return conn, welcome, nil
}
