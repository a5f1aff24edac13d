package saved

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/examples"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/store"
)

// Transforms keeps the user's transforms by name, and runs them.
type Transforms struct {
	store   *store.Store
	sandbox *sandbox.Sandbox
}

// A TransformInfo describes a saved transform.
type TransformInfo struct {
	Name string `json:"name"`
	// Kind is "javascript" or "wasm".
	Kind  string `json:"kind"`
	Bytes int    `json:"bytes"`
	// Description is the comment on a script's first line.
	Description string `json:"description"`
}

func (t Transforms) collection() collection[TransformInfo] {
	return collection[TransformInfo]{store: t.store, kind: KindTransform}
}

// codeOf is a collection for each transform, so that listing them reads no module.
func (t Transforms) codeOf(name string) collection[[]byte] {
	return collection[[]byte]{store: t.store, kind: "code of " + name}
}

// List returns the saved transforms.
func (t Transforms) List(ctx context.Context) ([]TransformInfo, error) {
	return t.collection().list(ctx)
}

// Transform returns a saved one.
func (t Transforms) Transform(ctx context.Context, name string) (sandbox.Code, error) {
	if code, ok := brought(ctx).Transforms[name]; ok {
		return code, nil
	}
	saved, err := t.collection().get(ctx, name)
	if err != nil {
		return sandbox.Code{}, err
	}
	code, err := t.codeOf(saved.Name).get(ctx, saved.Name)
	return sandbox.Code{Name: saved.Name, Source: code.Value}, err
}

// Find returns the transform of a file, or else the saved one of that name.
func (t Transforms) Find(ctx context.Context, ref string) (sandbox.Code, error) {
	if !userfile.IsCode(ref) {
		code, err := t.Transform(ctx, ref)
		if info, statErr := os.Stat(ref); err == nil || statErr != nil || info.IsDir() {
			return code, err
		}
	}
	code, err := sandbox.ReadCode(ref)
	return code, problem.Invalid(err)
}

// Save saves the code under its name. It does not run it.
func (t Transforms) Save(ctx context.Context, code sandbox.Code, replace bool) error {
	if err := t.collection().checkName(ctx, code.Name, replace); err != nil {
		return err
	}
	if saved, err := t.collection().get(ctx, code.Name); err == nil {
		code.Name = saved.Name
	}
	source := string(code.Source)
	switch {
	case userfile.IsCode(code.Name):
		return problem.Invalidf("name: leave out the ending %s, which marks a file", path.Ext(code.Name))
	case strings.TrimSpace(source) == "":
		return problem.Invalidf("the transform is empty")
	case len(source) > sandbox.MaxCodeBytes:
		return problem.Invalidf("the transform is larger than the limit of %d MiB", sandbox.MaxCodeBytes>>20)
	case t.store.Known().Holds(source), !code.IsWASM() && t.store.Known().Redactor().String(source) != source:
		return problem.Invalidf("the transform holds what looks like a secret, which is never saved in plain text")
	}
	if err := t.codeOf(code.Name).put(ctx, code.Name, code.Source); err != nil {
		return err
	}
	return t.collection().put(ctx, code.Name, ScriptOf(code).TransformInfo)
}

// Import saves a copy of a file under the file's name, and returns that name.
func (t Transforms) Import(ctx context.Context, path string) (string, error) {
	code, err := sandbox.ReadCode(path)
	if err != nil {
		return "", err
	}
	code.Name = baseName(path)
	return code.Name, t.Save(ctx, code, false)
}

// A Script is a transform as people read it. That of a module has no Source.
type Script struct {
	TransformInfo
	Source string `json:"source"`
}

// ScriptOf describes code.
func ScriptOf(code sandbox.Code) Script {
	if code.IsWASM() {
		return Script{TransformInfo: TransformInfo{Name: code.Name, Kind: "wasm", Bytes: len(code.Source)}}
	}
	info := TransformInfo{Name: code.Name, Kind: "javascript", Bytes: len(code.Source)}
	script := Script{TransformInfo: info, Source: string(code.Source)}
	first, _, _ := strings.Cut(strings.TrimSpace(script.Source), "\n")
	if comment, ok := strings.CutPrefix(first, "//"); ok && len(comment) <= 200 {
		script.Description = strings.TrimSpace(comment)
	}
	return script
}

// Remove removes one.
func (t Transforms) Remove(ctx context.Context, name string) error {
	saved, err := t.collection().get(ctx, name)
	if err != nil {
		return err
	}
	return errors.Join(t.collection().remove(ctx, name), t.codeOf(saved.Name).remove(ctx, name))
}

// Run runs code on a state and a config as people type them: JSON, or nothing for {}.
// As in a run, the code gets no known secret.
func (t Transforms) Run(
	ctx context.Context, code sandbox.Code, state, config string, limits sandbox.Limits,
) (sandbox.Result, error) {
	stateDoc, stateErr := typedJSON("the state", state)
	configDoc, configErr := typedJSON("the config", config)
	if err := errors.Join(stateErr, configErr); err != nil {
		return sandbox.Result{}, err
	}
	known := t.store.Known()
	return t.sandbox.Transform(ctx, code, known.MaskJSON(stateDoc), known.MaskJSON(configDoc), limits)
}

func typedJSON(what, text string) (json.RawMessage, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}"
	}
	if err := userfile.CheckJSON(text); err != nil {
		return nil, problem.Invalidf("%s: %w", what, err)
	}
	return json.RawMessage(text), nil
}

// Warm compiles the sandbox's guests, so that no call has to wait for that.
func (t Transforms) Warm(ctx context.Context) error { return t.sandbox.Warm(ctx) }

// An Example is a transform that comes with Paddock.
type Example struct {
	Script
	// State is a sample of what it gets.
	State string `json:"state"`
}

// Examples returns them all.
func Examples() (all []Example) {
	files, _ := fs.Glob(examples.Transforms, "*/*.js")
	for _, file := range files {
		source, _ := examples.Transforms.ReadFile(file)
		lines := strings.SplitAfter(string(source), "\n")
		state := strings.TrimSpace(strings.TrimPrefix(lines[1], "// Sample:"))
		script := strings.Join(slices.Delete(lines, 1, 2), "")
		code := sandbox.Code{Name: strings.TrimSuffix(path.Base(file), ".js"), Source: []byte(script)}
		all = append(all, Example{Script: ScriptOf(code), State: state})
	}
	return all
}

// FindExample returns one by its name.
func FindExample(name string) (Example, error) {
	return findByName("example", name, Examples(), func(example Example) string { return example.Name })
}
