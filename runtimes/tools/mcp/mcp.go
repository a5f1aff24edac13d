// Package mcp serves a catalogue over the Model Context Protocol: on standard
// input and output, or to the agent of a run.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/internal/lower"
)

// Serve serves the user's tools to one client, until in or ctx ends. It is the
// client that asks before a call; each tool says whether it is read-only.
func Serve(ctx context.Context, catalog *tools.Catalog, user string, in io.ReadCloser, out io.WriteCloser) error {
	server := newServer(ctx, catalog.List(ctx, user), toolbox{catalog, user}.Call)
	err := server.Run(ctx, patientTransport{&sdk.IOTransport{Reader: in, Writer: out}})
	if _, isStream := errors.AsType[*fs.PathError](err); err == nil || isStream || ctx.Err() != nil {
		return err
	}
	return brokenOff{err}
}

type brokenOff struct{ cause error }

func (e brokenOff) Unwrap() error { return e.cause }

func (brokenOff) Error() string {
	return "the client broke off, or sent what is not MCP: each line must be one JSON-RPC message"
}

// newServer answers for the tools itself, since the SDK's own table would parse
// every schema twice more. Its calls end with life.
func newServer(life context.Context, offered []tools.Tool, call runtimes.ToolFunc) *sdk.Server {
	listed := []*sdk.Tool{}
	for _, tool := range offered {
		listed = append(listed, &sdk.Tool{
			Name: tool.Name, Description: tool.Description,
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly},
			InputSchema: lower.Schema(tool.InputSchema, nil), // Clients hand it to their provider as it is.
		})
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "paddock", Title: "Paddock", Version: "1"},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if request, ok := request.(*sdk.CallToolRequest); ok {
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				defer context.AfterFunc(life, cancel)()
				return answer(ctx, request, offered, call)
			}
			result, err := next(ctx, method, request)
			if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
				list.Tools, list.CacheScope = listed, "private" // They are one user's.
			}
			return result, err
		}
	})
	return server
}

// answer makes a failed call a result, for the model to read, and an unknown tool
// an error of the protocol.
func answer(
	ctx context.Context, request *sdk.CallToolRequest, offered []tools.Tool, call runtimes.ToolFunc,
) (sdk.Result, error) {
	defer keepWaiting(ctx, request)()
	name, args := request.Params.Name, request.Params.Arguments
	if string(args) == "null" {
		args = nil // Some clients send null for none.
	}
	ctx = context.WithValue(ctx, metaKey{}, map[string]any(request.Params.Meta))
	output, ok := call(ctx, name, lower.Arguments(offered, name, args))
	if !ok && !slices.ContainsFunc(offered, func(tool tools.Tool) bool { return tool.Name == name }) {
		message := fmt.Sprintf("%s: There is no tool named %q.", tools.CodeUnknownTool, capture.Clip(name, 100))
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message, Data: json.RawMessage(output)}
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: output}}, IsError: !ok}, nil
}

type metaKey struct{}

// Meta returns, in a tool that was called over MCP, what the client sent as the call's "_meta".
func Meta(ctx context.Context) map[string]any {
	meta, _ := ctx.Value(metaKey{}).(map[string]any)
	return meta
}

const progressInterval = 10 * time.Second

// keepWaiting reports progress until stop, so that the client does not give up
// while a person is being asked. None is sent after stop.
func keepWaiting(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	if token := request.Params.GetProgressToken(); token != nil {
		reporter.Go(func() {
			for progress := 1.0; ; progress++ {
				select {
				case <-time.After(progressInterval):
					params := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: progress}
					_ = request.Session.NotifyProgress(ctx, params)
				case <-ctx.Done():
					return
				}
			}
		})
	}
	return func() {
		cancel()
		reporter.Wait()
	}
}
