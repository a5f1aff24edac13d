package saved

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

// A Review is what a definition would do, for the user to see before it is saved.
type Review struct {
	// Command is what it would start, if anything.
	Command string `json:"command"`
	// Variables are those that it sets for that, which may redirect or replace a program.
	Variables []string `json:"variables"`
	// Keys are the secrets that the process would get.
	Keys  []string `json:"keys"`
	Sends []Send   `json:"sends"`
	// Address is the service that it would post prompts to, if its config names one.
	Address string `json:"address"`
	// Transforms would run in the sandbox.
	Transforms []string `json:"transforms"`
	// APIs are those whose tools it could call, with their keys.
	APIs []string `json:"apis"`
	// Permissions are what it could do without asking.
	Permissions []string `json:"permissions"`
	// Literals are the places at which it holds a secret in plain text.
	Literals []string `json:"literals"`
}

// A Send is a secret going to an address.
type Send struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Host is set where that needs the user's agreement.
	Host string `json:"host"`
}

// Review copes with a definition that is incomplete, and shows no secret.
func (a Agents) Review(d Definition) Review {
	d, literals := a.keys.withoutLiterals(d)
	review := Review{
		Variables:   []string{},
		Keys:        append([]string{}, d.Keys...),
		Sends:       []Send{},
		Transforms:  []string{},
		APIs:        append([]string{}, d.APIs...),
		Permissions: d.Permissions(),
		Literals:    []string{},
	}
	for _, use := range a.transformsOf(d) {
		review.Transforms = append(review.Transforms, use.name)
	}
	redactor := a.store.Known().Redactor()
	for _, names := range [][]string{review.Keys, review.APIs, review.Transforms, review.Permissions} {
		for i, name := range names {
			names[i] = redactor.String(name)
		}
	}
	for _, literal := range literals {
		review.Literals = append(review.Literals, literal.place)
	}
	runtime, err := a.registry.Lookup(d.RuntimeID)
	if err != nil {
		return review
	}
	if sender, ok := runtime.(runtimes.SecretSender); ok {
		for _, use := range sender.SecretUses(d.RuntimeConfig) {
			for _, name := range use.Names {
				if !a.keys.isName(name) {
					name = redact.Mark
				}
				send := Send{Name: name, URL: redactor.String(use.URL), Host: use.Host()}
				review.Sends = append(review.Sends, send)
			}
		}
		address, _ := d.RuntimeConfig[configinfo.KeysOf(runtime).Address].(string)
		review.Address = redactor.String(address)
	} else if _, sandboxed := runtime.(runtimes.TransformUser); !sandboxed {
		review.Command = redactor.String(commandOf(runtime, d.RuntimeConfig))
		review.Variables = variablesOf(d.RuntimeConfig)
	}
	return review
}

// commandOf outlines what a runtime that starts a program would start.
func commandOf(runtime runtimes.Runtime, config runtimes.Config) string {
	keys := configinfo.KeysOf(runtime)
	var words []string
	for _, key := range keys.Command {
		if word, _ := config[key].(string); word != "" {
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		words = []string{runtime.Describe().ID}
	}
	var args []string
	for _, key := range keys.Args {
		args = append(args, decodeKey[[]string](config, key)...)
	}
	for i, arg := range args {
		if holdsLiteral(args[max(i-1, 0)], arg) {
			arg = redact.Mark
		}
		words = append(words, quotedWord(arg))
	}
	return strings.Join(words, " ")
}

func variablesOf(config runtimes.Config) []string {
	env := decodeKey[runtimes.Env](config, configinfo.EnvKey)
	variables := []string{}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if value := env[name]; value != nil {
			variables = append(variables, name+"="+quotedWord(*value))
		}
	}
	return variables
}

// decodeKey returns as much of a value as fits. Check reports the rest.
func decodeKey[T any](config runtimes.Config, key string) (value T) {
	doc, _ := json.Marshal(config[key])
	_ = json.Unmarshal(doc, &value)
	return value
}

// quotedWord shows where a word ends, if that is not plain.
func quotedWord(word string) string {
	if word == "" || strings.ContainsAny(word, " \t\r\n\"") {
		return strconv.Quote(word)
	}
	return word
}
