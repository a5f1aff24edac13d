package agentcli

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"

	"github.com/paddock-app/paddock/runtimes"
)

// ErrGone is the error of a call that the agent did not live to answer.
var ErrGone = errors.New("the agent exited")

// An RPCError is an agent's refusal of a call.
type RPCError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *RPCError) Error() string { return e.Message }

// A Handler takes what an agent sends. Its methods are called one at a time and
// in order, so a slow handler slows the agent down and loses nothing.
type Handler interface {
	Notification(method string, params json.RawMessage)
	// Request returns the function that answers, or nil for an unknown method.
	// That function has its own goroutine, and its context ends with the agent.
	// It returns an [*RPCError] to refuse.
	Request(method string, params json.RawMessage) func(context.Context) any
}

type rpcMessage struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *RPCError       `json:"error,omitempty"`
}

// An RPC speaks JSON-RPC in both directions over a Conn.
type RPC struct {
	conn *Conn
	gone chan struct{}
	// Keep closes pause. The reader then takes from kept whether to let go of the agent.
	pause  chan struct{}
	paused chan struct{}
	kept   chan bool

	mu    sync.Mutex
	calls map[string]chan rpcMessage
}

// NewRPC reads from the agent until it exits. Answers that wait for a person are
// given up when ctx ends, or when the notification named by withdrawal has their
// request's id as its "requestId".
func NewRPC(ctx context.Context, conn *Conn, handler Handler, withdrawal string) *RPC {
	r := &RPC{
		conn: conn, calls: map[string]chan rpcMessage{},
		gone: make(chan struct{}), pause: make(chan struct{}), paused: make(chan struct{}), kept: make(chan bool),
	}
	go r.read(ctx, handler, withdrawal)
	return r
}

func (r *RPC) read(ctx context.Context, handler Handler, withdrawal string) {
	defer close(r.gone)
	requests := Requests{Guard: r.conn.Guard}
	defer requests.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	handle := func(m rpcMessage) {
		switch {
		case m.Method == "":
			r.deliver(m)
		case m.ID == nil && m.Method == withdrawal:
			requests.Withdraw(string(As[struct{ RequestID json.RawMessage }](m.Params).RequestID))
		case m.ID == nil:
			handler.Notification(m.Method, m.Params)
		default:
			answer := handler.Request(m.Method, m.Params)
			if answer == nil {
				r.send(rpcMessage{ID: m.ID, Error: &RPCError{Code: -32601, Message: "method not found"}})
				return
			}
			requests.Answer(ctx, string(m.ID), func(ctx context.Context) {
				r.reply(m.ID, answer(ctx))
			})
		}
	}
	onLine := func(line []byte) bool {
		r.conn.Guard(func() {
			var m rpcMessage
			if Decode(line, &m) {
				handle(m)
			}
		})
		return true
	}
	if ended := r.conn.readLines(r.pause, onLine); ended {
		return
	}
	close(r.paused)
	if kept := <-r.kept; !kept {
		r.conn.readLines(nil, onLine)
	}
}

// Keep is [Conn.Keep], and may be called once. While the agent waits, any request of its
// own counts as Busy. The next turn makes a new RPC.
func (r *RPC) Keep(turn *runtimes.Turn, idle Idle) (kept bool) {
	if !turn.WantsWarm() {
		return false
	}
	close(r.pause)
	select {
	case <-r.paused:
	case <-r.gone:
		return false
	}
	defer func() {
		r.kept <- kept
		if kept {
			<-r.gone
		}
	}()
	busy := idle.Busy
	idle.Busy = func(line []byte) bool {
		m := As[rpcMessage](line)
		return m.Method != "" && m.ID != nil || busy != nil && busy(line)
	}
	return r.conn.Keep(turn, idle)
}

func (r *RPC) deliver(answer rpcMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if reply := r.calls[string(answer.ID)]; reply != nil {
		reply <- answer
		delete(r.calls, string(answer.ID))
	}
}

// Call waits for the agent's answer or its exit. A nil result drops the answer.
func (r *RPC) Call(method string, params, result any) error {
	return r.Begin(method, params)(result)
}

// Begin sends a call, and returns the function that waits as Call does. Calls
// that overlap reach the agent in the order in which they began.
func (r *RPC) Begin(method string, params any) (wait func(result any) error) {
	reply := make(chan rpcMessage, 1)
	r.mu.Lock()
	id := strconv.FormatInt(r.conn.lastCallID.Add(1), 10)
	r.calls[id] = reply
	r.mu.Unlock()
	r.send(rpcMessage{ID: json.RawMessage(id), Method: method, Params: encode(params)})
	return func(result any) error { return r.await(reply, result) }
}

func (r *RPC) await(reply chan rpcMessage, result any) error {
	var m rpcMessage
	select {
	case m = <-reply:
	case <-r.gone:
		if len(reply) == 0 {
			return ErrGone
		}
		m = <-reply
	}
	if m.Error != nil {
		return m.Error
	}
	if result != nil {
		Decode(m.Result, result)
	}
	return nil
}

// Notify sends a message that has no answer.
func (r *RPC) Notify(method string, params any) {
	r.send(rpcMessage{Method: method, Params: encode(params)})
}

// Gone is closed when the agent's output has ended and been handled.
func (r *RPC) Gone() <-chan struct{} { return r.gone }

// Close finishes the turn and waits until the agent is gone.
func (r *RPC) Close() Ending {
	r.conn.Finish()
	<-r.gone
	return r.conn.Wait()
}

func (r *RPC) reply(id json.RawMessage, result any) {
	if refusal, ok := result.(*RPCError); ok {
		r.send(rpcMessage{ID: id, Error: refusal})
	} else {
		r.send(rpcMessage{ID: id, Result: encode(result)})
	}
}

func (r *RPC) send(m rpcMessage) {
	m.Version = "2.0"
	r.conn.Send(m)
}

// Object is a JSON object that is built in place.
type Object = map[string]any

func encode(v any) json.RawMessage {
	doc, err := json.Marshal(v)
	if err != nil {
		panic(err) // Adapters send only what JSON can hold.
	}
	return doc
}
