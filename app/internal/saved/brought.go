package saved

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/sandbox"
	"github.com/paddock-app/paddock/store"
)

// Brought is what a run on another machine takes along of the things that are saved on
// this one. There it lies over that machine's own, for one call or run, and is never stored.
type Brought struct {
	// Agents are saved agents, and Files are definition files by the path that the user gave.
	Agents     []Definition            `json:"agents,omitempty"`
	Files      map[string]Definition   `json:"files,omitempty"`
	Transforms map[string]sandbox.Code `json:"transforms,omitempty"`
	Keys       map[string]BroughtKey   `json:"keys,omitempty"`
}

// A BroughtKey is a secret, with the runtimes that get it and the hosts that it may go to.
type BroughtKey struct {
	Value    string   `json:"value"`
	Runtimes []string `json:"runtimes,omitempty"`
	Hosts    []string `json:"hosts,omitempty"`
}

type broughtKey struct{}

// WithBrought returns a context in which the saved things include these. Nil means none.
func WithBrought(ctx context.Context, brought *Brought) context.Context {
	return context.WithValue(ctx, broughtKey{}, brought)
}

// BroughtIn returns nil if the context has nothing.
func BroughtIn(ctx context.Context) *Brought {
	brought, _ := ctx.Value(broughtKey{}).(*Brought)
	return brought
}

func brought(ctx context.Context) Brought {
	if b := BroughtIn(ctx); b != nil {
		return *b
	}
	return Brought{}
}

// WithoutKeys returns the rest.
func (b *Brought) WithoutKeys() *Brought {
	if b == nil {
		return nil
	}
	return &Brought{Agents: b.Agents, Files: b.Files, Transforms: b.Transforms}
}

// Secrets are a vault's, beneath those that were brought.
type Secrets struct{ Vault store.Vault }

// Secret implements [runtimes.Secrets].
func (s Secrets) Secret(ctx context.Context, name string) (string, error) {
	if key, ok := brought(ctx).Keys[name]; ok && key.Value != "" {
		return key.Value, nil
	}
	return s.Vault.Secret(ctx, name)
}

// Agreed implements [runtimes.Secrets].
func (s Secrets) Agreed(ctx context.Context, name, host string) (bool, error) {
	if slices.Contains(brought(ctx).Keys[name].Hosts, host) {
		return true, nil
	}
	return s.Vault.Agreed(ctx, name, host)
}

// A Need is what some runs on a machine will use.
type Need struct {
	Machine string
	// Targets are saved agents or runtimes. Any other name is left to that machine.
	Targets []string
	// Files are definition files that the user has named.
	Files []string
	// Options are those that the user gave, of which Keys and Config count.
	Options runtimes.Options
}

// Bring gathers the definitions, their transforms, and those of their keys that the user has
// linked to the machine.
func (s Things) Bring(ctx context.Context, need Need) (*Brought, error) {
	b := &Brought{
		Files: map[string]Definition{}, Transforms: map[string]sandbox.Code{}, Keys: map[string]BroughtKey{},
	}
	agents, err := s.Agents.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range need.Targets {
		i := slices.IndexFunc(agents, func(d Definition) bool { return strings.EqualFold(d.Name, name) })
		d := Definition{RuntimeID: name}
		if i >= 0 {
			d = agents[i]
		}
		d, err = s.pack(ctx, b, d, need)
		if err != nil {
			return nil, err
		}
		if i >= 0 {
			b.Agents = append(b.Agents, d)
		}
	}
	for _, path := range need.Files {
		d, err := s.Agents.LoadToRun(path)
		if err != nil {
			return nil, err
		}
		b.Files[path], err = s.pack(ctx, b, d, need)
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

// pack adds what a definition needs, and returns it with the names that its transforms have there.
func (s Things) pack(ctx context.Context, b *Brought, d Definition, need Need) (Definition, error) {
	runtime, err := s.Agents.registry.Lookup(d.RuntimeID)
	if err != nil {
		return d, nil // The run says so, or knows the name.
	}
	d = s.Agents.mapTransforms(d, func(name string) string {
		if err != nil || userfile.IsCode(name) && !filepath.IsAbs(name) { // That one is in the run's folder.
			return name
		}
		var code sandbox.Code
		code, err = s.Transforms.Find(ctx, name)
		if userfile.IsCode(name) {
			name += " (brought)"
		}
		b.Transforms[name] = code
		return name
	})
	if err != nil {
		return d, err
	}
	named := slices.Concat(d.Keys, need.Options.Keys)
	if sender, ok := runtime.(runtimes.SecretSender); ok {
		for _, use := range sender.SecretUses(configinfo.Merge(d.RuntimeConfig, need.Options.Config)) {
			named = append(named, use.Names...)
		}
	}
	return d, s.Keys.pack(ctx, b, need.Machine, runtime.Describe().ID, named)
}

func (k Keys) pack(ctx context.Context, b *Brought, machine, runtimeID string, named []string) error {
	keys, err := k.vault.Keys(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		mayGo := slices.Contains(key.Links, machineLink("", machine))
		forEveryRun := slices.Contains(key.Links, machineLink(runtimeID, machine)) ||
			mayGo && slices.Contains(key.Links, runtimeID)
		if !forEveryRun && (!mayGo || !slices.Contains(named, key.Name)) {
			continue
		}
		packed := b.Keys[key.Name]
		packed.Hosts = key.Hosts
		packed.Value = strings.TrimSpace(os.Getenv(key.Name))
		if packed.Value == "" {
			packed.Value, err = k.vault.Secret(ctx, key.Name)
			if err != nil {
				return err
			}
		}
		if forEveryRun {
			packed.Runtimes = append(packed.Runtimes, runtimeID)
		}
		b.Keys[key.Name] = packed
	}
	return nil
}

// broughtFor names the keys that were brought for every run of a runtime.
func broughtFor(ctx context.Context, runtimeID string) []string {
	keys := brought(ctx).Keys
	isOthers := func(name string) bool { return !slices.Contains(keys[name].Runtimes, runtimeID) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), isOthers)
}
