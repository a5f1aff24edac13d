package saved

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes/sources/custom"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/sandbox"
)

// KindSource is that of a [Source].
const KindSource = "source"

// A Source is a history source of the user's own.
type Source struct {
	// Name is what its sessions have as their runtime.
	Name string `json:"name"`
	Glob string `json:"glob"`
	// Transform names the saved one that turns a file into a session.
	Transform string `json:"transform"`
}

// Sources keeps the user's own history sources.
type Sources struct{ transforms Transforms }

// Sources returns those that are read with these transforms.
func (t Transforms) Sources() Sources { return Sources{transforms: t} }

func (s Sources) collection() collection[Source] {
	return collection[Source]{store: s.transforms.store, kind: KindSource}
}

// List returns them. The zero value has none.
func (s Sources) List(ctx context.Context) ([]Source, error) {
	if s.transforms.store == nil {
		return nil, nil
	}
	return s.collection().list(ctx)
}

// CheckName refuses one that is taken, unless that is to be replaced.
func (s Sources) CheckName(ctx context.Context, name string, replace bool) error {
	return s.collection().checkName(ctx, name, replace)
}

// Save saves one.
func (s Sources) Save(ctx context.Context, source Source) error {
	return s.collection().put(ctx, source.Name, source)
}

// Remove removes one, and leaves its transform.
func (s Sources) Remove(ctx context.Context, name string) error {
	return s.collection().remove(ctx, name)
}

// Reader loads the transform only once there is a file to read.
func (s Sources) Reader(ctx context.Context, source Source) transcript.Reader {
	info, _ := s.transforms.collection().get(ctx, source.Transform) // A read reports that it is gone.
	load := sync.OnceValues(func() (sandbox.Code, error) { return s.transforms.Transform(ctx, source.Transform) })
	return custom.Reader{
		Name: source.Name, Glob: source.Glob, Version: max(0, info.UpdatedAt.UnixMilli()),
		Transform: func(ctx context.Context, state []byte) ([]byte, error) {
			code, err := load()
			if err != nil {
				return nil, err
			}
			result, err := s.Run(ctx, code, state)
			return result.Value, err
		},
	}
}

// Run runs a source's code on one file. A failure of the code itself is [transcript.Lasting].
func (s Sources) Run(ctx context.Context, code sandbox.Code, state []byte) (sandbox.Result, error) {
	result, err := s.transforms.Run(ctx, code, string(state), "", sandbox.Limits{Time: 30 * time.Second})
	if _, isCodes := errors.AsType[*sandbox.Error](err); isCodes {
		err = transcript.Lasting(err)
	}
	return result, err
}

func (d *dependents) addSourcesWith(ctx context.Context, transform string) error {
	sources, err := d.Transforms.Sources().List(ctx)
	for _, source := range sources {
		if strings.EqualFold(source.Transform, transform) {
			d.add("history source", source.Name)
		}
	}
	return err
}
