package saved

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/store"
)

// Settings are the user's defaults for runs.
type Settings struct {
	store    *store.Store
	registry *runtimes.Registry
}

// A Setting has an empty Value where it is not set.
type Setting struct {
	Name        string `json:"name"`
	Value       string `json:"value"`
	Description string `json:"description"`
}

// The names of the settings.
const (
	SettingPrefix        = "default." // In the store.
	SettingMode          = "permission_mode"
	SettingTimeout       = "timeout"
	SettingOnLimit       = "on_limit"
	SettingOnLimitBilled = "on_limit_billed"
)

// ModelSetting names the setting for a runtime's default model.
func ModelSetting(runtimeID string) string { return runtimeID + "." + configinfo.ModelKey }

// ProgramSetting names the one that pins an agent's install.
func ProgramSetting(runtimeID string) string { return runtimeID + "." + configinfo.ProgramKey }

// List returns the settings, but for the empty ones of untested agents that are not installed.
func (s Settings) List(ctx context.Context) ([]Setting, error) {
	setup := runtimes.Setup{Environ: os.Environ()}
	hidden := map[string]bool{}
	for _, runtime := range s.registry.Runtimes() {
		hidden[runtime.Describe().ID] = !configinfo.IsListed(runtime, setup)
	}
	settings, err := s.all(ctx)
	return slices.DeleteFunc(settings, func(setting Setting) bool {
		id, _, _ := strings.Cut(setting.Name, ".")
		return hidden[id] && setting.Value == ""
	}), err
}

func (s Settings) all(ctx context.Context) ([]Setting, error) {
	settings := []Setting{
		{Name: SettingMode, Description: "ask, accept-edits, plan or bypass. By default, the agent's own setting."},
		{Name: SettingTimeout, Description: "A limit for every run, such as 30m. By default, none."},
		{Name: SettingOnLimit, Description: "At a usage limit: fail (the default), wait, or an agent to hand over to."},
		{Name: SettingOnLimitBilled, Description: "true lets on_limit hand a subscription's work to a billed key."},
		{Name: SettingBudget, Description: "US dollars for a month. Paddock warns from 80%, and stops nothing."},
		{Name: SettingSnapshots, Description: "false turns off the snapshots that diff and undo need."},
		{Name: SettingSnapshotLimit, Description: "The disk space for snapshots, such as 20GB. By default, 5GB."},
	}
	for _, runtime := range s.registry.Runtimes() {
		described := runtime.Describe()
		var schema struct {
			Properties map[string]struct{ Description string }
		}
		_ = json.Unmarshal(described.ConfigSchema, &schema) // The registry has compiled it.
		// These keys can have a default, since neither can hold a secret.
		for _, key := range []string{configinfo.ModelKey, configinfo.KeysOf(runtime).Program} {
			if property, ok := schema.Properties[key]; ok {
				settings = append(settings, Setting{Name: described.ID + "." + key, Description: property.Description})
			}
		}
	}
	values, err := s.store.Settings(ctx, SettingPrefix)
	for i := range settings {
		settings[i].Value = values[settings[i].Name]
	}
	return settings, err
}

// Get returns one setting.
func (s Settings) Get(ctx context.Context, name string) (Setting, error) {
	settings, err := s.all(ctx)
	var names []string
	for _, setting := range settings {
		names = append(names, setting.Name)
		if setting.Name == name {
			return setting, err
		}
	}
	return Setting{}, problem.Invalid(suggest.Unknown("setting", name, names))
}

// Set checks and stores a value. An empty one restores the default.
func (s Settings) Set(ctx context.Context, name, value string) error {
	if _, err := s.Get(ctx, name); err != nil {
		return err
	}
	if s.store.Known().Redactor().String(value) != value {
		return problem.Invalidf("that looks like a secret, which no setting holds")
	}
	value, err := checkSetting(name, strings.TrimSpace(value))
	if name == SettingOnLimit && value != "" {
		err = s.checkOnLimit(ctx, value)
	}
	if err != nil {
		return problem.Invalid(err)
	}
	return s.store.SetSetting(ctx, SettingPrefix+name, value)
}

func checkSetting(name, value string) (string, error) {
	switch _, key, _ := strings.Cut(name, "."); {
	case value == "":
	case name == SettingMode:
		return value, suggest.Check("permission mode", runtimes.PermissionMode(value), PermissionModes)
	case name == SettingOnLimit:
	case name == SettingBudget:
		amount, err := ParseBudget(value)
		return strconv.FormatFloat(amount, 'f', -1, 64), err
	case name == SettingSnapshotLimit:
		_, err := parseSnapshotLimit(value)
		return value, err
	case name == SettingOnLimitBilled || name == SettingSnapshots:
		return value, suggest.Check("value", value, []string{"true", "false"})
	case name == SettingTimeout:
		_, err := timeparse.ParseDuration(value)
		return value, err
	case key != configinfo.ModelKey && filepath.Base(value) != value && value[0] != '~':
		return filepath.Abs(value) // Later runs start from other folders.
	}
	return value, nil
}

// PermissionModes lists them all.
var PermissionModes = []runtimes.PermissionMode{
	runtimes.ModeAsk, runtimes.ModeAcceptEdits, runtimes.ModePlan, runtimes.ModeBypass,
}

// Defaults returns the settings for one runtime as options.
func (s Settings) Defaults(ctx context.Context, runtimeID string) (runtimes.Options, error) {
	values, err := s.store.Settings(ctx, SettingPrefix)
	opts := runtimes.Options{Config: runtimes.Config{}, PermissionMode: runtimes.PermissionMode(values[SettingMode])}
	opts.Timeout, _ = time.ParseDuration(values[SettingTimeout])
	for name, value := range values {
		if key, ok := strings.CutPrefix(name, runtimeID+"."); ok {
			opts.Config[key] = value
		}
	}
	return opts, err
}
