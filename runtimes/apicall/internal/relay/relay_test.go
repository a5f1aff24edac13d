package relay

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/tools"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == Command {
		Serve(os.Stdin, os.Stdout, func(name string) provider.API { return scripted(name) })
		return
	}
	os.Exit(m.Run())
}

// scripted does what its name says.
type scripted string

func (s scripted) Stream(ctx context.Context, _ provider.Endpoint, request provider.Request, reply *provider.Reply) error {
	reply.Usage.InputTokens = 7
	switch s {
	case "echo":
		doc, err := json.Marshal(request)
		reply.Reasoning("thought")
		reply.EndPart()
		reply.Text(string(doc))
		reply.Calls = []tools.Request{{Name: "look", Args: json.RawMessage(`{"cut`)}}
		return err
	case "refuse":
		return &provider.StatusError{Status: 429, Message: "slow down", RetryAfter: new(time.Duration)}
	case "drop":
		return io.ErrUnexpectedEOF
	case "crash":
		os.Exit(1)
	}
	reply.Text("waiting")
	<-ctx.Done()
	return ctx.Err()
}

func (scripted) Models(_ context.Context, at provider.Endpoint) ([]doctor.Model, error) {
	return []doctor.Model{{ID: at.Key}}, nil
}

var endpoint = provider.Endpoint{BaseURL: "http://127.0.0.1:1/v1", Key: "fake-key"}

func relayed(t *testing.T, name string) API {
	self, err := os.Executable()
	require.NoError(t, err)
	return API{Provider: name, Worker: self}
}

func recording(seen *string) *provider.Reply {
	add := func(text string) { *seen += text }
	return &provider.Reply{Text: add, Reasoning: add, EndPart: func() { add("|") }}
}

func TestARequestAndItsReplyCrossWhole(t *testing.T) {
	request := provider.Request{Model: "m", Messages: []provider.Message{{Text: "héllo"}}}
	for _, field := range reflect.ValueOf(&request).Elem().Fields() {
		if field.Kind() == reflect.Pointer { // A temperature of 0 is not the same as none.
			field.Set(reflect.New(field.Type().Elem()))
		}
	}
	for _, request := range []provider.Request{request, {Model: "m"}} {
		var seen string
		reply := recording(&seen)
		require.NoError(t, relayed(t, "echo").Stream(t.Context(), endpoint, request, reply))
		want, _ := json.Marshal(request)
		require.Equal(t, "thought|"+string(want), seen)
		require.Equal(t, `{"cut`, string(reply.Calls[0].Args))
	}

	models, err := relayed(t, "echo").Models(t.Context(), endpoint)
	require.NoError(t, err)
	require.Equal(t, []doctor.Model{{ID: "fake-key"}}, models)
}

func TestFailuresKeepTheirKind(t *testing.T) {
	stream := func(api API) error {
		return api.Stream(t.Context(), endpoint, provider.Request{}, recording(new(string)))
	}

	want := &provider.StatusError{Status: 429, Message: "slow down", RetryAfter: new(time.Duration)}
	require.Equal(t, want, stream(relayed(t, "refuse")))

	dropped := stream(relayed(t, "drop"))
	require.Equal(t, provider.Broken(io.ErrUnexpectedEOF, "127.0.0.1:1"), dropped)
	require.True(t, provider.IsNetworkFailure(dropped))

	require.ErrorContains(t, stream(relayed(t, "crash")), "ended without an answer")
	require.ErrorContains(t, stream(API{Provider: "echo"}), "neither beside this program nor on PATH")
}

func TestACancelledCallKeepsItsUsage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reply := &provider.Reply{Text: func(string) { cancel() }, Reasoning: func(string) {}}
	require.Error(t, relayed(t, "wait").Stream(ctx, endpoint, provider.Request{}, reply))
	require.EqualValues(t, 7, reply.Usage.InputTokens)
}
