package runtimes

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const loopback = "127.0.0.1"

// A toolEndpoint serves a toolbox to one process of an agent. Its token is good only
// during a run of that process, and for no more than that run may do.
type toolEndpoint struct {
	address MCPServer
	close   func()
	// caller is nil between runs.
	caller atomic.Pointer[ToolFunc]
}

func serveTools(ctx context.Context, tools Toolbox) (*toolEndpoint, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return nil, err
	}
	authorization := "Bearer " + rand.Text()
	endpoint := &toolEndpoint{address: MCPServer{
		Type: "http", URL: "http://" + listener.Addr().String() + "/mcp",
		Headers: map[string]string{"Authorization": authorization},
	}}
	served, cancel := context.WithCancel(context.WithoutCancel(ctx))
	handler := requireAuthorization(authorization, tools.MCP(served, endpoint.call))
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: handler}
	go func() { _ = server.Serve(listener) }()
	endpoint.close = func() {
		_ = server.Close()
		cancel()
	}
	return endpoint, nil
}

func (e *toolEndpoint) call(ctx context.Context, name string, args json.RawMessage) (output string, ok bool) {
	caller := e.caller.Load()
	if caller == nil {
		return toolRefusal("unauthorized", "No run is going on.")
	}
	return (*caller)(ctx, name, args)
}

// lend has the run carry out the calls until stop, which also ends those under way.
func (e *toolEndpoint) lend(ctx context.Context, run *Run) (stop func()) {
	lent, cancel := context.WithCancel(ctx)
	caller := ToolFunc(func(ctx context.Context, name string, args json.RawMessage) (string, bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(lent, cancel)()
		return run.callTool(ctx, PermissionRequest{ToolName: toolPrefix + name, Input: args}, name)
	})
	e.caller.Store(&caller)
	return func() {
		e.caller.Store(nil)
		cancel()
	}
}

func requireAuthorization(authorization string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte(authorization)) != 1 {
			http.Error(w, "This needs the run's token.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, request)
	})
}
