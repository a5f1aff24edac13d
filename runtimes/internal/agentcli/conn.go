package agentcli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

const (
	// grace is how long an agent has to obey its protocol's interrupt. With the
	// time that ending a tree takes, a cancel stays under two seconds.
	grace = 900 * time.Millisecond
	// linger is how long an agent may take to exit once its turn is over.
	linger = 2 * time.Second
)

// A Launch is what an adapter adds to the setup to start its agent.
type Launch struct {
	Args []string
	Env  runtimes.Env
	// Program, if set, is started in place of the agent's own, and starts that.
	Program *locate.Program
}

// A Conn is a running agent. Its methods are safe for concurrent use, and only
// Lines and Wait block.
type Conn struct {
	agent   Agent
	setup   runtimes.Setup
	process *proc.Process
	stderr  *capture.Buffer
	notify  func(runtimes.Body)
	// feed starts reading lines at its first call.
	feed func() lineFeed
	// unheard is set from when the process is reused until its next line.
	unheard atomic.Bool
	// lastCallID is an RPC's, and runs on from turn to turn.
	lastCallID atomic.Int64
	crash      atomic.Pointer[runtimes.Error]

	mu       sync.Mutex
	closed   bool
	lastSent chan struct{}
	linger   *time.Timer
}

// Start starts the agent, which is ended when ctx ends. Notices go to notify.
func (a Agent) Start(
	ctx context.Context, setup runtimes.Setup, launch Launch, notify func(runtimes.Body),
) (*Conn, error) {
	spec, err := a.spec(ctx, setup, launch.Args)
	if err != nil {
		return nil, err
	}
	if launch.Program != nil {
		spec = launch.Program.Spec(setup.Dir, spec.Env, launch.Args...)
	}
	c := &Conn{agent: a, setup: setup, stderr: capture.New(64 << 10), notify: notify, lastSent: make(chan struct{})}
	close(c.lastSent)
	c.feed = sync.OnceValue(c.startFeed)
	spec.Env = proc.Layer(spec.Env, launch.Env)
	spec.Stderr = c.stderr
	spec.Grace = grace
	if c.process, err = proc.Start(ctx, spec); err != nil {
		message := fmt.Sprintf("%s did not start: %v.", a.Name, err)
		return nil, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message, Fix: a.Install}
	}
	return c, nil
}

// Send writes a message as one line of JSON.
func (c *Conn) Send(message any) { c.Write(append(encode(message), '\n')) }

// Write writes to the agent's input. An agent that is gone shows in Wait.
func (c *Conn) Write(data []byte) {
	c.enqueue(false, func() { _, _ = c.process.Stdin.Write(data) })
}

// CloseInput ends the agent's input after what was written.
func (c *Conn) CloseInput() {
	c.enqueue(true, func() { _ = c.process.Stdin.Close() })
}

// enqueue keeps writes in order and off the caller's goroutine: an agent that is
// blocked on its own output reads nothing.
func (c *Conn) enqueue(last bool, write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	previous, sent := c.lastSent, make(chan struct{})
	c.closed = last
	c.lastSent = sent
	go func() {
		defer close(sent)
		<-previous
		c.Guard(write)
	}()
}

func (c *Conn) usable() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.closed && c.crash.Load() == nil
}

// Interrupt is Ctrl-C, for an agent whose protocol has no way to cancel.
func (c *Conn) Interrupt() { c.process.Interrupt() }

// Finish tells the agent that the turn is over, and stops it if it lingers.
func (c *Conn) Finish() {
	c.CloseInput()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.linger == nil {
		c.linger = time.AfterFunc(linger, c.process.Stop)
	}
}

// Output is for an agent that prints plain text, in which blank lines count. Read
// it in place of Lines.
func (c *Conn) Output() io.Reader { return c.process.Stdout }

// Wait returns when the agent is gone. Output that was not read is dropped.
func (c *Conn) Wait() Ending {
	c.Finish()
	c.readLines(nil, func([]byte) bool { return true })
	exit := c.process.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.linger.Stop()
	<-c.lastSent
	return Ending{Exit: exit, Stderr: c.stderr.String(), Stale: c.unheard.Load(), agent: c.agent, conn: c}
}

// Decode reads a protocol message and reports whether it was a JSON object.
// Agents change weekly, so a field of an unexpected type is only left empty.
func Decode(data []byte, v any) bool {
	err := json.Unmarshal(data, v)
	wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || ok && wrongType.Field != ""
}

// As is Decode for a message of which anything missing may stay empty.
func As[T any](data []byte) (v T) {
	Decode(data, &v)
	return v
}
