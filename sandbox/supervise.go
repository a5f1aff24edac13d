package sandbox

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

const (
	// Compiling has limits of its own.
	compileTime   = 120 * time.Second
	compileMemory = 2 << 30
	// headroom is what a worker may take besides the guest's memory: mostly the
	// native stack of a deep recursion. Tables, which the guest's limit misses,
	// have to fit in it too.
	headroom = 160 << 20
	// memoryPoll is how often a worker's size is read.
	memoryPoll = 10 * time.Millisecond
	maxLogs    = 64 << 10
)

var errNotStarted = errors.New("the sandbox's worker ended before the call began")

type request struct {
	guest       string
	compileOnly bool
	code, input []byte
	limits      Limits
}

// A worker is a process, as its supervisor sees it. Nothing inside the process
// could keep time: a guest can't be interrupted, and blocks Go's collector too.
type worker struct {
	process *proc.Tied
	in      *bufio.Writer
	out     *bufio.Reader
	killed  bool
	idle    *time.Timer
}

func newWorker(process *proc.Tied) *worker {
	return &worker{process: process, in: bufio.NewWriter(process.Stdin), out: bufio.NewReader(process.Stdout)}
}

func (w *worker) kill() {
	if !w.killed {
		w.killed = true
		w.process.Kill()
	}
}

// exchange sends a call and passes on the replies, until Done, a failure or quit.
func (w *worker) exchange(r request, replies chan<- wire.Frame, quit <-chan struct{}) {
	defer close(replies)
	header := wire.Header{Guest: r.guest, Memory: r.limits.Memory, Output: r.limits.Output, CompileOnly: r.compileOnly}
	err := wire.Write(w.in, wire.JSON(wire.Call, header),
		wire.Frame{Kind: wire.Code, Payload: r.code}, wire.Frame{Kind: wire.Input, Payload: r.input})
	if err != nil || w.in.Flush() != nil {
		return
	}
	for frame := (wire.Frame{}); frame.Kind != wire.Done; {
		if frame, err = wire.Read(w.out, r.limits.Output+1<<20); err != nil {
			return
		}
		select {
		case replies <- frame:
		case <-quit:
			return
		}
	}
}

// call carries out a request. The worker is killed unless it ends the call itself.
func (w *worker) call(ctx context.Context, r request) (Result, error) {
	replies := make(chan wire.Frame)
	quit := make(chan struct{})
	defer close(quit)
	go w.exchange(r, replies, quit)

	c := &watch{
		limits: r.limits, logs: capture.New(maxLogs), deadline: time.NewTimer(compileTime), maxResident: compileMemory,
	}
	poll := time.NewTicker(memoryPoll)
	defer poll.Stop()
	defer c.deadline.Stop()
	var err error
	for err == nil {
		select {
		case frame, ok := <-replies:
			if !ok {
				err = c.died()
			} else if frame.Kind == wire.Done {
				err = c.outcome(frame.Payload)
				return c.finish(), err
			}
			c.take(ctx, frame)
		case <-poll.C:
			if proc.Resident(w.process.PID()) > c.maxResident {
				err = c.met(LimitMemory)
			}
		case <-c.deadline.C:
			err = c.met(LimitTime)
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	w.kill()
	return c.finish(), err
}

// A watch is the state of one call.
type watch struct {
	limits      Limits
	deadline    *time.Timer
	maxResident int64
	started     time.Time // Zero while the guest is being compiled or loaded.
	logs        *capture.Buffer
	result      Result
}

func (c *watch) take(ctx context.Context, frame wire.Frame) {
	switch frame.Kind {
	case wire.Compiling:
		if notify, ok := ctx.Value(compileKey{}).(func()); ok {
			notify()
		}
	case wire.Started:
		var resident int64
		_ = json.Unmarshal(frame.Payload, &resident) // Without it, the limit is only tighter.
		c.started, c.maxResident = time.Now(), resident+c.limits.Memory+headroom
		c.deadline.Reset(c.limits.Time)
	case wire.Log:
		_, _ = c.logs.Write(frame.Payload)
	case wire.Value:
		c.result.Value = append(c.result.Value, frame.Payload...)
	}
}

func (c *watch) finish() Result {
	c.result.Logs = c.logs.String()
	if !c.started.IsZero() {
		c.result.Time = time.Since(c.started)
	}
	return c.result
}

func (c *watch) met(limit Limit) *Error {
	if !c.started.IsZero() {
		return c.limits.met(limit)
	}
	failure := Limits{Time: compileTime, Memory: compileMemory}.met(limit)
	failure.Message += " for compiling"
	return failure
}

func (c *watch) died() error {
	if c.started.IsZero() {
		return errNotStarted
	}
	return &Error{Message: "the sandbox's worker crashed, or was killed"}
}

func (c *watch) outcome(payload []byte) error {
	var o wire.Outcome
	if err := json.Unmarshal(payload, &o); err != nil {
		return fmt.Errorf("read the worker's reply: %w", err)
	}
	failure := &Error{Message: o.Message}
	c.result.Memory = o.Memory
	switch {
	case o.NoGuests:
		return ErrNoWorker
	case o.Limit != "":
		failure = c.limits.met(Limit(o.Limit))
	case o.Message == "":
		return nil
	}
	failure.Where = o.Where
	failure.Line = o.Line
	failure.Column = o.Column
	return failure
}
