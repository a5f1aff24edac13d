package mcp

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// Toolbox returns the user's tools as [runtimes.Options.Tools].
func Toolbox(catalog *tools.Catalog, user string) runtimes.Toolbox { return toolbox{catalog, user} }

type toolbox struct {
	catalog *tools.Catalog
	user    string
}

func (t toolbox) Tools(ctx context.Context) (offered []runtimes.Tool) {
	for _, tool := range t.catalog.List(ctx, t.user) {
		offered = append(offered, runtimes.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema, ReadOnly: tool.ReadOnly,
			TargetArgument: tool.TargetArgument,
		})
	}
	return offered
}

func (t toolbox) Secrets(ctx context.Context) (map[string]string, error) {
	return t.catalog.Secrets(ctx, t.user)
}

func (t toolbox) Call(ctx context.Context, name string, args json.RawMessage) (string, bool) {
	response := t.catalog.Call(ctx, t.user, name, args)
	return response.String(), response.OK
}

func (t toolbox) MCP(ctx context.Context, call runtimes.ToolFunc) http.Handler {
	server := newServer(ctx, t.catalog.List(ctx, t.user), call)
	context.AfterFunc(ctx, func() {
		for session := range server.Sessions() {
			_ = session.Close()
		}
	})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The SDK checks Host, and leaves Origin to its user.
		if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
			http.Error(w, "Web pages may not call this.", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	})
}
