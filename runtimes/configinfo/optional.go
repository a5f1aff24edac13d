package configinfo

import (
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
)

// A Template is a config to start from.
type Template struct {
	Name   string
	Config runtimes.Config
}

// A Templater is a runtime that has configs for well-known services.
type Templater interface {
	Templates() []Template
}

// A Provider is a model API that has a default name for its key.
type Provider struct {
	ID  string
	Use runtimes.SecretUse
}

// A KeyTest asks whether a service accepts a key.
type KeyTest struct {
	// Name is the key's.
	Name string
	// Base is a config that uses the key. Provider and Address, if set, win over it.
	Base     runtimes.Config
	Provider string
	Address  string
}

// A KeyTester is a runtime that calls model APIs itself, so that its health check tests a key.
type KeyTester interface {
	Providers() []Provider
	// TestConfigs returns the config to check. Where the service may pass that check
	// without any key, keyless is the config that finds out.
	TestConfigs(test KeyTest) (config, keyless runtimes.Config)
}

// Steps are those by which a config makes a request and reads its response.
type Steps struct {
	// Template is rendered with Variables. It is nil if the config has none yet.
	Template  json.RawMessage
	Variables json.RawMessage
	// Transform reads the response or, if there is none, the JSONPaths in Extractor do.
	Transform string
	Extractor map[string]string
}

// A Previewer is a runtime whose steps can be tried one by one.
type Previewer interface {
	Steps(config runtimes.Config, prompt string) (Steps, error)
	// WholeResponse returns the config changed so that a run's answer is the whole response.
	WholeResponse(config runtimes.Config) runtimes.Config
	// CheckTemplate finds a key that the template needs and the config lacks.
	CheckTemplate(config runtimes.Config) error
}

// A SettingsOwner is an agent with settings files into which people paste keys. Its login
// file is not among them, since the user could do nothing about that.
type SettingsOwner interface {
	SettingsFiles(home string, getenv func(name string) string) []string
}

// An Optional runtime is left out of lists unless it is installed. Installed must be quick,
// and start nothing.
type Optional interface {
	Installed(setup runtimes.Setup) bool
}

// IsListed reports whether a runtime belongs in a list that the user has not narrowed to it.
func IsListed(runtime runtimes.Runtime, setup runtimes.Setup) bool {
	optional, ok := runtime.(Optional)
	return !ok || optional.Installed(setup)
}
