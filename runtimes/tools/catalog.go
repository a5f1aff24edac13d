package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Options configures a [Catalog]. Every field is optional.
type Options struct {
	// Secret returns a secret's value, if it may go to that address. The default
	// reads the environment.
	Secret func(ctx context.Context, secret Secret) (string, error)
	// Mask takes more secrets out of responses than a tool's own, as runtimes.KnownSecrets does.
	Mask func(text string, final bool) (clean, rest string)
	// Timeout bounds a call. The default is 30 s.
	Timeout time.Duration
	// MaxResult is the size in bytes that a result is cut to. The default is 100,000.
	MaxResult int
	// Logger gets a line for each call, without its arguments or result.
	Logger *slog.Logger
}

// A Catalog holds tools and calls them. It is immutable, and safe for concurrent use.
type Catalog struct {
	options Options
	entries []*entry
	byName  map[string]*entry
	rules   []func(context.Context, string, Tool) bool
	// front holds the tools that stand for all others in a compact catalogue.
	front []*entry
}

type entry struct {
	Tool
	// schema is compiled at the first call, since most tools are only ever listed.
	schema func() (*jsonschema.Resolved, error)
}

func newEntry(tool Tool) *entry {
	if len(tool.InputSchema) == 0 {
		tool.InputSchema = json.RawMessage(`{"type":"object","properties":{},"additionalProperties":false}`)
	}
	return &entry{tool, sync.OnceValues(func() (*jsonschema.Resolved, error) {
		var schema jsonschema.Schema
		if err := json.Unmarshal(tool.InputSchema, &schema); err != nil {
			return nil, err
		}
		return schema.Resolve(nil) // With no loader, a $ref reaches neither disk nor network.
	})}
}

// New returns a catalogue in which every user may call every tool.
func New(options Options, tools ...Tool) (*Catalog, error) {
	options.Timeout = cmp.Or(options.Timeout, 30*time.Second)
	options.MaxResult = cmp.Or(options.MaxResult, 100_000)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).With("package", "tools")
	if options.Secret == nil {
		options.Secret = fromEnvironment
	}
	c := &Catalog{options: options, byName: map[string]*entry{}}
	for _, tool := range tools {
		e := newEntry(tool)
		var schema struct{ Type string }
		switch {
		case !isName(tool.Name):
			return nil, fmt.Errorf("the tool name %q must be 1 to 64 letters, digits, _ or -, "+
				"and start with a letter or _", tool.Name)
		case c.byName[tool.Name] != nil:
			return nil, fmt.Errorf("two tools are named %q: rename one or leave it out", tool.Name)
		case tool.Run == nil:
			return nil, fmt.Errorf("the tool %s has no Run function", tool.Name)
		case json.Unmarshal(e.InputSchema, &schema) != nil || schema.Type != "object":
			return nil, fmt.Errorf(`the input schema of %s must be JSON with the type "object"`, tool.Name)
		}
		c.entries, c.byName[tool.Name] = append(c.entries, e), e
	}
	return c, nil
}

// With returns a catalogue that has more tools. A compact one offers them by their own names.
func (c *Catalog) With(more ...Tool) (*Catalog, error) {
	var all []Tool
	for _, e := range c.entries {
		all = append(all, e.Tool)
	}
	wider, err := New(c.options, append(all, more...)...)
	if err != nil {
		return nil, err
	}
	wider.options = c.options
	wider.rules = c.rules
	if c.front != nil {
		wider.front = slices.Concat(c.front, wider.entries[len(all):])
		wider.entries = wider.entries[:len(all)]
	}
	return wider, nil
}

func isName(name string) bool {
	const first = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return name != "" && len(name) <= 64 && strings.Contains(first, name[:1]) &&
		strings.Trim(name, first+"0123456789-") == ""
}

func fromEnvironment(_ context.Context, secret Secret) (string, error) {
	if value := strings.TrimSpace(os.Getenv(secret.Name)); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("the secret %s is not set", secret.Name)
}

// Where returns a catalogue in which a user has only those of c's tools that
// allow reports true for. The others are not listed, and answer as unknown ones do.
func (c *Catalog) Where(allow func(ctx context.Context, user string, tool Tool) bool) *Catalog {
	narrowed := *c
	narrowed.rules = append(slices.Clip(c.rules), allow)
	return &narrowed
}

// List returns the tools that the user may call, in the order in which they were given.
func (c *Catalog) List(ctx context.Context, user string) []Tool {
	listed := []Tool{}
	for _, e := range c.offered(ctx, user) {
		listed = append(listed, e.Tool)
	}
	return listed
}

func (c *Catalog) offered(ctx context.Context, user string) []*entry {
	allowed := c.allowed(ctx, user)
	if c.front == nil {
		return allowed
	}
	canWrite := slices.ContainsFunc(allowed, func(e *entry) bool { return !e.ReadOnly })
	return slices.DeleteFunc(slices.Clone(c.front), func(e *entry) bool { return !e.ReadOnly && !canWrite })
}

func (c *Catalog) allowed(ctx context.Context, user string) []*entry {
	return slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return !c.allows(ctx, user, e) })
}

func (c *Catalog) allows(ctx context.Context, user string, e *entry) bool {
	for _, allow := range c.rules {
		if !allow(ctx, user, e.Tool) {
			return false
		}
	}
	return true
}

// Secrets looks up every secret that the user's tools send, and returns them by name.
// One that only other tools send is there with no value, so that it too can be kept
// from the user's agent.
func (c *Catalog) Secrets(ctx context.Context, user string) (map[string]string, error) {
	var needed []Secret
	all := map[string]string{}
	for _, e := range c.entries {
		allowed := c.allows(ctx, user, e)
		for _, secret := range e.Secrets {
			all[secret.Name] = ""
			if allowed && !slices.Contains(needed, secret) {
				needed = append(needed, secret)
			}
		}
	}
	values, err := c.lookUp(ctx, needed)
	if err != nil {
		return nil, err
	}
	maps.Copy(all, values)
	return all, nil
}

func (c *Catalog) lookUp(ctx context.Context, secrets []Secret) (values map[string]string, err error) {
	values = map[string]string{}
	for _, secret := range secrets {
		if values[secret.Name], err = c.options.Secret(ctx, secret); err != nil {
			return nil, err
		}
	}
	return values, nil
}
