package saved

import (
	"cmp"
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
)

// A KeyService says where to test a key. Its zero value leaves that to [Keys.Test].
type KeyService struct {
	Provider string
	Address  string
}

// Test makes the cheapest call that needs the key: to the given service, else to the
// provider whose default name it has, else as the first saved agent that sends it.
func (k Keys) Test(ctx context.Context, name string, service KeyService) (doctor.Check, error) {
	info, err := k.find(ctx, name)
	if err != nil {
		return doctor.Check{}, err
	}
	check, err := k.test(ctx, name, service)
	if err == nil && service == (KeyService{}) { // What another service says of it is no verdict on the key.
		info.recordTest(check)
	}
	return check, err
}

func (k Keys) test(ctx context.Context, name string, service KeyService) (doctor.Check, error) {
	tester, id, ok := configinfo.Find[configinfo.KeyTester](k.registry)
	if !ok {
		return doctor.Check{}, problem.Invalidf("no runtime can test a key")
	}
	test := configinfo.KeyTest{
		Name:     name,
		Provider: cmp.Or(service.Provider, k.ProviderOf(name)),
		Address:  service.Address,
	}
	var opts runtimes.Options
	if service != (KeyService{}) {
		opts.AgreedKeys = []string{name} // The user has just named the address.
	} else if test.Provider == "" {
		var err error
		if test.Base, err = k.configThatUses(ctx, id, name); err != nil {
			return doctor.Check{}, err
		}
	}
	examine := func(config runtimes.Config) (doctor.Report, error) {
		opts.Config = config
		return doctor.Examine(ctx, k.registry, id, doctor.Options{Run: opts, Fresh: true})
	}
	config, keyless := tester.TestConfigs(test)
	report, err := examine(config)
	if err != nil {
		return doctor.Check{}, err
	}
	for _, check := range report.Checks {
		if check.Status != doctor.OK {
			check.Name = name
			return check, nil
		}
	}
	if keyless != nil {
		if report, err := examine(keyless); err == nil && report.Available {
			return doctor.Check{
				Name: name, Status: doctor.Unknown, Reason: doctor.AuthUnknown,
				Detail: "This service lists its models without a key, so only a run can tell.",
			}, nil
		}
	}
	return doctor.Check{Name: name, Status: doctor.OK, Detail: "The provider accepts it."}, nil
}

// ProviderOf returns the provider whose default name this is, or "".
func (k Keys) ProviderOf(name string) string {
	for _, provider := range k.providers() {
		if slices.Contains(provider.Use.Names, name) {
			return provider.ID
		}
	}
	return ""
}

// configThatUses returns that of the first saved agent of a runtime that names the key.
func (k Keys) configThatUses(ctx context.Context, runtimeID, name string) (runtimes.Config, error) {
	agents, err := store.ListSaved[Definition](ctx, k.store, KindAgent)
	if err != nil {
		return nil, err
	}
	runtime, _ := k.registry.Lookup(runtimeID)
	for _, agent := range agents {
		if agent.Value.RuntimeConfig[configinfo.KeysOf(runtime).Secret] == name {
			return agent.Value.RuntimeConfig, nil
		}
	}
	return nil, problem.Invalidf("Paddock can't tell whose key %s is: save an agent that uses it, and test again", name)
}

// ProviderRows says which providers have a key, without opening the keyring.
func (k Keys) ProviderRows(ctx context.Context) (rows []doctor.Check) {
	infos, _ := k.List(ctx)
	for _, provider := range k.providers() {
		i := slices.IndexFunc(infos, func(info KeyInfo) bool {
			return info.Source != "" && slices.Contains(provider.Use.Names, info.Name)
		})
		if i >= 0 {
			rows = append(rows, infos[i].doctorRow(provider.ID))
			continue
		}
		rows = append(rows, doctor.Check{
			Name: provider.ID, Status: doctor.Info, Reason: doctor.AuthMissing,
			Detail: "No key", Fix: "paddock keys set " + provider.Use.Names[0],
		})
	}
	return rows
}
