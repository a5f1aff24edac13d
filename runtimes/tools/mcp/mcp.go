// Package mcp serves a catalogue over the Model Context Protocol: on standard
// input and output, or to the agent of a run.
package mcp

import (
	"context"
	"io"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/internal/lower"
)

// Serve serves the user's tools to one client, until in or ctx ends. It is the
// client that asks before a call; each tool says whether it is read-only.
func Serve(ctx context.Context, catalog *tools.Catalog, user string, in io.ReadCloser, out io.WriteCloser) error {
	server := newServer(catalog.List(ctx, user), toolbox{catalog, user}.Call)
	return server.Run(ctx, &sdk.IOTransport{Reader: in, Writer: out})
}

// newServer answers for the tools itself. The SDK's own table would parse every
// schema twice more, and answer for an unknown tool in another shape.
func newServer(offered []tools.Tool, call runtimes.ToolFunc) *sdk.Server {
	listed := []*sdk.Tool{}
	for _, tool := range offered {
		listed = append(listed, &sdk.Tool{
			Name: tool.Name, Description: tool.Description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly},
			InputSchema: lower.Schema(tool.InputSchema, nil), // Clients hand it to their provider as it is.
		})
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "paddock", Title: "Paddock", Version: "1"},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if request, ok := request.(*sdk.CallToolRequest); ok {
				defer keepWaiting(ctx, request)()
				name, args := request.Params.Name, request.Params.Arguments
				if string(args) == "null" {
					args = nil // Some clients send null for none.
				}
				output, ok := call(ctx, name, lower.Arguments(offered, name, args))
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: output}}, IsError: !ok}, nil
			}
			result, err := next(ctx, method, request)
			if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
				list.Tools = listed
			}
			return result, err
		}
	})
	return server
}

const progressInterval = 10 * time.Second

// keepWaiting reports progress until stop, so that the client does not give up
// while a person is being asked.
func keepWaiting(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	if token := request.Params.GetProgressToken(); token != nil {
		go func() {
			for progress := 1.0; ; progress++ {
				select {
				case <-time.After(progressInterval):
					_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: progress})
				case <-ctx.Done():
					return
				}
			}
		}()
	}
	return stop
}
