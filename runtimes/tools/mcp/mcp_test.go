package mcp_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
)

func TestTheOfficialClientListsAndCalls(t *testing.T) {
	catalog, err := tools.New(tools.Options{}, tools.Tool{
		Name: "echo", ReadOnly: true, InputSchema: []byte(`{"type":"object","properties":{"page[size]":{"type":"integer"}}}`),
		Run: func(_ context.Context, call *tools.Call) (any, error) { return call.Args, nil },
	})
	require.NoError(t, err)
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	served := make(chan error)
	go func() { served <- mcp.Serve(t.Context(), catalog, "", in, out) }()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	require.NoError(t, err)

	list, err := client.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, list.Tools, 1)
	require.True(t, list.Tools[0].Annotations.ReadOnlyHint)
	require.Contains(t, list.Tools[0].InputSchema.(map[string]any)["properties"], "page_size")

	for want, call := range map[string]*sdk.CallToolParams{
		`"result":{"page[size]":3}`: {Name: "echo", Arguments: map[string]any{"page_size": 3}},
		`"result":{"page[size]":4}`: {Name: "echo", Arguments: map[string]any{"page[size]": 4}},
		`"result":{}`:               {Name: "echo"},
		`"invalid_arguments"`:       {Name: "echo", Arguments: map[string]any{"page_size": "x"}},
	} {
		result, err := client.CallTool(t.Context(), call)
		require.NoError(t, err)
		require.Contains(t, result.Content[0].(*sdk.TextContent).Text, want)
		require.Equal(t, want[1] != 'r', result.IsError)
	}
	_, err = client.CallTool(t.Context(), &sdk.CallToolParams{Name: "other"})
	var refusal *jsonrpc.Error
	require.ErrorAs(t, err, &refusal)
	require.EqualValues(t, jsonrpc.CodeInvalidParams, refusal.Code)
	require.Contains(t, string(refusal.Data), `"unknown_tool"`)
	require.NoError(t, client.Close())
	require.NoError(t, <-served)
}

func TestRequestsThatArePipedInAreAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		catalog, err := tools.New(tools.Options{}, tools.Tool{Name: "slow", Run: func(context.Context, *tools.Call) (any, error) {
			time.Sleep(time.Second)
			return "okapi", nil
		}})
		require.NoError(t, err)
		const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"slow"}}
`
		fromServer, out := io.Pipe()
		served := make(chan error, 1)
		go func() {
			served <- mcp.Serve(t.Context(), catalog, "", io.NopCloser(strings.NewReader(requests)), out)
			_ = out.Close()
		}()
		answers, err := io.ReadAll(fromServer)
		require.NoError(t, err)
		require.Contains(t, string(answers), "okapi")
		require.NoError(t, <-served)
	})
}

func TestASlowCallReportsProgressAndEndsWithTheServer(t *testing.T) {
	for name, end := range map[string]func(cancel func(), input io.Closer){
		"the context ends": func(cancel func(), _ io.Closer) { cancel() },
		"the input ends":   func(_ func(), input io.Closer) { _ = input.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ended := make(chan error, 1)
				catalog, err := tools.New(tools.Options{}, tools.Tool{Name: "wait", Run: func(ctx context.Context, _ *tools.Call) (any, error) {
					<-ctx.Done()
					ended <- ctx.Err()
					return nil, ctx.Err()
				}})
				require.NoError(t, err)
				in, toServer := io.Pipe()
				fromServer, out := io.Pipe()
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				go func() { _ = mcp.Serve(ctx, catalog, "", in, out) }()
				progress := make(chan float64, 9)
				client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
					ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { progress <- r.Params.Progress },
				}).Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
				require.NoError(t, err)
				go func() {
					_, _ = client.CallTool(t.Context(), &sdk.CallToolParams{Name: "wait", Meta: sdk.Meta{"progressToken": 1}})
				}()
				require.Less(t, <-progress, <-progress)
				end(cancel, toServer)
				require.ErrorIs(t, <-ended, context.Canceled)
				_ = client.Wait()
			})
		})
	}
}

func TestOverHTTPAnAgentIsServedAndAWebPageIsNot(t *testing.T) {
	catalog, err := tools.New(tools.Options{})
	require.NoError(t, err)
	toolbox := mcp.Toolbox(catalog, "")
	server := httptest.NewServer(toolbox.MCP(t.Context(), toolbox.Call))
	defer server.Close()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: server.URL}, nil)
	require.NoError(t, err)
	list, err := client.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, "private", list.CacheScope)
	require.NoError(t, client.Close())

	for _, method := range []string{http.MethodPost, http.MethodGet} {
		request, answer := httptest.NewRequest(method, server.URL, nil), httptest.NewRecorder()
		request.Header.Set("Origin", "https://page.test")
		server.Config.Handler.ServeHTTP(answer, request)
		require.Equal(t, http.StatusForbidden, answer.Code)
	}
}
