package saved

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
)

// Keys manages named secrets. No method returns a value.
type Keys struct {
	store    *store.Store
	vault    store.Vault
	registry *runtimes.Registry
}

// A KeyInfo is a name, and what it stands for now.
type KeyInfo struct {
	store.Key
	// Source is "environment", which wins, "keyring", or "" where it has no value.
	Source string `json:"source"`
	// ProviderHost is where a provider's default name may go without agreement.
	ProviderHost string `json:"providerHost,omitempty"`
	// Rejection is what the provider said, if it rejected this value in its last test.
	Rejection string `json:"rejection,omitempty"`
}

// MaxSecretBytes bounds a value. A keyring takes each part of a long one slowly.
const MaxSecretBytes = 64 << 10

// ModelAPI is the runtime that knows the providers.
const ModelAPI = "api-call"

// A provider is a model API with a default name for its key.
type provider struct {
	id  string
	use runtimes.SecretUse
}

func (k Keys) providers() (providers []provider) {
	runtime, _ := k.registry.Lookup(ModelAPI)
	sender, ok := runtime.(runtimes.SecretSender)
	if !ok {
		return nil
	}
	var schema struct {
		Properties struct{ Provider struct{ Enum []string } }
	}
	_ = json.Unmarshal(runtime.Describe().ConfigSchema, &schema) // The registry has compiled it.
	for _, id := range schema.Properties.Provider.Enum {
		if uses := sender.SecretUses(runtimes.Config{"provider": id}); len(uses) == 1 && uses[0].Customary {
			providers = append(providers, provider{id, uses[0]})
		}
	}
	return providers
}

// List returns the names that Paddock knows, and the providers' that are set.
func (k Keys) List(ctx context.Context) ([]KeyInfo, error) {
	keys, err := k.vault.Keys(ctx)
	hosts := map[string]string{}
	for _, p := range k.providers() {
		address, _ := url.Parse(p.use.URL)
		for _, name := range p.use.Names {
			hosts[name] = address.Host
			listed := slices.ContainsFunc(keys, func(key store.Key) bool { return key.Name == name })
			if os.Getenv(name) != "" && !listed {
				keys = append(keys, store.Key{Name: name, Links: []string{}, Hosts: []string{}})
			}
		}
	}
	infos := []KeyInfo{}
	for _, key := range keys {
		info := KeyInfo{Key: key, ProviderHost: hosts[key.Name]}
		if os.Getenv(key.Name) != "" {
			info.Source = "environment"
		} else if !key.StoredAt.IsZero() {
			info.Source = "keyring"
		}
		info.Rejection = info.lastRejection()
		infos = append(infos, info)
	}
	slices.SortFunc(infos, func(a, b KeyInfo) int { return cmp.Compare(a.Name, b.Name) })
	return infos, err
}

// CheckName never quotes the name, since a value may have been given in its place.
func (k Keys) CheckName(name string) error {
	if !k.isName(name) {
		return problem.Invalidf("a key's name is letters, digits and _, such as ANTHROPIC_API_KEY; " +
			"its value is given separately")
	}
	return nil
}

func (k Keys) find(ctx context.Context, name string) (KeyInfo, error) {
	infos, err := k.List(ctx)
	if err = cmp.Or(err, k.CheckName(name)); err != nil {
		return KeyInfo{}, err
	}
	var names []string
	for _, info := range infos {
		names = append(names, info.Name)
		if info.Name == name {
			return info, nil
		}
	}
	if os.Getenv(name) != "" {
		return KeyInfo{Key: store.Key{Name: name}, Source: "environment"}, nil
	}
	return KeyInfo{}, problem.Invalid(suggest.Unknown("key", name, names))
}

// Set stores a value, without the space that pasting brings along.
func (k Keys) Set(ctx context.Context, name, value string) error {
	value = strings.TrimSpace(strings.Trim(strings.TrimSpace(value), "\ufeff\u200b"))
	switch {
	case value == "":
		return problem.Invalidf("the value is empty")
	case len(value) > MaxSecretBytes:
		return problem.Invalidf("the value is larger than the limit of %d KiB", MaxSecretBytes>>10)
	case strings.ContainsAny(value, "\x00\x01\x1b"):
		return problem.Invalidf("the value holds control characters")
	}
	if err := k.CheckName(name); err != nil {
		return err
	}
	return k.vault.Set(ctx, name, value)
}

// Remove removes a key from the keyring, with its links and hosts.
func (k Keys) Remove(ctx context.Context, name string) error {
	info, err := k.find(ctx, name)
	if err != nil {
		return err
	}
	if info.StoredAt.IsZero() && len(info.Links) == 0 && len(info.Hosts) == 0 {
		return problem.Invalidf("%s is only in the environment, which Paddock does not change", name)
	}
	return k.vault.Remove(ctx, name)
}

