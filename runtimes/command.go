package runtimes

import (
	"context"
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
	commands := []Command{}
	lister, ok := s.runtime.Runtime.(CommandLister)
	if !ok || !s.can.Commands {
		return commands, nil
	}
	listed, err := lister.Commands(ctx, s.setup, s.trusted())
	if err != nil {
		return nil, err
	}
	for _, command := range listed {
		command.Description = s.Redact(command.Description)
		command.ArgumentHint = s.Redact(command.ArgumentHint)
		commands = append(commands, command)
	}
	return commands, nil
}

// trusted reports whether the user trusts the folder, here or in the agent's own settings.
func (s *Session) trusted() bool {
	reader, ok := s.runtime.Runtime.(ProjectReader)
	if !ok || s.options.Trusted || s.options.Distrusted {
		return s.options.Trusted
	}
	return reader.Project(s.setup).Trusted
}
