package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

const (
	maxNesting = 8
	maxMessage = 2000
)

// A Call is a tool's side of one call.
type Call struct {
	User string
	// Args is a JSON object that fits the tool's schema.
	Args json.RawMessage

	catalog   *Catalog
	readOnly  bool
	depth     int
	secrets   map[string]string
	concealed []string
}

// Secret returns the value of one of the tool's [Tool.Secrets].
func (c *Call) Secret(name string) string { return c.secrets[name] }

// Conceal keeps a value out of the response, such as a secret in another encoding.
// It is not safe for concurrent use.
func (c *Call) Conceal(value string) { c.concealed = append(c.concealed, value) }

// Tool calls another tool as the same user, which makes this tool a composite.
func (c *Call) Tool(ctx context.Context, name string, args json.RawMessage) Response {
	e := c.catalog.byName[name]
	if e != nil && (c.readOnly && !e.ReadOnly || !c.catalog.allows(ctx, c.User, e)) {
		e = nil
	}
	return c.catalog.call(ctx, e, &Call{User: c.User, Args: args, depth: c.depth + 1}, name)
}

// Call calls a tool as the user. Empty args stand for {}.
func (c *Catalog) Call(ctx context.Context, user, name string, args json.RawMessage) Response {
	call := &Call{User: user, Args: args, catalog: c}
	if c.front == nil {
		return call.Tool(ctx, name, args)
	}
	for _, e := range c.offered(ctx, user) {
		if e.Name == name {
			return c.call(ctx, e, call, name)
		}
	}
	return c.call(ctx, nil, call, name)
}

func (c *Catalog) call(ctx context.Context, e *entry, call *Call, name string) Response {
	if e == nil {
		c.options.Logger.InfoContext(ctx, "unknown tool", "user", call.User)
		return failure(CodeUnknownTool, "There is no tool named %q.", capture.Clip(name, 100))
	}
	started := time.Now()
	call.catalog, call.readOnly = c, e.ReadOnly
	if len(bytes.TrimSpace(call.Args)) == 0 {
		call.Args = json.RawMessage("{}")
	}
	response := c.within(ctx, e, call)
	outcome := Code("ok")
	if !response.OK {
		outcome = response.Error.Code
	}
	c.options.Logger.InfoContext(ctx, "call", "tool", name, "user", call.User,
		"outcome", outcome, "status", response.Status, "duration", time.Since(started))
	return response
}

// within keeps the time-out also for a tool that ignores its context.
func (c *Catalog) within(ctx context.Context, e *entry, call *Call) Response {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	done := make(chan Response, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- failure(CodeInternal, "The tool %s crashed.", e.Name)
			}
		}()
		done <- c.carryOut(ctx, e, call)
	}()
	select {
	case response := <-done:
		if response.OK || ctx.Err() == nil {
			return response
		}
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return failure(CodeTimeout, "The call was cancelled.")
	}
	return failure(CodeTimeout, "The call passed its time-out of %s. It may still have taken effect.",
		c.options.Timeout)
}

func (c *Catalog) carryOut(ctx context.Context, e *entry, call *Call) Response {
	if call.depth > maxNesting {
		return failure(CodeInternal, "Tools call each other deeper than the limit of %d levels.", maxNesting)
	}
	if problem := e.check(ctx, call.Args); problem != nil {
		return Response{Error: problem}
	}
	var err error
	if call.secrets, err = c.lookUp(ctx, e.Secrets); err != nil {
		return failure(CodeUnauthorized, "%v", err)
	}
	response := respond(e.Run(ctx, call))
	redactor := redact.New(slices.AppendSeq(call.concealed, maps.Values(call.secrets))...).With(c.options.Mask)
	if len(response.Result) > 0 {
		response.Result = redactor.JSON(response.Result)
	}
	if response.OK && e.Trim != nil {
		trimmed := respond(e.Trim(ctx, response.Result))
		response.OK = trimmed.OK
		response.Result = trimmed.Result
		if !trimmed.OK {
			message := "The call succeeded, but its response could not be trimmed: " + trimmed.Error.Message
			response.Error = &Error{Code: CodeInternal, Message: message}
		}
	}
	if !response.OK {
		response.Error = &Error{response.Error.Code, capture.Clip(redactor.String(response.Error.Message), maxMessage)}
	}
	if len(response.Result) > c.options.MaxResult {
		response.Result, response.Truncated = cut(response.Result, c.options.MaxResult, 0), true
	}
	return response
}

// respond returns a response whose result is compact JSON, and which has an error
// unless it is OK.
func respond(value any, err error) Response {
	if typed, ok := errors.AsType[*Error](err); ok {
		return Response{Error: typed}
	} else if err != nil {
		return failure(CodeInternal, "%v", err)
	}
	response, whole := value.(Response)
	if whole {
		value = response.Result
	}
	response.OK = response.Error == nil
	if response.Result, err = wire.Marshal(value); err != nil {
		return failure(CodeInternal, "The tool's result is not JSON.")
	}
	return response
}

func failure(code Code, format string, args ...any) Response {
	return Response{Error: &Error{code, fmt.Sprintf(format, args...)}}
}