// Link gives a key to every run of a runtime, or stops that.
func (k Keys) Link(ctx context.Context, name, runtimeID string, linked bool) error {
	_, keyErr := k.find(ctx, name)
	runtime, err := k.registry.Lookup(runtimeID)
	if err := errors.Join(keyErr, err); err != nil {
		return err
	}
	return k.vault.SetLink(ctx, name, runtime.Describe().ID, linked)
}

func (k Keys) LinkedTo(ctx context.Context, runtimeID string) (names []string, err error) {
	keys, err := k.vault.Keys(ctx)
	for _, key := range keys {
		if slices.Contains(key.Links, runtimeID) {
			names = append(names, key.Name)
		}
	}
	return names, err
}

// Agree lets a key go to a host.
func (k Keys) Agree(ctx context.Context, name, host string) error {
	return k.vault.SetAgreed(ctx, name, host, true)
}

func (k Keys) agreeTo(ctx context.Context, sends []Send) (err error) {
	for _, send := range sends {
		if send.Host != "" && err == nil {
			err = k.Agree(ctx, send.Name, send.Host)
		}
	}
	return err
}

// Revoke takes that back.
func (k Keys) Revoke(ctx context.Context, name, host string) error {
	info, err := k.find(ctx, name)
	if err = cmp.Or(err, problem.Invalid(suggest.Check("host", host, info.Hosts))); err != nil {
		return err
	}
	return k.vault.SetAgreed(ctx, name, host, false)
}

// Test makes the cheapest call that needs the key: to the provider whose default
// name it has, else as the first saved agent that sends it. A config, if given,
// says where to go instead.
func (k Keys) Test(ctx context.Context, name string, config runtimes.Config) (doctor.Check, error) {
	info, err := k.find(ctx, name)
	if err != nil {
		return doctor.Check{}, err
	}
	check, err := k.test(ctx, name, config)
	if err == nil && len(config) == 0 { // What another service says of it is no verdict on the key.
		info.recordTest(check)
	}
	return check, err
}

func (k Keys) test(ctx context.Context, name string, config runtimes.Config) (doctor.Check, error) {
	opts := runtimes.Options{Config: runtimes.Config{}}
	providers := k.providers()
	if i := slices.IndexFunc(providers, func(p provider) bool { return slices.Contains(p.use.Names, name) }); i >= 0 {
		opts.Config["provider"] = providers[i].id
	} else if len(config) == 0 {
		agents, _ := store.ListSaved[Definition](ctx, k.store, KindAgent)
		i := slices.IndexFunc(agents, func(a store.Saved[Definition]) bool { return a.Value.RuntimeConfig["api_key_env"] == name })
		if i < 0 {
			return doctor.Check{}, problem.Invalidf("nothing says whose key %s is: save an agent that uses it, and test again", name)
		}
		opts.Config = agents[i].Value.RuntimeConfig
	}
	if len(config) > 0 {
		opts.AgreedKeys = []string{name} // The user has just named the address.
	}
	opts.Config = MergeConfigs(MergeConfigs(runtimes.Config{"provider": "openai-compat"}, opts.Config), MergeConfigs(config, runtimes.Config{"api_key_env": name}))
	report, err := doctor.Examine(ctx, k.registry, ModelAPI, doctor.Options{Run: opts, Fresh: true})
	if err != nil {
		return doctor.Check{}, err
	}
	i := slices.IndexFunc(report.Checks, func(c doctor.Check) bool { return c.Status != doctor.OK })
	if i >= 0 {
		report.Checks[i].Name = name
		return report.Checks[i], nil
	}
	if opts.Config["provider"] == "openai-compat" {
		opts.Config = MergeConfigs(opts.Config, runtimes.Config{"api_key_env": nil})
		if keyless, err := doctor.Examine(ctx, k.registry, ModelAPI, doctor.Options{Run: opts, Fresh: true}); err == nil && keyless.Available {
			return doctor.Check{
				Name: name, Status: doctor.Unknown, Reason: doctor.AuthUnknown,
				Detail: "This service lists its models without a key, so only a run can tell.",
			}, nil
		}
	}
	return doctor.Check{Name: name, Status: doctor.OK, Detail: "The provider accepts it."}, nil
}

// ProviderRows says which providers have a key, without opening the keyring.
func (k Keys) ProviderRows(ctx context.Context) (rows []doctor.Check) {
	infos, _ := k.List(ctx)
	for _, p := range k.providers() {
		row := doctor.Check{Name: p.id, Status: doctor.Info, Reason: doctor.AuthMissing, Detail: "No key", Fix: "paddock keys set " + p.use.Names[0]}
		if i := slices.IndexFunc(infos, func(info KeyInfo) bool { return info.Source != "" && slices.Contains(p.use.Names, info.Name) }); i >= 0 {
			row = infos[i].doctorRow(p.id)
		}
		rows = append(rows, row)
	}
	return rows
}
