package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// answerGrace is how long the requests that came before the end of the input may still take.
const answerGrace = 5 * time.Second

// A patientTransport answers requests that are piped in. By itself, the SDK (1.9) drops
// every answer that is not written when the input ends.
type patientTransport struct{ sdk.Transport }

func (t patientTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &patientConn{
		Connection: conn, stopped: ctx.Done(), answered: make(chan struct{}, 1), open: map[jsonrpc.ID]bool{},
	}, err
}

type patientConn struct {
	sdk.Connection
	stopped  <-chan struct{}
	answered chan struct{}

	mu   sync.Mutex
	open map[jsonrpc.ID]bool
}

func (c *patientConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	request, ok := message.(*jsonrpc.Request)
	if ok && request.IsCall() && request.Method != "subscriptions/listen" { // That one lasts as long as the input.
		c.mu.Lock()
		c.open[request.ID] = true
		c.mu.Unlock()
	}
	if errors.Is(err, io.EOF) {
		c.awaitAnswers()
	}
	return message, err
}

func (c *patientConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		delete(c.open, response.ID)
		c.mu.Unlock()
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *patientConn) awaitAnswers() {
	late := time.After(answerGrace)
	for c.hasOpen() {
		select {
		case <-c.answered:
		case <-c.stopped:
			return
		case <-late:
			return
		}
	}
}

func (c *patientConn) hasOpen() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.open) > 0
}
