package service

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
	d, literals := withoutLiterals(d)
	review := Review{Variables: []string{}, Keys: append([]string{}, d.Keys...), Sends: []Send{}, Literals: []string{}}
	redactor := redact.New()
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
				review.Sends = append(review.Sends, Send{name, redactor.String(use.URL), use.Host()})
			}
		}
		return review
	}
	var config struct {
		Program string   `json:"binary_path"`
		Shell   string   `json:"shell"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
		Extra   []string `json:"extra_args"`
		Env     runtimes.Env
	}
	_ = d.RuntimeConfig.Decode(&config) // Check reports what doesn't fit.
	words := slices.DeleteFunc([]string{config.Program, config.Shell, config.Command}, func(word string) bool { return word == "" })
	if len(words) == 0 {
		words = []string{runtime.Describe().ID}
	}
	args := slices.Concat(config.Args, config.Extra)
	for i, arg := range args {
		if holdsLiteral(args[max(i-1, 0)], arg) {
			arg = redact.Mark
		}
		if arg == "" || strings.ContainsAny(arg, " \t\n\"") {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	review.Command = redactor.String(strings.Join(words, " "))
	for _, name := range slices.Sorted(maps.Keys(config.Env)) {
		if value := config.Env[name]; value != nil {
			review.Variables = append(review.Variables, name+"="+*value)
		}
	}
	return review
}
