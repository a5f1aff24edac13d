package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/store"
)

// A route says how a command goes to another machine.
type route struct {
	// ofSession is set if its first argument names a session, whose machine it then goes to.
	ofSession bool
	// ofAgents is set if its arguments name agents, whose definitions and keys it takes along.
	ofAgents bool
	// follows is set if it waits for a machine that is out of reach.
	follows bool
	// startsHere is set if it reads files and input on this machine, and then goes there by itself.
	startsHere bool
}

var routes = map[string]route{
	"run": {startsHere: true}, "chat": {startsHere: true}, "attach": {ofSession: true, follows: true},
	"answer": {ofSession: true}, "send": {ofSession: true}, "stop": {ofSession: true},
	"diff": {ofSession: true}, "undo": {ofSession: true}, "redo": {ofSession: true},
	"doctor": {ofAgents: true}, "inspect": {ofAgents: true}, "install": {}, "login": {},
	"ps": {}, "worktrees": {}, "trust": {}, "grants": {}, "accounts": {},
}

// addRoutes gives --machine to the commands that can run on another machine.
func (c *cli) addRoutes(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		way, travels := routes[cmd.Name()]
		if !travels {
			continue
		}
		leaves := cmd.Commands()
		if len(leaves) == 0 {
			leaves = append(leaves, cmd)
		}
		for _, leaf := range leaves {
			c.addRoute(leaf, way)
		}
	}
}

func (c *cli) addRoute(cmd *cobra.Command, way route) {
	usage := "do this on the machine of this `name`"
	if way.ofSession {
		usage = "look on the machine of this `name` (default: the session's)"
	}
	name := cmd.Flags().String("machine", "", usage)
	completeFlags(cmd, map[string]cobra.CompletionFunc{"machine": completeMachines})
	here := c.expandingCwd(cmd.RunE)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.served != nil {
			return here(cmd, c.served.Arguments)
		}
		if cmd.Flags().Changed("machine") && *name == "" { // An unset variable must not mean this machine.
			return errors.New("--machine needs a name")
		}
		ref := sessionRef(cmd, way, args)
		if *name == "" && *ref == "" {
			return here(cmd, args)
		}
		if way.ofSession && *ref == "" {
			return errors.New("with --machine, name the session")
		}
		return c.with(func(ctx context.Context, s *service.Services, _ []string) (err error) {
			c.services = s
			c.machine, err = findMachine(ctx, s, *name, ref)
			if err != nil {
				return err
			}
			if way.startsHere && *ref != "" {
				_ = cmd.Flags().Set("resume", *ref)
			}
			if c.machine == nil || way.startsHere {
				return here(cmd, args)
			}
			return c.sendCommand(ctx, s, cmd, way, args)
		})(cmd, args)
	}
}

// expandingCwd gives "~" its meaning on the machine that does the work. A shell leaves that of --cwd=~/shop.
func (c *cli) expandingCwd(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if dir := cmd.Flag("cwd"); dir != nil && c.machine == nil {
			_ = dir.Value.Set(workspace.ExpandHome(dir.Value.String()))
		}
		return run(cmd, args)
	}
}

// sessionRef points at what names the command's session, which may be empty.
func sessionRef(cmd *cobra.Command, way route, args []string) *string {
	if way.ofSession && len(args) > 0 {
		return &args[0]
	}
	if resume := cmd.Flag("resume"); way.startsHere && resume.Value.String() != pickMark {
		return new(resume.Value.String())
	}
	return new("")
}

// findMachine returns nil for this one. It changes ref to what names the session there.
func findMachine(ctx context.Context, s *service.Services, name string, ref *string) (*machines.Machine, error) {
	session, number, isRun := strings.Cut(*ref, ":run")
	var location store.Location
	var err error
	if session != "" {
		location, err = s.History.MachineOf(ctx, session)
		if err != nil {
			return nil, err
		}
	}
	var named *machines.Machine
	if name != "" && !strings.EqualFold(name, store.ThisMachine) {
		named, err = s.Machines.Get(ctx, name)
		if err != nil {
			return nil, err
		}
	}
	if location.Machine == "" {
		return named, nil
	}
	*ref = location.SessionID
	if isRun {
		*ref += ":run" + number
	}
	switch {
	case named != nil && named.Is(ctx, location.Machine):
		return named, nil
	case name != "":
		return nil, problem.Invalidf("that session is on %s: leave out --machine, or hand it over with --from",
			location.Machine)
	}
	machine, err := s.Machines.Get(ctx, location.Machine)
	if err != nil {
		return nil, fmt.Errorf("that session is on another machine: %w", err)
	}
	return machine, nil
}

func (c *cli) sendCommand(
	ctx context.Context, s *service.Services, cmd *cobra.Command, way route, args []string,
) error {
	if cmd.Flags().Changed("api-key") {
		return problem.Invalidf("a key is never stored on another machine. "+
			`Store it here with "paddock keys set NAME", and then: paddock keys link NAME %s --machine %s`,
			args[0], c.machine.Name)
	}
	if err := c.connect(ctx); err != nil {
		return err
	}
	if way.ofAgents {
		var err error
		ctx, err = c.machine.BringFor(ctx, saved.Need{Targets: namedOrAll(ctx, s, args)})
		if err != nil {
			return err
		}
	}
	remote := c.newRemoteCommand(args)
	remote.request.Follows = way.follows
	remote.takesCodes = cmd.Name() == "login"
	return remote.run(ctx)
}

func namedOrAll(ctx context.Context, s *service.Services, names []string) []string {
	if len(names) > 0 {
		return names
	}
	for _, subject := range s.Doctor.Subjects(ctx) {
		names = append(names, subject.ID)
	}
	return names
}

// connect reaches the command's machine. Only on a terminal does it offer to update Paddock there.
func (c *cli) connect(ctx context.Context) error {
	dialogue := c.dialogue(c.machine.Name, false)
	if c.findPerson() == nil {
		dialogue.Agree = nil
	}
	err := c.machine.Connect(ctx, dialogue)
	if cause, ok := errors.AsType[*link.Error](err); ok && cause.Reason == link.NotInstalled {
		return fmt.Errorf("%s does not have this version of Paddock. To put it there: paddock machines update %[1]s",
			c.machine.Name)
	}
	return err
}
