package wire

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/internal/wait"
)

const (
	// silenceLimit ends a connection on which nothing arrives, not even a beat.
	silenceLimit = 10 * time.Second
	// dialTimeout bounds an attempt that nobody watches, and the wait for a Welcome.
	dialTimeout = 20 * time.Second
	// patience is how long calls wait for a broken connection to come back.
	patience = 10 * time.Second
	// The pause between attempts doubles from the first to the longest.
	firstPause, longestPause = 100 * time.Millisecond, 10 * time.Second
)

// A State is how a machine is reached.
type State string

// The states.
const (
	Idle         State = "idle" // Nothing has needed it yet.
	Connecting   State = "connecting"
	Connected    State = "connected"
	Reconnecting State = "reconnecting"
	Unreachable  State = "unreachable"
)

// An UnreachableError means that there is no connection to a machine.
type UnreachableError struct {
	Machine string
	Cause   error
	// Sent is set if the call had left, and so may have been carried out.
	Sent bool
}

func (e *UnreachableError) Error() string {
	if e.Sent {
		return fmt.Sprintf("can't reach %s any more, so it is not known whether this was done: %v", e.Machine, e.Cause)
	}
	return fmt.Sprintf("can't reach %s: %v", e.Machine, e.Cause)
}

func (e *UnreachableError) Unwrap() error { return e.Cause }

// Status returns the state, the cause of Unreachable, and the far side's latest Welcome.
func (c *Client) Status() (State, Welcome, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state, c.welcome, c.failure
}

// Connect makes a connection now, unless there is one, with a dialer that may ask the user.
func (c *Client) Connect(ctx context.Context, dial Dialer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	c.mu.Lock()
	if c.state == Idle || c.state == Unreachable {
		c.setState(Connecting, nil)
	}
	c.mu.Unlock()
	err := c.attempt(ctx, dial)
	if err == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	wasConnected := c.welcome.Instance != ""
	if isTemporary(err) || ctx.Err() != nil && wasConnected {
		c.retry(firstPause)
	}
	c.giveUp(err)
	return cmp.Or(ctx.Err(), c.unreachable(err))
}

// WhenConnected waits for a connection, and makes none.
func (c *Client) WhenConnected(ctx context.Context) error {
	c.mu.Lock()
	connected, state := c.connected, c.state
	c.mu.Unlock()
	if state == Connected {
		return nil
	}
	select {
	case <-connected:
		return nil
	case <-c.ctx.Done():
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Client) attempt(ctx context.Context, dial Dialer) error {
	select {
	case c.dialing <- struct{}{}:
		defer func() { <-c.dialing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	state, earlier, _ := c.Status()
	if state == Connected {
		return nil
	}
	inside, err := c.options.InsideRun(ctx)
	if err != nil {
		return err
	}
	stream, err := dial(ctx)
	if err != nil {
		return err
	}
	opening := Opening{Version: c.options.Version, Token: c.token, Instance: earlier.Instance, InsideRun: inside}
	conn, welcome, err := greet(ctx, stream, opening)
	if err == nil {
		err = c.adopt(conn, welcome)
	}
	if err != nil {
		_ = stream.Close()
	}
	return err
}

// adopt sends the calls that wait. Those that an earlier process there had can't be resumed.
func (c *Client) adopt(conn *connection, welcome Welcome) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return ErrClosed
	}
	conn.out = newOutbox(conn.stream, func() any {
		c.mu.Lock()
		defer c.mu.Unlock()
		return request{Method: methodBeat, ledger: c.ledger()}
	})
	conn.watchdog.Reset(silenceLimit)
	restarted := welcome.Instance != c.welcome.Instance
	c.conn, c.welcome = conn, welcome
	c.setState(Connected, nil)
	close(c.connected)
	c.connected = make(chan struct{})
	for _, id := range c.ledger().Open {
		if call := c.calls[id]; restarted && call.sends > 0 {
			c.finish(id, outcome{err: ErrRestarted})
		} else {
			c.send(call)
		}
	}
	c.working.Go(func() {
		err := c.read(conn)
		c.lose(conn, conn.explain(err))
	})
	return nil
}

func (c *Client) read(conn *connection) error {
	for {
		var r reply
		if err := readLine(conn.in, MaxMessageBytes, &r); err != nil {
			return err
		}
		o := outcome{result: r.Result}
		if r.Error != nil {
			// A face would turn these into a question about a key of this machine.
			r.Error.Consent, r.Error.MissingSecret = nil, nil
			o.err = r.Error
		}
		c.mu.Lock()
		c.finish(r.ID, o)
		c.mu.Unlock()
	}
}

func (c *Client) lose(conn *connection, cause error) {
	conn.out.close()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn = nil
	if !isTemporary(cause) {
		c.giveUp(cause)
		return
	}
	c.setState(Reconnecting, cause)
	c.retry(firstPause)
	outage := c.connected
	time.AfterFunc(patience, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.connected == outage && c.state == Reconnecting {
			c.giveUp(c.failure)
		}
	})
}

func (c *Client) keepTrying(pause time.Duration) {
	for wait.Sleep(c.ctx, pause) {
		ctx, cancel := context.WithTimeout(c.ctx, dialTimeout)
		err := c.attempt(ctx, c.options.Dial)
		if err != nil && ctx.Err() != nil {
			err = errSilent
		}
		cancel()
		if !c.noteAttempt(err) {
			return
		}
		pause = min(max(2*pause, firstPause), longestPause)
	}
}

// noteAttempt reports whether to try again.
func (c *Client) noteAttempt(err error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil { // The new connection may have broken already.
		c.retrying = c.state == Reconnecting
		if c.state == Unreachable {
			c.failCalls()
		}
		return c.retrying
	}
	c.retrying = isTemporary(err) && c.conn == nil
	if c.retrying && c.state == Reconnecting {
		c.failure = err
	} else {
		c.giveUp(err)
	}
	return c.retrying
}

// The methods below are called with mu held.

func (c *Client) retry(pause time.Duration) {
	if !c.retrying && c.ctx.Err() == nil {
		c.retrying = true
		c.working.Go(func() { c.keepTrying(pause) })
	}
}

func (c *Client) giveUp(cause error) {
	if c.conn == nil {
		c.setState(Unreachable, cause)
		c.failCalls()
	}
}

func (c *Client) setState(state State, failure error) {
	same := c.state == state && fmt.Sprint(c.failure) == fmt.Sprint(failure)
	c.state, c.failure = state, failure
	if !same && c.options.Changed != nil && c.ctx.Err() == nil {
		c.working.Go(c.options.Changed)
	}
}

func (c *Client) unreachable(cause error) error {
	return &UnreachableError{Machine: c.options.Name, Cause: cause}
}
