package saved

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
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
	// Address is the service that it would post prompts to, if its config has a url.
	Address string `json:"address"`
	// Transforms would run in the sandbox.
	Transforms []string `json:"transforms"`
	// APIs are those whose tools it could call, with their keys.
	APIs []string `json:"apis"`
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
	review := Review{Variables: []string{}, Keys: append([]string{}, d.Keys...), Sends: []Send{}, Literals: []string{}, Transforms: []string{}}
	review.APIs = append([]string{}, d.APIs...)
	for _, use := range d.transforms() {
		review.Transforms = append(review.Transforms, use.name)
	}
	redactor := a.store.Known().Redactor()
	for _, names := range [][]string{review.Keys, review.APIs, review.Transforms} {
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
				review.Sends = append(review.Sends, Send{name, redactor.String(use.URL), use.Host()})
			}
		}
		address, _ := d.RuntimeConfig["url"].(string)
		review.Address = redactor.String(address)
	} else if _, sandboxed := runtime.(runtimes.TransformUser); !sandboxed {
		review.Command, review.Variables = commandOf(runtime.Describe().ID, d.RuntimeConfig)
		review.Command = redactor.String(review.Command)
	}
	return review
}

// commandOf outlines what a runtime that starts a program would start.
func commandOf(runtimeID string, raw runtimes.Config) (command string, variables []string) {
	var config struct {
		Python   string   `json:"python"`
		Callable string   `json:"callable_path"`
		Program  string   `json:"binary_path"`
		Shell    string   `json:"shell"`
		Command  string   `json:"command"`
		Args     []string `json:"args"`
		Extra    []string `json:"extra_args"`
		Env      runtimes.Env
	}
	_ = raw.Decode(&config) // Check reports what doesn't fit.
	words := slices.DeleteFunc([]string{config.Program, config.Shell, config.Command, config.Python, config.Callable}, func(word string) bool { return word == "" })
	if len(words) == 0 {
		words = []string{runtimeID}
	}
	args := slices.Concat(config.Args, config.Extra)
	for i, arg := range args {
		if holdsLiteral(args[max(i-1, 0)], arg) {
			arg = redact.Mark
		}
		words = append(words, quotedWord(arg))
	}
	variables = []string{}
	for _, name := range slices.Sorted(maps.Keys(config.Env)) {
		if value := config.Env[name]; value != nil {
			variables = append(variables, name+"="+quotedWord(*value))
		}
	}
	return strings.Join(words, " "), variables
}

// quotedWord shows where a word ends, if that is not plain.
func quotedWord(word string) string {
	if word == "" || strings.ContainsAny(word, " \t\r\n\"") {
		return strconv.Quote(word)
	}
	return word
}
