package saved

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/store"
)

// machineLink is how a key's link to a machine stands among its links: "claude@box", or "@box".
func machineLink(runtimeID, machine string) string { return runtimeID + "@" + machine }

// LinkToMachine lets a key go to a machine, or stops that. With a runtime, it goes with each of
// that runtime's runs. Without, it goes with the runs that would get it here.
func (k Keys) LinkToMachine(ctx context.Context, name, runtimeID, machine string, linked bool) error {
	if _, err := k.find(ctx, name); err != nil {
		return err
	}
	if runtimeID == "" && !linked {
		return k.unlinkMachine(ctx, machine, func(key string) bool { return key == name })
	}
	if runtimeID != "" {
		runtime, err := k.registry.Lookup(runtimeID)
		if err != nil {
			return err
		}
		runtimeID = runtime.Describe().ID
	}
	return k.vault.SetLink(ctx, name, machineLink(runtimeID, machine), linked)
}

// LinkedToMachine names the keys that may go to a machine.
func (k Keys) LinkedToMachine(ctx context.Context, machine string) ([]string, error) {
	keys, err := k.vault.Keys(ctx)
	names := []string{}
	for _, key := range keys {
		if mayGoTo(key, machine) {
			names = append(names, key.Name)
		}
	}
	return names, err
}

func mayGoTo(key store.Key, machine string) bool {
	return slices.ContainsFunc(key.Links, func(link string) bool {
		return strings.HasSuffix(link, machineLink("", machine))
	})
}

// UnlinkMachine stops every key from going to a machine.
func (k Keys) UnlinkMachine(ctx context.Context, machine string) error {
	return k.unlinkMachine(ctx, machine, func(string) bool { return true })
}

func (k Keys) unlinkMachine(ctx context.Context, machine string, matches func(key string) bool) error {
	keys, err := k.vault.Keys(ctx)
	for _, key := range keys {
		for _, link := range key.Links {
			if err == nil && matches(key.Name) && strings.HasSuffix(link, machineLink("", machine)) {
				err = k.vault.SetLink(ctx, key.Name, link, false)
			}
		}
	}
	return err
}
