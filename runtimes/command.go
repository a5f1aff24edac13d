package runtimes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/suggest"
)

// A Command is what a person can type after a "/": one of the agent's own, one that
// the user wrote, or a skill.
type Command struct {
	// Name has no "/".
	Name        string `json:"name"`
	Description string `json:"description"`
	// ArgumentHint says what may follow the name, such as "[file]".
	ArgumentHint string `json:"argumentHint,omitempty"`
	// Aliases are other names for it.
	Aliases []string `json:"aliases,omitempty"`
	// Unavailable says why a command of the agent's can't work in a session. It is then
	// refused with that reason, and left out of [Session.Commands].
	Unavailable string `json:"unavailable,omitempty"`
}

// A CommandLister is a Runtime with [Capabilities.Commands].
type CommandLister interface {
	// Commands lists what a run with this setup would have. It is called for completion
	// and before each command, so it should cache. It calls no model, and starts none of
	// the folder's hooks or servers.
	Commands(ctx context.Context, setup Setup, trusted bool) ([]Command, error)
}

// Commands lists the commands that an [Input] with Expand may start with. The list is
// empty for a runtime without [Capabilities.Commands].
func (s *Session) Commands(ctx context.Context) ([]Command, error) {
	listed, err := s.listCommands(ctx)
	if err != nil {
		return nil, err
	}
	commands := []Command{}
	for _, command := range listed {
		command.Description = s.Redact(command.Description)
		command.ArgumentHint = s.Redact(command.ArgumentHint)
		if command.Unavailable == "" {
			commands = append(commands, command)
		}
	}
	return commands, nil
}

func (s *Session) listCommands(ctx context.Context) ([]Command, error) {
	lister, ok := s.runtime.Runtime.(CommandLister)
	if !ok || !s.can.Commands {
		return nil, nil
	}
	commands, err := lister.Commands(ctx, s.setup, s.trusted())
	if err == nil {
		return commands, nil
	}
	failure := Error{Code: CodeProcessError, Message: err.Error()}
	if typed, ok := errors.AsType[*Error](err); ok {
		failure = *typed
	}
	failure.Message = s.Redact("The commands of " + s.runtime.Name + " could not be listed. " + failure.Message)
	return nil, &failure
}

// trusted reports whether the user trusts the folder, here or in the agent's own settings.
func (s *Session) trusted() bool {
	reader, ok := s.runtime.Runtime.(ProjectReader)
	if !ok || s.options.Trusted || s.options.Distrusted {
		return s.options.Trusted
	}
	return reader.Project(s.setup).Trusted
}

var commandPattern = lazyregexp.New(`(?s)^/([\pL\pN_][\pL\pN_:.-]*)(?:\s+(.*))?$`)

// commandOf returns the command that an input starts with, if any, and refuses an unknown
// one. For a runtime that takes no conversation, such as a shell, all input is text.
func (s *Session) commandOf(ctx context.Context, input Input) (name, arguments string, _ error) {
	if !input.Expand || !s.can.Commands && !s.can.FileMentions {
		return "", "", nil
	}
	match := commandPattern().FindStringSubmatch(input.Text)
	if match == nil {
		return "", "", nil
	}
	commands, err := s.listCommands(ctx)
	if err != nil {
		return "", "", err
	}
	typed := match[1]
	command, found := findCommand(commands, typed)
	switch {
	case found && command.Unavailable != "":
		return "", "", invalid(fmt.Errorf("/%s can't be used here: %s", typed, command.Unavailable))
	case found:
		return command.Name, strings.TrimSpace(match[2]), nil
	}
	if _, err := os.Lstat("/" + strings.TrimRight(typed, ".:")); err == nil {
		return "", "", nil // As in "/tmp is full".
	}
	err = unknownCommand(s.runtime.Name, typed, commands)
	if reader, ok := s.runtime.Runtime.(ProjectReader); ok && !s.trusted() && len(reader.Project(s.setup).Files) > 0 {
		err = fmt.Errorf("%w. If it is one of this folder's own commands, trust the folder first", err)
	}
	return "", "", invalid(err)
}

// findCommand prefers a name to another command's alias.
func findCommand(commands []Command, typed string) (found Command, ok bool) {
	for _, command := range commands {
		if command.Name == typed {
			return command, true
		}
		if !ok && slices.Contains(command.Aliases, typed) {
			found, ok = command, true
		}
	}
	return found, ok
}

func unknownCommand(runtime, typed string, commands []Command) error {
	var known []string
	for _, command := range commands {
		if command.Unavailable == "" {
			known = append(append(known, command.Name), command.Aliases...)
		}
	}
	const escape = "To send it as text, start with a space"
	if nearest, ok := suggest.Nearest(typed, known); ok {
		return fmt.Errorf("%s has no command /%s: did you mean /%s? %s", runtime, typed, nearest, escape)
	}
	return fmt.Errorf("%s has no command /%.200s. %s", runtime, typed, escape)
}
