package saved

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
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
	Name string `json:"name"`
	// StoredAt is zero where the keyring has no value for it.
	StoredAt time.Time `json:"storedAt,omitzero"`
	// Links are the runtimes whose processes get it. One on another machine is "RUNTIME@MACHINE",
	// and "@MACHINE" lets it go there with the runs that would get it here.
	Links []string `json:"links"`
	// Hosts are those to which the user has agreed to send it.
	Hosts []string `json:"hosts"`
	// Source is "environment", which wins, "keyring", or "" where it has no value.
	Source string `json:"source"`
	// ProviderHost is where a provider's default name may go without agreement.
	ProviderHost string `json:"providerHost,omitempty"`
	// Rejection is what the provider said, if it rejected this value in its last test.
	Rejection string `json:"rejection,omitempty"`
}

// MaxSecretBytes bounds a value. A keyring takes each part of a long one slowly.
const MaxSecretBytes = 64 << 10

func (k Keys) providers() []configinfo.Provider {
	tester, _, ok := configinfo.Find[configinfo.KeyTester](k.registry)
	if !ok {
		return nil
	}
	return tester.Providers()
}

// List returns the names that Paddock knows, and the providers' that are set.
func (k Keys) List(ctx context.Context) ([]KeyInfo, error) {
	keys, err := k.vault.Keys(ctx)
	hosts := map[string]string{}
	for _, p := range k.providers() {
		address, _ := url.Parse(p.Use.URL)
		for _, name := range p.Use.Names {
			hosts[name] = address.Host
			listed := slices.ContainsFunc(keys, func(key store.Key) bool { return key.Name == name })
			if os.Getenv(name) != "" && !listed {
				keys = append(keys, store.Key{Name: name, Links: []string{}, Hosts: []string{}})
			}
		}
	}
	infos := []KeyInfo{}
	for _, key := range keys {
		info := KeyInfo{
			Name:         key.Name,
			StoredAt:     key.StoredAt,
			Links:        key.Links,
			Hosts:        key.Hosts,
			ProviderHost: hosts[key.Name],
		}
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
		return KeyInfo{Name: name, Source: "environment"}, nil
	}
	return KeyInfo{}, problem.Invalid(suggest.Unknown("key", name, names))
}

// CleanKey returns a value without the space that pasting brings along, or why it is no key.
func CleanKey(value string) (string, error) {
	value = strings.TrimSpace(strings.Trim(strings.TrimSpace(value), "\ufeff\u200b"))
	switch {
	case value == "":
		return "", problem.Invalidf("the value is empty")
	case len(value) > MaxSecretBytes:
		return "", problem.Invalidf("the value is larger than the limit of %d KiB", MaxSecretBytes>>10)
	case strings.ContainsAny(value, "\x00\x01\x1b"):
		return "", problem.Invalidf("the value holds control characters")
	}
	return value, nil
}

// EnvironmentOverrides reports whether runs would get another value than this one, once it is stored.
func EnvironmentOverrides(name, value string) bool {
	other := strings.TrimSpace(os.Getenv(name))
	return other != "" && other != strings.TrimSpace(value)
}

// Set stores a value, as [CleanKey] gives it.
func (k Keys) Set(ctx context.Context, name, value string) error {
	value, err := CleanKey(value)
	if err != nil {
		return err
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

// LinkedTo names the keys that every run of a runtime gets.
func (k Keys) LinkedTo(ctx context.Context, runtimeID string) (names []string, err error) {
	keys, err := k.vault.Keys(ctx)
	for _, key := range keys {
		if slices.Contains(key.Links, runtimeID) {
			names = append(names, key.Name)
		}
	}
	return append(names, broughtFor(ctx, runtimeID)...), err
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
