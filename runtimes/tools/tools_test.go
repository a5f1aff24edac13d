package tools_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes/tools"
)

const secret = "planted/secret-value"

type run = func(context.Context, *Call) (any, error)

func returning(name string, value any) Tool {
	return Tool{Name: name, Run: func(context.Context, *Call) (any, error) { return value, nil }}
}

func catalog(t *testing.T, options Options, tools ...Tool) *Catalog {
	c, err := New(options, tools...)
	require.NoError(t, err)
	return c
}

func names(tools []Tool) (all []string) {
	for _, tool := range tools {
		all = append(all, tool.Name)
	}
	return all
}

func ExampleFunc() {
	type order struct {
		Item  string `json:"item" jsonschema:"What to order."`
		Count int    `json:"count,omitempty"`
	}
	catalog, _ := New(Options{}, Func("order", "Order an item.", func(_ context.Context, call *Call, o order) (string, error) {
		return fmt.Sprintf("%d × %s for %s", o.Count, o.Item, call.User), nil
	}))
	fmt.Println(catalog.Call(context.Background(), "user-1", "order", json.RawMessage(`{"item": "hay", "count": 2}`)))
	fmt.Println(catalog.Call(context.Background(), "user-1", "order", json.RawMessage(`{"count": 2}`)).Error.Code)
	// Output:
	// {"ok":true,"result":"2 × hay for user-1","truncated":false}
	// invalid_arguments
}

func TestNewRefusesABadTool(t *testing.T) {
	for message, tools := range map[string][]Tool{
		"must be 1 to 64":     {returning("a.b", 1)},
		"start with a letter": {returning("1a", 1)},
		"two tools are named": {returning("a", 1), returning("a", 2)},
		"no Run function":     {{Name: "a"}},
		`the type "object"`:   {{Name: "a", InputSchema: []byte(`{"type":"array"}`), Run: returning("", 1).Run}},
	} {
		_, err := New(Options{}, tools...)
		require.ErrorContains(t, err, message)
	}
}

func TestADeniedToolIsAnUnknownOne(t *testing.T) {
	composite := Tool{Name: "outer", Run: func(ctx context.Context, call *Call) (any, error) { return call.Tool(ctx, "inner", nil), nil }}
	with := catalog(t, Options{}, composite, returning("inner", 1)).Where(func(_ context.Context, user string, tool Tool) bool {
		return user == "admin" || tool.Name != "inner"
	})
	without := catalog(t, Options{}, composite)
	require.Equal(t, []string{"outer"}, names(with.List(t.Context(), "guest")))
	for _, name := range []string{"inner", "outer"} {
		require.Equal(t, without.Call(t.Context(), "guest", name, nil), with.Call(t.Context(), "guest", name, nil))
		require.Equal(t, "1", string(with.Call(t.Context(), "admin", name, nil).Result))
	}
	require.Equal(t, CodeUnknownTool, with.Call(t.Context(), "guest", "inner", []byte("not JSON")).Error.Code)
}

func TestADeniedToolsSecretIsNamedAndNotRead(t *testing.T) {
	t.Setenv("OPEN", secret)
	t.Setenv("DENIED", secret)
	open, denied := returning("open", 1), returning("denied", 1)
	open.Secrets, denied.Secrets = []Secret{{Name: "OPEN"}}, []Secret{{Name: "DENIED"}, {Name: "OPEN"}}
	c := catalog(t, Options{}, open, denied).Where(func(_ context.Context, _ string, tool Tool) bool { return tool.Name == "open" })
	secrets, err := c.Secrets(t.Context(), "")
	require.NoError(t, err)
	require.Equal(t, map[string]string{"OPEN": secret, "DENIED": ""}, secrets)
}

func TestFailuresAreTypedAndHoldNoSecret(t *testing.T) {
	for name, c := range map[string]struct {
		run     run
		args    string
		code    Code
		message string
	}{
		"a list":        {args: "[]", code: CodeInvalidArguments, message: "one JSON object"},
		"null":          {args: "null", code: CodeInvalidArguments, message: "one JSON object"},
		"an extra key":  {args: `{"payload":1}`, code: CodeInvalidArguments, message: "payload"},
		"a panic":       {run: func(context.Context, *Call) (any, error) { panic(secret) }, code: CodeInternal, message: "crashed"},
		"an error":      {run: func(_ context.Context, c *Call) (any, error) { return nil, errors.New("bad " + c.Secret("KEY")) }, code: CodeInternal, message: "bad [redacted]"},
		"a typed error": {run: func(context.Context, *Call) (any, error) { return nil, &Error{CodeUpstream, "down"} }, code: CodeUpstream, message: "down"},
		"no JSON":       {run: returning("", json.RawMessage("{")).Run, code: CodeInternal, message: "not JSON"},
		"recursion":     {run: func(ctx context.Context, c *Call) (any, error) { return c.Tool(ctx, "t", nil), nil }, code: CodeInternal, message: "limit of 8 levels"},
		"a hang":        {run: func(context.Context, *Call) (any, error) { time.Sleep(time.Hour); return 1, nil }, code: CodeTimeout, message: "30s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KEY", secret)
			synctest.Test(t, func(t *testing.T) {
				var log bytes.Buffer
				tool := Tool{Name: "t", Secrets: []Secret{{Name: "KEY"}}, Run: func(ctx context.Context, call *Call) (any, error) { return c.run(ctx, call) }}
				response := catalog(t, Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, tool).Call(t.Context(), "", "t", []byte(c.args))
				require.False(t, response.OK)
				require.Equal(t, c.code, response.Error.Code)
				require.Contains(t, response.Error.Message, c.message)
				require.Contains(t, log.String(), "package=tools tool=t")
				require.NotContains(t, log.String(), "payload")
				require.NotContains(t, response.String()+log.String(), secret)
				time.Sleep(time.Hour)
			})
		})
	}
}

