package health

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store/keyring"
)

// A KeyOutcome is what became of a key that was given to an agent.
type KeyOutcome struct {
	// Test says whether the provider accepts it, or why that is unknown.
	Test doctor.Check `json:"test"`
	// Warning says why the agent will use another login all the same, if it will.
	Warning string        `json:"warning"`
	Report  doctor.Report `json:"report"`
}

// UseKey tests a key, stores it under one of the names that the agent takes, and links it.
// One that the provider rejects is not stored, so it never replaces one that works.
func (d Doctor) UseKey(ctx context.Context, target, name, value string) (KeyOutcome, error) {
	runtime, _, err := d.resolve(ctx, target, "")
	if err != nil {
		return KeyOutcome{}, err
	}
	described := runtime.Describe()
	if value, err = saved.CleanKey(value); err != nil {
		return KeyOutcome{}, err
	}
	test, err := d.StoreKey(ctx, target, name, value)
	if err != nil {
		return KeyOutcome{}, err
	}
	if err := d.keys.Link(ctx, name, described.ID, true); err != nil {
		return KeyOutcome{}, err
	}
	reports, err := d.Examine(ctx, Exam{}, target)
	outcome := KeyOutcome{Test: test, Report: reports[0]}
	login := loginOf(outcome.Report)
	if saved.EnvironmentOverrides(name, value) {
		outcome.Warning = name + " is also set in your environment, and that one wins. " +
			"Remove it from your shell's profile, and start Paddock again."
	} else if login.Source != "" && login.Source != variableOf(described, name) {
		outcome.Warning = described.Name + " still prefers its other login (" + login.Source + ")."
	}
	return outcome, err
}

// StoreKey tests an agent's key and stores it, unless it is rejected. It links it to nothing.
func (d Doctor) StoreKey(ctx context.Context, target, name, value string) (doctor.Check, error) {
	runtime, opts, err := d.resolve(ctx, target, "")
	if err != nil {
		return doctor.Check{}, err
	}
	if !slices.Contains(guideOf(runtime).Keys, name) {
		return doctor.Check{}, problem.Invalidf("%s takes no key of that name", runtime.Describe().Name)
	}
	if value, err = saved.CleanKey(value); err != nil {
		return doctor.Check{}, err
	}
	if err := keyring.Check(ctx); err != nil {
		return doctor.Check{}, err
	}
	test, err := d.testKey(ctx, runtime, opts.Config, name, value)
	if err != nil {
		return doctor.Check{}, err
	}
	test.Name = name
	test.Detail = redact.New(value).String(test.Detail)
	if test.Reason == doctor.AuthRejected {
		return doctor.Check{}, problem.Invalidf("the key was rejected, so it was not stored. %s", test.Detail)
	}
	return test, d.keys.Set(ctx, name, value)
}

func variableOf(runtime runtimes.Descriptor, key string) string {
	return cmp.Or(runtime.KeyVariables[key], key)
}

// testKey sends the key only where the agent would: to its provider, or to the address that
// the agent is known to use in that one's place. It lists models, which costs nothing.
func (d Doctor) testKey(
	ctx context.Context, runtime runtimes.Runtime, config runtimes.Config, name, value string,
) (doctor.Check, error) {
	described, guide := runtime.Describe(), guideOf(runtime)
	environ := proc.Layer(os.Environ(), runtimes.Env{name: &value})
	registry, err := runtimes.NewRegistry(
		runtimes.Host{Environ: func() []string { return environ }}, d.registry.Runtimes()...)
	if err != nil {
		return doctor.Check{}, err
	}
	opts := runtimes.Options{Config: config, Keys: []string{name}}
	setup, err := registry.Setup(ctx, described.ID, opts)
	if err != nil {
		return doctor.Check{}, err
	}
	report, err := doctor.Examine(ctx, registry, described.ID, doctor.Options{Run: opts})
	if err != nil {
		return doctor.Check{}, err
	}
	tester, testerID, _ := configinfo.Find[configinfo.KeyTester](registry)
	test := configinfo.KeyTest{Name: name, Provider: d.keys.ProviderOf(name)}
	payer := payerOf(report, variableOf(described, name))
	if payer == doctor.Gateway && name == guide.Keys[0] && guide.KeyAddress != "" {
		test.Address = proc.Getenv(setup.Environ, guide.KeyAddress)
	}
	if test.Provider == "" || payer != doctor.APIKey && test.Address == "" {
		return untested("Paddock can't tell where " + described.Name + " would send it."), nil
	}
	testConfig, _ := tester.TestConfigs(test)
	run := runtimes.Options{Config: testConfig, AgreedKeys: []string{name}}
	report, err = doctor.Examine(ctx, registry, testerID, doctor.Options{Run: run, Fresh: true})
	if err != nil {
		return doctor.Check{}, err
	}
	switch first := report.Checks[0]; {
	case first.Status == doctor.OK:
		return doctor.Check{Status: doctor.OK, Detail: "The provider accepts it."}, nil
	case first.Reason == doctor.AuthRejected:
		return first, nil
	default:
		return untested(first.Detail), nil
	}
}

func untested(why string) doctor.Check {
	return doctor.Check{Status: doctor.Unknown, Reason: doctor.AuthUnknown, Detail: "It could not be tested. " + why}
}

// payerOf returns who would pay for the key in a variable, or "" if the agent does not use it.
func payerOf(report doctor.Report, variable string) doctor.Payer {
	if report.Inspection == nil {
		return ""
	}
	for _, login := range report.Inspection.Auth.Items {
		if login.Source == variable {
			return login.Payer
		}
	}
	return ""
}
