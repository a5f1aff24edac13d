package runtimes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/sandbox"
)

// Transforms holds the user's saved transforms.
type Transforms interface {
	// Transform fails for a name that it doesn't have.
	Transform(ctx context.Context, name string) (sandbox.Code, error)
}

// A TransformUser is a Runtime whose config names transforms. They are read anew
// before each run, for [Turn.Transform].
type TransformUser interface {
	// TransformKeys lists the keys of the config that name one.
	TransformKeys() []string
}

// loadTransform reads a saved transform, or a .js or .wasm file from the session's folder.
func (s *Session) loadTransform(ctx context.Context, name string) (sandbox.Code, error) {
	switch isFile := userfile.IsCode(name); {
	case isFile && filepath.IsAbs(name):
		return sandbox.ReadCode(name)
	case isFile:
		return sandbox.ReadCode(filepath.Join(s.setup.Dir, name))
	case s.host.Transforms == nil:
		return sandbox.Code{}, fmt.Errorf("%q is not a .js or .wasm file, and no transforms are saved here", name)
	default:
		return s.host.Transforms.Transform(ctx, name)
	}
}

// loadTransforms reads all that a run needs, so that a missing one stops it from starting.
func (s *Session) loadTransforms(ctx context.Context) (map[string]sandbox.Code, error) {
	names := map[string]string{
		"prompt_transform": s.options.PromptTransform,
		"output_transform": s.options.OutputTransform,
	}
	if user, ok := s.runtime.Runtime.(TransformUser); ok {
		for _, key := range user.TransformKeys() {
			names["runtime_config."+key], _ = s.setup.Config[key].(string)
		}
	}
	codes := map[string]sandbox.Code{}
	for place, name := range names {
		if name == "" {
			continue
		}
		code, err := s.loadTransform(ctx, name)
		if err != nil {
			return nil, invalid(fmt.Errorf("%s: %w", place, err))
		}
		codes[name] = code
	}
	return codes, nil
}

// transform gives the code the session's config. Neither that nor the state holds
// a known secret by then.
func (s *Session) transform(
	ctx context.Context, code sandbox.Code, state json.RawMessage, limits sandbox.Limits,
) (sandbox.Result, error) {
	config := []byte("{}")
	if s.setup.Config != nil {
		config, _ = json.Marshal(s.setup.Config) // It has passed its schema.
	}
	return s.setup.Sandbox.Transform(ctx, code, s.concealer.JSON(state), s.concealer.JSON(config), limits)
}

// rewrite runs a transform that gets an object with text under one key, and returns the like.
func (s *Session) rewrite(ctx context.Context, code sandbox.Code, key, text string) (rewritten, logs string, _ error) {
	state, _ := json.Marshal(map[string]string{key: text})
	result, err := s.transform(ctx, code, state, sandbox.Limits{})
	if err != nil {
		return "", result.Logs, err
	}
	var returned map[string]any
	_ = json.Unmarshal(result.Value, &returned)
	rewritten, ok := returned[key].(string)
	if !ok {
		err = &sandbox.Error{Where: code.Name, Message: fmt.Sprintf("it must return an object with text as %q", key)}
	}
	return rewritten, result.Logs, err
}

// transformPrompt comes before a prompt is recorded, so that earlier messages are
// replayed to a model as it first got them.
func (s *Session) transformPrompt(
	ctx context.Context, codes map[string]sandbox.Code, input *Input,
) (logs string, err error) {
	if s.options.PromptTransform == "" {
		return "", nil
	}
	input.Text, logs, err = s.rewrite(ctx, codes[s.options.PromptTransform], "prompt_xml", input.Text)
	if err == nil && len(input.Text) > MaxPromptBytes {
		err = fmt.Errorf("it made the prompt larger than the limit of %d MiB", MaxPromptBytes>>20)
	}
	if err != nil && ctx.Err() == nil {
		err = &Error{Code: CodeSandbox, Message: s.redactor.String("prompt_transform: " + err.Error())}
	}
	return strings.TrimSpace(logs), err
}

// Transform runs the transform that the config has by this name, as a
// [TransformUser] has declared. What it logs becomes a notice.
func (t *Turn) Transform(
	ctx context.Context, name string, state json.RawMessage, limits sandbox.Limits,
) (json.RawMessage, error) {
	code, ok := t.run.transforms[name]
	if !ok {
		return nil, fmt.Errorf("the transform %q was not declared", name)
	}
	result, err := t.run.session.transform(ctx, code, state, limits)
	t.run.noteLogs(result.Logs)
	return result.Value, err
}

// Conceal returns JSON without the secrets that the session knows by value. Whatever
// goes to [Setup.Sandbox] must pass through it.
func (t *Turn) Conceal(doc json.RawMessage) json.RawMessage { return t.run.session.concealer.JSON(doc) }

func (r *Run) noteLogs(logs string) {
	logs = strings.TrimSpace(logs)
	if logs != "" {
		r.emit(Notice{Code: NoticeLog, Message: logs})
	}
}

func (r *Run) noteCompiling() {
	const message = "Compiling for the sandbox. That takes a few seconds, and is needed only once."
	r.emit(Notice{Code: "compiling", Message: message})
}

func isSandboxFailure(err error) bool {
	_, ofGuest := errors.AsType[*sandbox.Error](err)
	return ofGuest || errors.Is(err, sandbox.ErrNoWorker)
}
