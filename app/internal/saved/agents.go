package saved

import (
	"context"
	"os"
	"slices"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/store"
)

// Agents keeps definitions by name.
type Agents struct {
	store      *store.Store
	registry   *runtimes.Registry
	keys       Keys
	transforms Transforms
	apis       APIs
}

func (a Agents) collection() collection[Definition] {
	return collection[Definition]{store: a.store, kind: KindAgent}
}

// List returns the saved agents, after any that were brought.
func (a Agents) List(ctx context.Context) ([]Definition, error) {
	own, err := a.collection().list(ctx)
	return slices.Insert(own, 0, brought(ctx).Agents...), err
}

// Get returns one.
func (a Agents) Get(ctx context.Context, name string) (Definition, error) {
	agents, err := a.List(ctx)
	if err != nil {
		return Definition{}, err
	}
	return findByName(KindAgent, name, agents, func(d Definition) string { return d.Name })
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
	info := NewCatalog(a.registry).Describe(ctx, d)
	if err := d.checkOptions(info.Capabilities); err != nil {
		return err
	}
	if len(d.APIs) > 0 && !info.TakesAPIs {
		return problem.Invalidf("apis: %s can't be offered tools", d.RuntimeID)
	}
	if err := a.checkNeeds(ctx, d); err != nil {
		return err
	}
	for name := range configinfo.Env(d.RuntimeConfig) {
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
	request.PermissionMode = neededMode(info.Capabilities)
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
	// Permissions are those in an agent's [Review] that the user has seen or typed.
	Permissions []string `json:"permissions,omitempty"`
}

// Save saves a definition. Show its Review first: saving agrees to the hosts there.
func (a Agents) Save(ctx context.Context, d Definition, opts SaveOptions) error {
	d, literals := a.keys.withoutLiterals(a.anchored(d, "."))
	if err := a.keys.refuseSecrets(d.withoutConfig()); err != nil {
		return err
	}
	if err := d.refusePastedKeys(); err != nil {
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
	if err := a.checkAgreed(ctx, d, opts.Permissions); err != nil {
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

// ForTest checks a definition, and returns it without its permissions and tools, with the
// options for a test run. They agree to the hosts in its Review.
func (a Agents) ForTest(ctx context.Context, d Definition) (_ Definition, opts runtimes.Options, _ error) {
	d = a.anchored(d, ".")
	if err := a.checkUnsaved(ctx, d); err != nil {
		return d, opts, err
	}
	if err := a.checkAPIKeys(ctx, d.APIs); err != nil {
		return d, opts, err
	}
	for _, send := range a.Review(d).Sends {
		opts.AgreedKeys = append(opts.AgreedKeys, send.Name)
	}
	if !configinfo.HasArgs(d.RuntimeConfig) { // Arguments may choose a mode themselves.
		opts.PermissionMode = neededMode(NewCatalog(a.registry).Describe(ctx, d).Capabilities)
	}
	d.PermissionMode = ""
	d.AllowedTools = nil
	d.APIs = nil
	return d, opts, nil
}

// checkUnsaved is Check for a definition that may still hold secrets, which no error may quote.
func (a Agents) checkUnsaved(ctx context.Context, d Definition) error {
	if err := a.keys.refuseSecrets(d.withoutConfig()); err != nil {
		return err
	}
	runtime, _ := a.registry.Lookup(d.RuntimeID)
	key := configinfo.KeysOf(runtime).Secret
	if name, _ := d.RuntimeConfig[key].(string); a.keys.holdsSecret(name) {
		return problem.Invalidf("runtime_config.%s: expected the name of a secret, and not the key itself", key)
	}
	return a.Check(ctx, d)
}
