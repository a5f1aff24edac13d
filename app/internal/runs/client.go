package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"
)

// greetingTimeout gives up on a keeper that is suspended, as by Ctrl+Z.
const greetingTimeout = 5 * time.Second

var errKeeperLost = errors.New("the session's keeper has ended unexpectedly")

// A client is a connection to a keeper. It is safe for concurrent use.
type client struct {
	conn     net.Conn
	rpc      *jrpc2.Client
	mismatch *versionError

	// replies is held for reading by each call that is not a wait for a change.
	replies sync.RWMutex
	retired bool
}

// dial connects to the keeper that has this socket.
func (l Launcher) dial(ctx context.Context, name string, hello greeting) (*client, error) {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	conn, err := l.sockets().Dial(ctx, name)
	if err != nil {
		return nil, err
	}
	return l.greet(ctx, conn, hello)
}

func (l Launcher) greet(ctx context.Context, conn net.Conn, hello greeting) (*client, error) {
	c := &client{conn: conn, rpc: jrpc2.NewClient(channel.Line(conn, conn), nil)}
	hello.Protocol = protocolVersion
	hello.Version = l.program.Version
	hello.InsideRun = l.program.InsideRun
	var reply greeting
	err := c.call(ctx, methodHello, hello, &reply)
	c.mismatch = &versionError{keeper: reply.Version, own: hello.Version}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("the session's keeper does not answer: it may be suspended")
	}
	if err == nil && reply.Protocol != protocolVersion {
		err = c.mismatch
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *client) call(ctx context.Context, method string, params, result any) error {
	if method != methodStatus && method != methodLog {
		c.replies.RLock()
		defer c.replies.RUnlock()
		if c.retired {
			return errClosing
		}
	}
	response, err := c.rpc.Call(ctx, method, params)
	failure, _ := errors.AsType[*jrpc2.Error](err)
	switch {
	case err == nil && result == nil:
		return nil
	case err == nil:
		return response.UnmarshalResult(result)
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil && failure.Code == codeRemote:
		remote := &RemoteError{Message: failure.Message}
		_ = json.Unmarshal(failure.Data, remote) // The message is enough to go on with.
		return remote
	case failure != nil && (failure.Code == jrpc2.MethodNotFound || failure.Code == jrpc2.InvalidParams):
		return fmt.Errorf("%w (%s)", c.mismatch, failure.Message)
	default:
		return errKeeperLost
	}
}

// status returns the keeper's first status whose revision is higher than after.
func (c *client) status(ctx context.Context, after int) (s status, err error) {
	err = c.call(ctx, methodStatus, statusRequest{After: after}, &s)
	return s, err
}

// statusNow does not wait for a change.
func (c *client) statusNow(ctx context.Context) (status, error) {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	return c.status(ctx, -1)
}

// read is [spool.Spool.Read] for the keeper's log.
func (c *client) read(ctx context.Context, from int64) ([]byte, error) {
	var reply logLines
	if err := c.call(ctx, methodLog, logRequest{From: from}, &reply); err != nil {
		return nil, err
	}
	if reply.Lines == "" {
		return nil, io.EOF
	}
	return []byte(reply.Lines), nil
}

func (c *client) send(ctx context.Context, m message) (receipt Receipt, err error) {
	err = c.call(ctx, methodSend, m, &receipt)
	return receipt, err
}

// retire closes the connection to a keeper that has ended in order. The news of that can
// overtake the reply to the very call that caused it, so it first waits for the replies.
func (c *client) retire() {
	c.replies.Lock()
	c.retired = true
	c.replies.Unlock()
	c.close()
}

func (c *client) close() {
	_ = c.conn.Close() // First, to end a write that a suspended keeper holds up.
	_ = c.rpc.Close()
}

// sendUnlessStopped is send, with a way to stop a run that is slow to start, as behind a
// locked keyring.
func (c *client) sendUnlessStopped(ctx context.Context, stopped <-chan struct{}, m message) (Receipt, error) {
	sent := make(chan struct{})
	var stopping sync.WaitGroup
	stopping.Go(func() {
		select {
		case <-sent:
			return
		case <-stopped:
		}
		for { // A stop may overtake the message.
			_ = c.call(ctx, methodStop, nil, nil)
			select {
			case <-sent:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	defer stopping.Wait()
	defer close(sent)
	return c.send(ctx, m)
}
