package saved

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
)

// A collection holds the saved things of one kind. Names match in any letter case.
type collection[T any] struct {
	store *store.Store
	kind  string
}

func (c collection[T]) list(ctx context.Context) ([]T, error) {
	saved, err := store.ListSaved[T](ctx, c.store, c.kind)
	values := make([]T, len(saved))
	for i := range saved {
		values[i] = saved[i].Value
	}
	return values, err
}

func (c collection[T]) get(ctx context.Context, name string) (store.Saved[T], error) {
	all, err := store.ListSaved[T](ctx, c.store, c.kind)
	if err != nil {
		return store.Saved[T]{}, err
	}
	return findByName(c.kind, name, all, func(saved store.Saved[T]) string { return saved.Name })
}

// findByName ignores letter case, and suggests a name that is close.
func findByName[T any](kind, name string, all []T, nameOf func(T) string) (T, error) {
	var names []string
	for _, thing := range all {
		if strings.EqualFold(nameOf(thing), name) {
			return thing, nil
		}
		names = append(names, nameOf(thing))
	}
	var none T
	return none, problem.Invalid(suggest.Unknown(kind, name, names))
}

var savedName = lazyregexp.New(`^[\pL\pN][\pL\pN\pM ._-]*$`) // A counted repeat takes milliseconds to compile.

func (c collection[T]) checkName(ctx context.Context, name string, replace bool) error {
	if !savedName().MatchString(name) || utf8.RuneCountInString(name) > 64 {
		return problem.Invalidf("name: use up to 64 letters, digits, spaces, dots, - and _")
	}
	if saved, err := c.get(ctx, name); err == nil && !replace {
		return problem.Invalidf("name: the %s %q exists already", c.kind, saved.Name)
	}
	return nil
}

func (c collection[T]) put(ctx context.Context, name string, value T) error {
	if saved, err := c.get(ctx, name); err == nil {
		name = saved.Name
	}
	return store.ChangeSaved(ctx, c.store, c.kind, name, func(*T) (*T, error) { return &value, nil })
}

func (c collection[T]) remove(ctx context.Context, name string) error {
	saved, err := c.get(ctx, name)
	if err != nil {
		return err
	}
	return store.ChangeSaved(ctx, c.store, c.kind, saved.Name, func(*T) (*T, error) { return nil, nil })
}
