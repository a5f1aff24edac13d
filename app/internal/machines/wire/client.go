package wire

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/saved"
)

// mostSends ends a call whose connections break again and again.
const mostSends = 50

var (
	// ErrRestarted means that the far side's process ended during a call, which may have been carried out.
	ErrRestarted = errors.New("the Paddock on the other machine was ended before it had answered")
	// ErrClosed is the error of calls after [Client.Close].
	ErrClosed = errors.New("the connection to the machine was closed")
)

// A Dialer starts a far side. An error whose Temporary method returns true is tried again.
type Dialer func(ctx context.Context) (io.ReadWriteCloser, error)

// Options configure a [Client].
type Options struct {
	// Name is what errors call the machine.
	Name    string
	Version string
	// InsideRun reports whether a run started this process.
	InsideRun func(context.Context) (bool, error)
	// Dial must not ask the user anything.
	Dial Dialer
	// Changed is called after the status has changed.
	Changed func()
}

// A Client is the near side. It connects at its first call, and again whenever the connection
// breaks. It is safe for concurrent use.
type Client struct {
	options Options
	token   string
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup
	// dialing has a value while a connection is being made.
	dialing chan struct{}

	mu      sync.Mutex
	state   State
	failure error
	welcome Welcome
	// conn is nil unless the state is Connected.
	conn *connection
	// connected is closed at the next connection.
	connected chan struct{}
	// retrying is set while a goroutine tries to connect.
	retrying bool
	last     int64
	calls    map[int64]*call
}

type call struct {
	request
	// patient is set if the call waits for as long as the client tries to reconnect.
	patient bool
	sends   int
	outcome chan outcome
}

type outcome struct {
	result json.RawMessage
	err    error
}

// NewClient does not connect.
func NewClient(options Options) *Client {
	c := &Client{
		options: options, token: rand.Text(), state: Idle,
		dialing: make(chan struct{}, 1), connected: make(chan struct{}), calls: map[int64]*call{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Call runs a method there, once, and decodes its result unless that is nil. It carries
// what ctx has [saved.Brought], and ending ctx cancels it there too. It outlasts a short
// break of the connection, and otherwise fails with an [*UnreachableError].
func (c *Client) Call(ctx context.Context, method string, result any, args ...any) error {
	return c.call(ctx, &call{request: request{Method: method}}, result, args)
}

// Await is Call that waits for as long as the client tries to reconnect.
func (c *Client) Await(ctx context.Context, method string, result any, args ...any) error {
	return c.call(ctx, &call{request: request{Method: method}, patient: true}, result, args)
}

func (c *Client) call(ctx context.Context, call *call, result any, args []any) error {
	call.Brought = saved.BroughtIn(ctx)
	call.outcome = make(chan outcome, 1)
	for _, arg := range args {
		param, err := json.Marshal(arg)
		if err != nil {
			return err
		}
		call.Params = append(call.Params, param)
	}
	line, err := json.Marshal(call.request)
	if err != nil {
		return err
	}
	if isTooLarge(line, ledgerBytes) {
		return errTooLarge
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	c.begin(call)
	select {
	case o := <-call.outcome:
		if o.err != nil || result == nil || o.result == nil {
			return o.err
		}
		if err := json.Unmarshal(o.result, result); err != nil {
			return fmt.Errorf("%s: %w", c.options.Name, violation{err})
		}
		return nil
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		c.finish(call.ID, outcome{})
		if c.conn != nil {
			c.conn.out.wake() // Its ledger cancels the call.
		}
		return ctx.Err()
	}
}

func (c *Client) begin(call *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last++
	call.ID = c.last
	c.calls[call.ID] = call
	switch {
	case c.ctx.Err() != nil:
		c.finish(call.ID, outcome{err: ErrClosed})
	case c.state == Connected:
		c.send(call)
	case c.state == Idle:
		c.setState(Connecting, nil)
		c.retry(0)
	case c.state == Unreachable:
		c.failCalls()
	}
}

// Close says goodbye, which ends the far side's process but none of its runs.
func (c *Client) Close() {
	const farewell = 3 * time.Second
	c.mu.Lock()
	c.cancel()
	conn := c.conn
	for id := range c.calls {
		c.finish(id, outcome{err: ErrClosed})
	}
	c.mu.Unlock()
	if conn != nil {
		conn.out.send(request{Method: methodBye})
		defer time.AfterFunc(farewell, conn.out.close).Stop()
	}
	c.working.Wait()
}

// The methods below are called with mu held.

func (c *Client) ledger() ledger {
	return ledger{Last: c.last, Open: slices.Sorted(maps.Keys(c.calls))}
}

func (c *Client) send(call *call) {
	call.sends++
	if call.sends > mostSends && !call.patient {
		c.finish(call.ID, outcome{err: c.unreachable(errors.New("the connection keeps breaking"))})
		return
	}
	r := call.request
	r.ledger = c.ledger()
	c.conn.out.send(r)
}

func (c *Client) finish(id int64, o outcome) {
	if call := c.calls[id]; call != nil {
		delete(c.calls, id)
		call.outcome <- o
	}
}

// failCalls ends those that do not wait for a machine that is out of reach.
func (c *Client) failCalls() {
	for id, call := range c.calls {
		if !call.patient || !c.retrying {
			err := &UnreachableError{Machine: c.options.Name, Cause: c.failure, Sent: call.sends > 0}
			c.finish(id, outcome{err: err})
		}
	}
}
