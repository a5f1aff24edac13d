package saved

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/store"
)

// A collection holds the saved things of one kind. Names match in any letter case.
type collection[T any] struct {
	store *store.Store
	kind  string
}

func (s collection[T]) list(ctx context.Context) ([]T, error) {
	saved, err := store.ListSaved[T](ctx, s.store, s.kind)
	values := make([]T, len(saved))
	for i := range saved {
		values[i] = saved[i].Value
	}
	return values, err
}

func (s collection[T]) get(ctx context.Context, name string) (store.Saved[T], error) {
	all, err := store.ListSaved[T](ctx, s.store, s.kind)
	if err != nil {
		return store.Saved[T]{}, err
	}
	var names []string
	for _, saved := range all {
		if names = append(names, saved.Name); strings.EqualFold(saved.Name, name) {
			return saved, nil
		}
	}
	return store.Saved[T]{}, problem.Invalid(suggest.Unknown(s.kind, name, names))
}

var savedName = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM ._-]*$`) // A counted repeat takes milliseconds to compile.

func (s collection[T]) checkName(ctx context.Context, name string, replace bool) error {
	if !savedName.MatchString(name) || utf8.RuneCountInString(name) > 64 {
		return problem.Invalidf("name: use up to 64 letters, digits, spaces, dots, - and _")
	}
	if saved, err := s.get(ctx, name); err == nil && !replace {
		return problem.Invalidf("name: the %s %q exists already", s.kind, saved.Name)
	}
	return nil
}

func (s collection[T]) put(ctx context.Context, name string, value T) error {
	if saved, err := s.get(ctx, name); err == nil {
		name = saved.Name
	}
	return store.ChangeSaved(ctx, s.store, s.kind, name, func(*T) (*T, error) { return &value, nil })
}

func (s collection[T]) remove(ctx context.Context, name string) error {
	saved, err := s.get(ctx, name)
	if err != nil {
		return err
	}
	return store.ChangeSaved(ctx, s.store, s.kind, saved.Name, func(*T) (*T, error) { return nil, nil })
}

// Export writes a saved thing as the JSON or YAML that imports it again.
func Export(value any, asYAML bool) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil || !asYAML {
		return out.String(), err
	}
	var root yaml.Node // As a node, it keeps the order of keys.
	if err := yaml.Unmarshal(out.Bytes(), &root); err != nil {
		return "", err
	}
	unstyle(&root)
	out.Reset()
	writer := yaml.NewEncoder(&out)
	writer.SetIndent(2)
	err := writer.Encode(&root)
	return out.String(), err
}

// needsQuotes matches text that the YAML library would write as a block that does not read back the same.
var needsQuotes = regexp.MustCompile(`^\s|[\x{2028}\x{2029}]`)

func unstyle(node *yaml.Node) {
	node.Style = 0
	if needsQuotes.MatchString(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		unstyle(child)
	}
}
