package saved

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Agents keeps definitions by name.
type Agents struct {
	store    *store.Store
	registry *runtimes.Registry
	keys     Keys
}

func (a Agents) collection() collection[Definition] {
	return collection[Definition]{store: a.store, kind: KindAgent}
}

// List returns the saved agents.
func (a Agents) List(ctx context.Context) ([]Definition, error) { return a.collection().list(ctx) }

// Get returns one.
func (a Agents) Get(ctx context.Context, name string) (Definition, error) {
	saved, err := a.collection().get(ctx, name)
	return saved.Value, err
}

// Remove removes one. Its sessions and its keys stay.
func (a Agents) Remove(ctx context.Context, name string) error {
	return a.collection().remove(ctx, name)
}

// Check returns what is wrong with a definition, leaving its secrets aside.
func (a Agents) Check(ctx context.Context, d Definition) error {
	if d.RuntimeID == "" {
		return problem.Invalidf("runtime_id is required")
	}
	if err := a.registry.CheckConfig(d.RuntimeID, d.RuntimeConfig); err != nil {
		return err
	}
	for _, name := range d.Keys {
		if err := a.keys.CheckName(name); err != nil {
			return err
		}
	}
	runtime, _ := a.registry.Lookup(d.RuntimeID)
	if slices.ContainsFunc(a.Review(d).Sends, func(send Send) bool { return send.Name == redact.Mark }) {
		return problem.Invalidf("runtime_config.auth: give a secret by its name, such as MY_API_KEY, " +
			"and not by its value")
	}
	if len(d.APIs) > 0 && !(Catalog{a.registry}).Describe(ctx, d).TakesAPIs {
		return problem.Invalidf("apis: %s can't be offered tools", d.RuntimeID)
	}
	if err := a.checkNeeds(ctx, d); err != nil {
		return err
	}
	env, _ := d.RuntimeConfig["env"].(map[string]any)
	for name := range env {
		if err := checkVariableName("runtime_config.env", name); err != nil {
			return err
		}
	}
	validator, ok := runtime.(runtimes.Validator)
	if !ok {
		return nil
	}
	request := runtimes.Request{
		Setup: runtimes.Setup{Config: d.RuntimeConfig, Environ: os.Environ()},
		Input: runtimes.Input{Text: TestPrompt},
	}
	err := validator.Validate(request)
	request.PermissionMode = neededMode(runtime.Capabilities(ctx, request.Setup))
	if err != nil && request.PermissionMode != "" {
		err = validator.Validate(request)
	}
	return problem.Invalid(err)
}

// neededMode is the most careful mode of an agent that can't ask, else "".
func neededMode(can runtimes.Capabilities) runtimes.PermissionMode {
	if can.Permissions || len(can.PermissionModes) == 0 {
		return ""
	}
	return can.PermissionModes[0]
}

// SaveOptions holds what the user has agreed to besides the saving.
type SaveOptions struct {
	Replace bool `json:"replace,omitempty"`
	// MoveSecrets moves secrets in plain text to the keyring. Without it they are refused.
	MoveSecrets bool `json:"moveSecrets,omitempty"`
	// KeepTrust leaves the trust in a project's folder as it is.
	KeepTrust bool `json:"keepTrust,omitempty"`
}

// Save saves a definition. Show its Review first: saving agrees to the hosts there.
func (a Agents) Save(ctx context.Context, d Definition, opts SaveOptions) error {
	d, literals := a.keys.withoutLiterals(d.anchored("."))
	if err := a.keys.refuseSecrets(d.withoutConfig()); err != nil {
		return err
	}
	if err := a.collection().checkName(ctx, d.Name, opts.Replace); err != nil {
		return err
	}
	if len(namesOf(literals)) < len(literals) { // Before Check, which may quote a transform or a key of the config.
		return a.keys.adopt(ctx, literals, false)
	}
	if err := a.Check(ctx, d); err != nil {
		return err
	}
	runtime, _ := a.registry.Lookup(d.RuntimeID)
	d.RuntimeID = runtime.Describe().ID
	if err := a.keys.adopt(ctx, literals, opts.MoveSecrets); err != nil {
		return err
	}
	if err := a.keys.agreeTo(ctx, a.Review(d).Sends); err != nil {
		return err
	}
	return a.collection().put(ctx, d.Name, d)
}

// TestPrompt is harmless to a model and to a shell.
const TestPrompt = "echo ok"

// Templates are starting points for well-known model services. Each still needs
// its model_id.
var Templates = []Definition{
	compatible("ollama", "http://localhost:11434/v1", nil),
	compatible("llama.cpp", "http://localhost:8080/v1", nil),
	compatible("lm-studio", "http://localhost:1234/v1", nil),
	compatible("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
	compatible("groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
	compatible("mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
	compatible("deepseek", "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
	{Name: "ollama-generate", RuntimeID: "http", RuntimeConfig: runtimes.Config{
		"url":                "http://localhost:11434/api/generate",
		"request_template":   json.RawMessage(`{"model":"{{ runtime_config.model_id }}","prompt":"{{ prompt_xml }}","stream":false}`),
		"response_extractor": json.RawMessage(`{"output":"$.response","tokens_used":"$.eval_count"}`),
	}},
}

func compatible(name, address string, key any) Definition {
	return Definition{Name: name, RuntimeID: ModelAPI, RuntimeConfig: runtimes.Config{"provider": "openai-compat", "base_url": address, "api_key_env": key}}
}

// TestOptions checks a definition, and returns the options for a test run of it, with
// nothing allowed. They agree to the hosts in its Review.
func (a Agents) TestOptions(ctx context.Context, d Definition) (runtimes.Options, error) {
	d = d.anchored(".")
	if err := a.keys.refuseSecrets(d.withoutConfig()); err != nil {
		return runtimes.Options{}, err
	}
	if key, _ := d.RuntimeConfig["api_key_env"].(string); a.keys.holdsSecret(key) {
		return runtimes.Options{}, problem.Invalidf("runtime_config.api_key_env: expected the name of a secret, and not the key itself")
	}
	if err := a.Check(ctx, d); err != nil {
		return runtimes.Options{}, err
	}
	id := Catalog{a.registry}.Describe(ctx, d).ID
	linked, linksErr := a.keys.LinkedTo(ctx, id)
	defaults, settingsErr := Settings{store: a.store, registry: a.registry}.Defaults(ctx, id)
	if err := errors.Join(linksErr, settingsErr, a.checkAPIKeys(ctx, d.APIs)); err != nil {
		return runtimes.Options{}, err
	}
	opts := d.Under(runtimes.Options{Keys: linked})
	opts.Config = MergeConfigs(defaults.Config, opts.Config)
	for _, send := range a.Review(d).Sends {
		opts.AgreedKeys = append(opts.AgreedKeys, send.Name)
	}
	if d.RuntimeConfig["extra_args"] == nil { // Those may choose a mode themselves.
		opts.PermissionMode = neededMode(Catalog{a.registry}.Describe(ctx, d).Capabilities)
	}
	return opts, nil
}
