package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// Transform returns what the code makes of state and config, which are JSON.
//
// Like the other calls, it fails with an [*Error] if the code does, and with the
// context's cause if that ends first.
func (s *Sandbox) Transform(
	ctx context.Context, code Code, state, config json.RawMessage, limits Limits,
) (Result, error) {
	guest := wire.JavaScript
	if code.IsWASM() {
		guest = wire.WASI
	}
	if err := errors.Join(checkJSON("state", state), checkJSON("config", config)); err != nil {
		return Result{}, err
	}
	result, err := s.call(ctx, guest, code.Source, fmt.Appendf(nil, `{"state":%s,"config":%s}`, state, config), limits)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Where = code.Name
	}
	return result, err
}

// Render returns the JSON template with each of its strings rendered as Jinja,
// over the members of the JSON object variables. Keys and other values stay as
// they are. A name that is not defined is an error.
func (s *Sandbox) Render(ctx context.Context, template, variables json.RawMessage, limits Limits) (Result, error) {
	if err := errors.Join(checkJSON("template", template), checkJSON("variables", variables)); err != nil {
		return Result{}, err
	}
	return s.call(ctx, wire.Jinja, template, variables, limits)
}

// Extract returns an object with the first match in doc of each RFC 9535 JSONPath,
// by the path's name. A path that matches nothing is left out. A match is the
// document's own bytes, so large numbers and the order of keys survive.
func (s *Sandbox) Extract(
	ctx context.Context, paths map[string]string, doc json.RawMessage, limits Limits,
) (Result, error) {
	matches, result, err := s.query(ctx, query{Paths: paths}, doc, limits)
	if err != nil {
		return result, err
	}
	result.Value, err = firstMatches(matches, doc, limits.orDefaults())
	return result, err
}

// Warm compiles the guests that are not in the cache yet, so that no call has to.
func (s *Sandbox) Warm(ctx context.Context) error {
	// A worker of its own, so that no call waits for it and nothing stays in memory.
	w, err := s.pool.start()
	if err != nil {
		return err
	}
	defer w.kill()
	for _, guest := range []string{wire.JavaScript, wire.Jinja} {
		if _, err := w.call(ctx, request{guest: guest, compileOnly: true, limits: Limits{}.orDefaults()}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) call(ctx context.Context, guest string, code, input []byte, limits Limits) (Result, error) {
	limits = limits.orDefaults()
	switch {
	case len(code) > MaxCodeBytes:
		return Result{}, &Error{Message: "it is larger than the limit of " + size(MaxCodeBytes)}
	case int64(len(input)) > min(limits.Memory, wire.MaxPayload):
		return Result{}, limits.met(LimitMemory)
	}
	result, err := s.pool.call(ctx, request{guest: guest, code: code, input: input, limits: limits})
	result.Value = bytes.TrimSpace(result.Value)
	if err == nil && !json.Valid(result.Value) {
		err = &Error{Message: fmt.Sprintf("its output is not JSON: %.80q", result.Value)}
	}
	if err != nil {
		result.Value = nil
	}
	return result, err
}

func checkJSON(name string, doc json.RawMessage) error {
	if json.Valid(doc) {
		return nil
	}
	return fmt.Errorf("the %s is not valid JSON: %w", name, json.Unmarshal(doc, new(any)))
}