func TestTrimGetsAResultWithoutSecrets(t *testing.T) {
	tool := returning("t", json.RawMessage(`{"key": "planted\/secret-value"}`))
	tool.Secrets = []Secret{{"KEY", "https://api.example"}}
	tool.Trim = func(_ context.Context, result json.RawMessage) (json.RawMessage, error) {
		return json.Marshal(len(result))
	}
	c := catalog(t, Options{Secret: func(context.Context, Secret) (string, error) { return secret, nil }}, tool)
	require.Equal(t, fmt.Sprint(len(`{"key":"[redacted]"}`)), string(c.Call(t.Context(), "", "t", nil).Result))

	c = catalog(t, Options{Secret: func(_ context.Context, s Secret) (string, error) { return "", errors.New("not to " + s.URL) }}, tool)
	require.Equal(t, &Error{CodeUnauthorized, "not to https://api.example"}, c.Call(t.Context(), "", "t", nil).Error)
}

func TestACutKeepsWholeItemsAndSmallMembers(t *testing.T) {
	page := json.RawMessage(`{"items":[` + strings.Repeat(`{"id":9007199254740993},`, 100) + `0],"next":"page-2"}`)
	response := catalog(t, Options{MaxResult: 110}, returning("t", page)).Call(t.Context(), "", "t", nil)
	require.True(t, response.Truncated)
	require.Equal(t, `{"items":[{"id":9007199254740993},{"id":9007199254740993},{"id":9007199254740993}],"next":"page-2"}`, string(response.Result))
}

func randomValue(r *rand.Rand, depth int) any {
	switch n := r.IntN(8); {
	case depth == 0 || n < 2:
		return []any{r.Int(), nil, strings.Repeat([]string{"a", "é", "\"\\", "\x01", "🐎"}[r.IntN(5)], r.IntN(300))}[r.IntN(3)]
	case n < 5:
		list := make([]any, r.IntN(8))
		for i := range list {
			list[i] = randomValue(r, depth-1)
		}
		return list
	default:
		object := map[string]any{}
		for range r.IntN(8) {
			object[strings.Repeat("k", r.IntN(30))] = randomValue(r, depth-1)
		}
		return object
	}
}

func TestACutIsValidJSONWithinTheLimit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		value, limit := randomValue(r, 3), 4+r.IntN(1500)
		whole, _ := json.Marshal(value)
		response := catalog(t, Options{MaxResult: limit}, returning("t", value)).Call(t.Context(), "", "t", nil)
		require.True(t, json.Valid(response.Result), "%s", response.Result)
		require.LessOrEqual(t, len(response.Result), limit)
		require.Equal(t, len(whole) > limit, response.Truncated)
	}
}

func TestThreeToolsStandForAll(t *testing.T) {
	echo := func(_ context.Context, call *Call) (any, error) { return call.Args, nil }
	open := json.RawMessage(`{"type":"object"}`)
	compact := catalog(t, Options{},
		Tool{Name: "list_pets", Description: "List pets.", Tags: []string{"pets"}, ReadOnly: true, InputSchema: open, Run: echo},
		Tool{Name: "delete_pet", Description: "Delete a pet.", InputSchema: open, Run: echo},
	).Compact().Where(func(_ context.Context, user string, tool Tool) bool { return user == "admin" || tool.ReadOnly })
	call := func(user, name, args string) string {
		return compact.Call(t.Context(), user, name, []byte(args)).String()
	}

	require.Equal(t, []string{"api_search", "api_read", "api_write"}, names(compact.List(t.Context(), "admin")))
	require.Equal(t, []string{"api_search", "api_read"}, names(compact.List(t.Context(), "guest")))
	require.Contains(t, call("admin", "api_search", `{"query":"Delete pet"}`), `"total":2,"operations":[{"name":"delete_pet"`)
	require.Contains(t, call("admin", "api_search", `{"query":""}`), `"topics":["pets"]`)
	require.NotContains(t, call("guest", "api_search", `{"query":"delete_pet"}`), "delete_pet")
	require.Contains(t, call("guest", "api_read", `{"name":"list_pets","arguments":{"id":9007199254740993}}`), `"result":{"id":9007199254740993}`)
	require.Contains(t, call("admin", "api_write", `{"name":"delete_pet"}`), `"ok":true`)
	require.Contains(t, call("admin", "api_read", `{"name":"delete_pet"}`), "unknown_tool")
	require.Contains(t, call("admin", "api_read", `{"name":"api_write"}`), "unknown_tool")
	require.Contains(t, call("guest", "api_write", `{"name":"delete_pet"}`), "unknown_tool")
	require.Contains(t, call("admin", "delete_pet", `{}`), "unknown_tool")
	require.InDelta(t, 280, Weight(compact.List(t.Context(), "admin")), 60)
}
