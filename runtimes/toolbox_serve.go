package runtimes

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"net"
	"net/http"
	"time"
)

const loopback = "127.0.0.1"

// serveTools serves the toolbox to the agent until stop. The token that the agent
// gets is good for this run only, and for no more than the run may do.
func (r *Run) serveTools(ctx context.Context) (_ MCPServer, stop func(), _ error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return MCPServer{}, nil, err
	}
	served, cancel := context.WithCancel(ctx)
	call := func(ctx context.Context, name string, args json.RawMessage) (string, bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(served, cancel)()
		return r.callTool(ctx, PermissionRequest{ToolName: toolPrefix + name, Input: args}, name)
	}
	authorization := "Bearer " + rand.Text()
	handler := requireAuthorization(authorization, r.session.options.Tools.MCP(served, call))
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: handler}
	go func() { _ = server.Serve(listener) }()
	address := MCPServer{
		Type: "http", URL: "http://" + listener.Addr().String() + "/mcp",
		Headers: map[string]string{"Authorization": authorization},
	}
	return address, func() {
		_ = server.Close()
		cancel()
	}, nil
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
