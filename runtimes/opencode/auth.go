package opencode

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// findLogins lists a login for each provider that has models on offer, and puts
// that of the default model first.
func (b Brand) findLogins(f *agentcli.Findings, setup runtimes.Setup, layers []settings) {
	file := filepath.Join(b.dataDir(setup), "auth.json")
	stored := jsonc.As[map[string]struct{ Type string }](f.Read(file))
	names := slices.Sorted(maps.Keys(stored))
	for _, model := range f.Models.Items {
		if name, _, _ := strings.Cut(model.ID, "/"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	preferred := ""
	for _, layer := range layers {
		preferred, _, _ = strings.Cut(cmp.Or(layer.Model, preferred), "/")
	}
	if preferred != "" && !slices.Contains(names, preferred) && f.Models.Status == doctor.OK && f.OtherModels == "" {
		f.Auth = doctor.Known[doctor.Login]()
		const format = "Run `paddock login %s` for %s, the provider of the model in %s's settings."
		f.SignIn = fmt.Sprintf(format, b.Agent.Command, preferred, b.Agent.Name)
		return
	}

	var first, others, unpaid []doctor.Login
	for _, name := range names {
		login := b.loginOf(name, setup, layers)
		if kind := stored[name].Type; kind != "" && login.Payer != doctor.Gateway {
			login.Source = file
			login.Payer = payerOf(name, doctor.APIKey)
			if kind == "oauth" {
				login.Payer = doctor.Subscription
			}
		}
		switch {
		case name == preferred:
			first = append(first, login)
		case login.Source == "":
			unpaid = append(unpaid, login)
		default:
			others = append(others, login)
		}
	}
	if len(names) > 0 {
		f.Auth = doctor.Known(slices.Concat(first, others, unpaid)...)
	}
}

var reference = lazyregexp.New(`^\{env:(\w+)\}$`)

// loginOf tells a provider's login from the settings and the variables.
func (b Brand) loginOf(name string, setup runtimes.Setup, layers []settings) doctor.Login {
	login := doctor.Login{Method: name, Payer: doctor.UnknownPayer}
	variables := []string{strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_API_KEY"}
	if name == "google" {
		variables = append(variables, "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
	}
	gateway := ""
	for _, layer := range layers {
		own := layer.Provider[name]
		variables = append(variables, own.Env...)
		if own.Options.BaseURL != "" {
			gateway = layer.source
		}
		if found := reference().FindStringSubmatch(own.Options.APIKey); found != nil {
			variables = append(variables, found[1])
		} else if own.Options.APIKey != "" {
			login.Source = layer.source
		}
	}
	for _, variable := range slices.Backward(variables) {
		if login.Source == "" && proc.Getenv(setup.Environ, variable) != "" {
			login.Source = variable
		}
	}
	switch {
	case gateway != "":
		login.Payer, login.Source = doctor.Gateway, cmp.Or(login.Source, gateway)
	case login.Source != "":
		login.Payer = payerOf(name, doctor.APIKey)
	case name == b.Agent.Command:
		login.Method = b.Agent.Name + "'s free models"
	default:
		login.Payer = payerOf(name, doctor.UnknownPayer)
	}
	return login
}

func payerOf(name string, otherwise doctor.Payer) doctor.Payer {
	switch {
	case name == "amazon-bedrock":
		return doctor.Bedrock
	case strings.HasPrefix(name, "google-vertex"):
		return doctor.Vertex
	default:
		return otherwise
	}
}
