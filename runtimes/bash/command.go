package bash

import (
	"errors"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
)

// markup matches a closing or empty tag anywhere, or a tag at the very start. It
// does not match redirections such as "sort <in >out".
var markup = lazyregexp.New(`</[A-Za-z][\w:.-]*>|<[A-Za-z][\w:.-]*(\s[^<>]*)?/>|^\s*<[A-Za-z?!][^<>]*>`)

// commandOf never runs prose that was written for a model: a prompt with markup
// must say which part is the command.
func commandOf(request runtimes.Request) (string, error) {
	command, prompt := configOf(request.Setup).Command, request.Input.Text
	if command == "" {
		_, rest, opened := strings.Cut(prompt, "<command>")
		inner, _, closed := strings.Cut(rest, "</command>")
		switch {
		case closed:
			command = inner
		case opened:
			return "", errors.New("the prompt's <command> has no </command>")
		case markup().MatchString(prompt):
			return "", errors.New("the prompt has markup but no command: " +
				"put the command between <command> and </command>, or in runtime_config.command")
		default:
			command = prompt
		}
	}
	if strings.TrimSpace(command) == "" {
		return "", errors.New("there is no command to run: give one as the prompt, or in runtime_config.command")
	}
	if strings.ContainsRune(command, 0) {
		return "", errors.New("the command holds a NUL byte")
	}
	return command, nil
}
