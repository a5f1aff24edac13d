package runtimes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/sandbox"
)

// A Registry holds runtimes and opens sessions on them. It is safe for
// concurrent use.
type Registry struct {
	host     Host
	runtimes []Runtime
	byName   map[string]*entry
}

type entry struct {
	Runtime
	Descriptor
	// schema is compiled on first use: most commands need none, and a search would feel it.
	schema func() (configSchema, error)
}

// NewRegistry fails if two runtimes share a name.
func NewRegistry(host Host, runtimes ...Runtime) (*Registry, error) {
	if host.Environ == nil {
		host.Environ = os.Environ
	}
	if host.Sandbox == nil {
		host.Sandbox = sandbox.New(sandbox.Options{})
	}
	r := &Registry{host: host, runtimes: slices.Clone(runtimes), byName: map[string]*entry{}}
	for _, runtime := range runtimes {
		e := &entry{Runtime: runtime, Descriptor: runtime.Describe()}
		e.schema = sync.OnceValues(func() (configSchema, error) {
			doc := cmp.Or(string(e.ConfigSchema), `{"additionalProperties":false}`)
			schema, err := compileConfigSchema([]byte(doc))
			if err != nil {
				err = fmt.Errorf("config schema of %s: %w", e.ID, err)
			}
			return schema, err
		})
		for _, name := range append([]string{e.ID}, e.Aliases...) {
			name = strings.ToLower(name)
			if r.byName[name] != nil {
				return nil, fmt.Errorf("two runtimes are named %q", name)
			}
			r.byName[name] = e
		}
	}
	return r, nil
}

// Runtimes lists the runtimes in the order in which they were given.
func (r *Registry) Runtimes() []Runtime { return slices.Clone(r.runtimes) }

// Lookup finds a runtime by its id or an alias, in any letter case.
func (r *Registry) Lookup(id string) (Runtime, error) {
	e, err := r.entry(id)
	if err != nil {
		return nil, err
	}
	return e.Runtime, nil
}

func (r *Registry) entry(id string) (*entry, error) {
	if e := r.byName[strings.ToLower(strings.TrimSpace(id))]; e != nil {
		return e, nil
	}
	return nil, invalid(suggest.Unknown("runtime", id, slices.Sorted(maps.Keys(r.byName))))
}

// CheckConfig returns how a config departs from the runtime's schema, if it does.
func (r *Registry) CheckConfig(id string, config Config) error {
	e, err := r.entry(id)
	if err != nil {
		return err
	}
	schema, err := e.schema()
	if err != nil {
		return err
	}
	return invalid(schema.validate(config))
}

// Setup returns the folder, environment and secrets that a run with these options gets,
// so that a probe can use the same. It does not validate the config.
func (r *Registry) Setup(ctx context.Context, id string, opts Options) (Setup, error) {
	e, err := r.entry(id)
	if err != nil {
		return Setup{}, err
	}
	keys, err := r.host.keysFor(ctx, e, opts.Keys)
	if err != nil {
		return Setup{}, err
	}
	secrets, err := r.host.secretsFor(ctx, e, opts)
	if err != nil {
		return Setup{}, err
	}
	dir, dirErr := resolveDir(opts.Dir)
	schema, err := e.schema()
	if err != nil {
		return Setup{}, err
	}
	configEnv, envErr := schema.env(opts.Config)
	account, accountErr := opts.Account.env(e)
	err = errors.Join(dirErr, envErr, accountErr, opts.ProjectEnv.validate(), configEnv.validate(), opts.Env.validate())
	if err != nil {
		return Setup{}, invalid(err)
	}
	if secrets != nil {
		opts.ProjectEnv = nil // A shared file could name a proxy and its certificate there.
	}
	own := Env{"PWD": &dir, "PADDOCK_TOKEN": nil}
	environ := proc.Layer(r.host.Environ(), own, keys, opts.ProjectEnv, configEnv, opts.Env, account)
	return Setup{
		Config: maps.Clone(opts.Config), Dir: dir, Environ: environ, Secrets: secrets, Sandbox: r.host.Sandbox,
		Account: opts.Account.Name,
	}, nil
}
