package mcp_test

import (
	"context"
	"io"
	"testing"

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
		`"unknown_tool"`:            {Name: "other"},
	} {
		result, err := client.CallTool(t.Context(), call)
		require.NoError(t, err)
		require.Contains(t, result.Content[0].(*sdk.TextContent).Text, want)
		require.Equal(t, want[1] != 'r', result.IsError)
	}
	require.NoError(t, client.Close())
	require.NoError(t, <-served)
}
