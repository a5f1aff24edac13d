package desktop

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/sandbox"
)

// WarmSandbox compiles the guests ahead of need. The doctor reports what goes wrong.
func (a *API) WarmSandbox(ctx context.Context, _ None) (None, error) {
	_ = a.services.Transforms.Warm(ctx)
	return None{}, nil
}

// Transforms lists the saved transforms.
func (a *API) Transforms(ctx context.Context, _ None) ([]saved.TransformInfo, error) {
	return a.services.Transforms.List(ctx)
}

// TransformExamples lists the starting points.
func (*API) TransformExamples(context.Context, None) ([]saved.Example, error) {
	return saved.Examples(), nil
}

// OpenTransform returns a saved one.
func (a *API) OpenTransform(ctx context.Context, name string) (saved.Script, error) {
	code, err := a.services.Transforms.Transform(ctx, name)
	return saved.ScriptOf(code), err
}

// SaveTransform saves a script.
func (a *API) SaveTransform(ctx context.Context, p struct {
	Name    string `json:"name"`
	Source  string `json:"source"`
	Replace bool   `json:"replace"`
}) (None, error) {
	defer a.follower.Restart() // A history source may be read with it.
	return None{}, a.services.Transforms.Save(ctx, sandbox.Code{Name: p.Name, Source: []byte(p.Source)}, p.Replace)
}

// ImportTransform asks for a file and saves a copy. It returns the name, or "" if
// the dialog is dismissed.
func (a *API) ImportTransform(ctx context.Context, _ None) (string, error) {
	path, err := a.system.chooseFile("")
	if path == "" {
		return "", err
	}
	return a.services.Transforms.Import(ctx, path)
}

// RemoveTransform removes one.
func (a *API) RemoveTransform(ctx context.Context, name string) (None, error) {
	return None{}, a.services.Transforms.Remove(ctx, name)
}

// A Trial is what came of trying untrusted code.
type Trial struct {
	// Value is indented JSON. It is text because the page would round large numbers.
	Value string `json:"value"`
	Logs  string `json:"logs"`
	// Error is empty if it worked. Line and Column count from 1, where they are known.
	Error        string  `json:"error"`
	Line         int     `json:"line"`
	Column       int     `json:"column"`
	Milliseconds float64 `json:"milliseconds"`
	MemoryBytes  int64   `json:"memoryBytes"`
}

func trialOf(result sandbox.Result, err error) (Trial, error) {
	const mostShown = 200_000
	trial := Trial{
		Value: capture.Clip(indented(result.Value), mostShown), Logs: result.Logs,
		Milliseconds: float64(result.Time) / float64(time.Millisecond), MemoryBytes: result.Memory,
	}
	if err != nil {
		trial.Error = err.Error()
	}
	if failure, ok := errors.AsType[*sandbox.Error](err); ok {
		trial.Line, trial.Column = failure.Line, failure.Column
	}
	return trial, nil
}

// indented leaves a large document as it is, since nesting multiplies its size.
func indented(doc json.RawMessage) string {
	var out bytes.Buffer
	if len(doc) > 256<<10 || json.Indent(&out, doc, "", "  ") != nil {
		return string(doc)
	}
	return out.String()
}

// TryTransform runs a script or, if there is none, the saved transform of that name.
func (a *API) TryTransform(ctx context.Context, p struct {
	Name   string  `json:"name"`
	Source *string `json:"source,omitempty"`
	State  string  `json:"state"`
	Config string  `json:"config"`
}) (Trial, error) {
	ctx, cancel := a.startTrial(ctx)
	defer cancel()
	code, err := a.codeToTry(ctx, p.Name, p.Source)
	if err != nil {
		return Trial{}, err
	}
	return trialOf(a.services.Transforms.Run(ctx, code, p.State, p.Config, sandbox.Limits{}))
}

// startTrial ends the trial before it, which the user has typed past.
func (a *API) startTrial(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if earlier := a.trial.Swap(&cancel); earlier != nil {
		(*earlier)()
	}
	return ctx, cancel
}

func (a *API) codeToTry(ctx context.Context, name string, script *string) (sandbox.Code, error) {
	if script != nil {
		return sandbox.Code{Source: []byte(*script)}, nil
	}
	return a.services.Transforms.Transform(ctx, name)
}

// RenderRequest previews the body of an http agent's request.
func (a *API) RenderRequest(ctx context.Context, p struct {
	Definition saved.Definition `json:"definition"`
	Prompt     string           `json:"prompt"`
}) (Trial, error) {
	body, err := a.services.Agents.RenderRequest(ctx, p.Definition, p.Prompt)
	return trialOf(sandbox.Result{Value: body}, err)
}

// FetchResponse sends that request, for a definition whose review is on screen.
func (a *API) FetchResponse(ctx context.Context, p struct {
	Definition saved.Definition `json:"definition"`
	Prompt     string           `json:"prompt"`
}) (string, error) {
	response, err := a.services.Tester.FetchResponse(ctx, p.Definition, p.Prompt)
	return indented(response), err
}

// ExtractNames tries an http agent's extractor on a response.
func (a *API) ExtractNames(ctx context.Context, p struct {
	Definition saved.Definition `json:"definition"`
	Response   string           `json:"response"`
}) (Trial, error) {
	names, err := a.services.Agents.ExtractNames(ctx, p.Definition, p.Response)
	return trialOf(sandbox.Result{Value: names}, err)
}
