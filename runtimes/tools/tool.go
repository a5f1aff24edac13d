// Package tools is a catalogue of tools, and the one path that every call takes:
// is it allowed for this user, are the arguments valid, run it within the
// time-out, cut the response to size. It knows no provider and no HTTP server.
//
// Package openapi makes tools of an API's operations. Packages mcp, openai,
// anthropic and gemini give tools to models.
package tools

import (
	"context"
	"encoding/json"

	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// A Tool is something that a model can call.
type Tool struct {
	// Name matches [A-Za-z_][A-Za-z0-9_-]{0,63}.
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema is a JSON Schema of the type "object". If it is empty, the tool
	// takes no arguments.
	InputSchema json.RawMessage `json:"inputSchema"`
	// Method and Path are set for an API's operation.
	Method string   `json:"method,omitempty"`
	Path   string   `json:"path,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	// ReadOnly promises that the tool changes no data. It then runs without asking,
	// and can call only tools that are read-only too.
	ReadOnly bool `json:"readOnly"`
	// TargetArgument, if set, names the argument that says what a call does, so that
	// a user's "always" covers only that value.
	TargetArgument string `json:"-"`

	// Secrets are looked up before each call, and taken out of its response.
	Secrets []Secret `json:"-"`
	// Run returns a value that JSON can hold, or a whole [Response]. An [*Error]
	// gives a failure its code.
	Run func(ctx context.Context, call *Call) (any, error) `json:"-"`
	// Trim, if set, replaces a successful result before it is cut to size. It sees
	// no secret.
	Trim func(ctx context.Context, result json.RawMessage) (json.RawMessage, error) `json:"-"`
}

// A Secret is a secret's name, and the address that a tool sends it to.
type Secret struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Func makes a tool of a Go function. A is a struct: its fields are required
// unless they are omitempty, and their jsonschema tags become descriptions.
func Func[A, R any](name, description string, run func(ctx context.Context, call *Call, args A) (R, error)) Tool {
	decodeAndRun := func(ctx context.Context, call *Call) (any, error) {
		var args A
		if err := json.Unmarshal(call.Args, &args); err != nil {
			return nil, &Error{Code: CodeInvalidArguments, Message: userfile.Plain(err).Error()}
		}
		return run(ctx, call, args)
	}
	return Tool{Name: name, Description: description, InputSchema: schema.Of[A](), Run: decodeAndRun}
}

// A Request is a model's call of a tool, in no provider's format.
type Request struct {
	// ID is the provider's, and may be empty.
	ID   string
	Name string
	// Args are as the model wrote them, so they may not be JSON.
	Args json.RawMessage
}

// A Response is how a call ended.
type Response struct {
	OK bool `json:"ok"`
	// Result is JSON. A failed call has one if the API explained itself.
	Result json.RawMessage `json:"result"`
	// Status is the API's HTTP status, where there was one.
	Status    int    `json:"status,omitempty"`
	Truncated bool   `json:"truncated"`
	Error     *Error `json:"error,omitempty"`
}

// String returns the response as JSON.
func (r Response) String() string { return string(wire.JSON(r)) }

// An Error is why a call failed. It holds no secret and no stack trace.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// A Code is a stable name for a kind of failure. More may be added.
type Code string

// The codes.
const (
	CodeUnknownTool      Code = "unknown_tool" // A denied tool too.
	CodeInvalidArguments Code = "invalid_arguments"
	CodeTimeout          Code = "timeout" // A cancelled call too.
	CodeUpstream         Code = "upstream_error"
	CodeUnauthorized     Code = "unauthorized"
	CodeInternal         Code = "internal"
)

// Weight estimates how many tokens the tools' definitions add to each request to
// a model, at four bytes a token.
func Weight(tools []Tool) int {
	const framing = len(`{"name":"","description":"","input_schema":},`)
	size := 0
	for _, tool := range tools {
		size += framing + len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
	}
	return (size + 3) / 4
}
