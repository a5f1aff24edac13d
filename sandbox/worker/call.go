package worker

import (
	"bufio"
	"encoding/json"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// A call is one request, and the way back to its caller.
type call struct {
	wire.Header
	code, input []byte

	out     *bufio.Writer
	written int64
	outcome wire.Outcome
}

// A limitError stops a guest. Host code panics with it, and wazero returns it.
type limitError string

func (e limitError) Error() string { return string(e) + " limit" }

var errNoGuests = errors.New("built without guests")

// send tells the caller at once. An error of the pipe stays in it until finish.
func (c *call) send(frame wire.Frame) {
	_ = wire.Write(c.out, frame)
	_ = c.out.Flush()
}

// spend counts bytes of output, and stops the guest at the limit.
func (c *call) spend(bytes int) {
	c.written += int64(bytes)
	if c.written > c.Output {
		panic(limitError(wire.Output))
	}
}

// log is sent at once, so that the caller has it even if the guest is killed.
func (c *call) log(text []byte) {
	c.spend(len(text))
	c.send(wire.Frame{Kind: wire.Log, Payload: text})
}

func (c *call) value(piece []byte) {
	c.spend(len(piece))
	_ = wire.Write(c.out, wire.Frame{Kind: wire.Value, Payload: piece})
}

// fail takes a guest's own account of a failure: an Outcome, as JSON.
func (c *call) fail(doc []byte) {
	var said wire.Outcome
	if json.Unmarshal(doc, &said) != nil || said.Message+said.Limit == "" {
		said.Message = "it failed, and gave no reason"
	}
	c.outcome = wire.Outcome{
		Limit: said.Limit, Message: said.Message, Where: said.Where, Line: said.Line, Column: said.Column,
	}
}

// maxMessage bounds a message, which the guest may have written.
const maxMessage = 2000

func (c *call) finish(err error) error {
	o := &c.outcome
	limit, stopped := errors.AsType[limitError](err)
	switch {
	case stopped:
		o.Limit = string(limit)
	case errors.Is(err, errNoGuests):
		o.NoGuests = true
	case err != nil:
		o.Message, _, _ = strings.Cut(err.Error(), "\n") // The rest is the engine's stack.
		if strings.HasSuffix(o.Message, "stack overflow") {
			o.Limit = wire.Stack
		}
	}
	if len(o.Message) > maxMessage {
		o.Message = o.Message[:maxMessage] + "…"
	}
	o.Where = o.Where[:min(len(o.Where), maxMessage)]
	return errors.Join(wire.Write(c.out, wire.JSON(wire.Done, o)), c.out.Flush())
}

// writerFunc lets a guest's stdout or stderr go to the call.
type writerFunc func([]byte)

func (write writerFunc) Write(p []byte) (int, error) {
	write(p)
	return len(p), nil
}
