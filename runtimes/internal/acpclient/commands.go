package acpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// An agent lists its commands only for an open session, which would start the folder's
// hooks and servers. So they are found another way, and each run adds those that it sees.

const (
	// announcementWait is how long an agent has to list its commands. One with none says nothing.
	announcementWait = 2 * time.Second
	rememberFor      = 7 * 24 * time.Hour
)

// Commands implements [runtimes.CommandLister].
func (r Runtime) Commands(ctx context.Context, setup runtimes.Setup, trusted bool) ([]runtimes.Command, error) {
	var commands, seen []runtimes.Command
	var err error
	if r.ListCommands != nil {
		commands = r.ListCommands(setup, trusted)
	} else {
		ask := func() ([]runtimes.Command, error) { return r.askForCommands(ctx, setup) }
		commands, err = r.Agent.CachedCommands(ctx, setup, trusted, nil, ask)
	}
	r.seenCommands(setup, trusted).Get(rememberFor, &seen)
	for _, command := range seen {
		if !hasCommand(commands, command.Name) {
			commands = append(commands, command)
		}
	}
	return commands, err
}

func hasCommand(commands []runtimes.Command, name string) bool {
	return slices.ContainsFunc(commands, func(command runtimes.Command) bool { return command.Name == name })
}

// seenCommands holds the list that the last run got. It lapses when the commands' files change.
func (r Runtime) seenCommands(setup runtimes.Setup, trusted bool) cache.Entry {
	var listed []runtimes.Command
	if r.ListCommands != nil {
		listed = r.ListCommands(setup, trusted)
	}
	return cache.For(setup.Environ, "acp-commands", r.ID, setup.Config, setup.Dir, trusted, listed)
}

func (r Runtime) remember(request runtimes.Request, commands []runtimes.Command) {
	r.seenCommands(request.Setup, request.Trusted).Put(commands)
}

// askForCommands opens a session in an empty folder, and sends no prompt.
func (r Runtime) askForCommands(ctx context.Context, setup runtimes.Setup) (commands []runtimes.Command, _ error) {
	err := agentcli.InNeutralFolder(setup, func(neutral runtimes.Setup) error {
		p, err := r.start(ctx, runtimes.Request{Setup: neutral}, func(runtimes.Body) {})
		if err != nil {
			return err
		}
		defer p.cleanUp()
		rpc := agentcli.NewRPC(ctx, p.conn, commandProbe{p}, withdrawal)
		_, err = greet(rpc, false)
		if err == nil {
			err = rpc.Call("session/new", agentcli.Object{"cwd": neutral.Dir, "mcpServers": []agentcli.Object{}}, nil)
		}
		if err == nil {
			p.awaitCommands(ctx, rpc)
		}
		err = rpc.Close().Verdict(err)
		commands = p.commands
		return err
	})
	return commands, err
}

// A commandProbe hears nothing but the list of commands.
type commandProbe struct{ *process }

func (commandProbe) Request(string, json.RawMessage) func(context.Context) any { return nil }

func (p commandProbe) Notification(_ string, params json.RawMessage) {
	if u := agentcli.As[notification](params).Update; u.Type == "available_commands_update" {
		p.noteCommands(u)
	}
}

// noteCommands leaves out subcommands, which are listed as "name subcommand".
func (p *process) noteCommands(u update) {
	if p.commands == nil {
		close(p.announced)
	}
	p.commands = []runtimes.Command{}
	for _, given := range u.AvailableCommands {
		name := strings.TrimPrefix(given.Name, "/")
		if name != "" && !strings.Contains(name, " ") && !slices.Contains(p.hidden, name) {
			command := runtimes.Command{Name: name, Description: given.Description, ArgumentHint: given.Input.Hint}
			p.commands = append(p.commands, command)
		}
	}
}

func (p *process) awaitCommands(ctx context.Context, rpc *agentcli.RPC) {
	select {
	case <-p.announced:
	case <-time.After(announcementWait):
	case <-rpc.Gone():
	case <-ctx.Done():
	}
}

// firstPrompt returns the run's own input as it is to be sent.
func (c *client) firstPrompt(ctx context.Context) (runtimes.Input, error) {
	request := c.turn.Request
	if request.Command != "" && c.Expand != nil {
		if prompt, ok := c.Expand(request); ok {
			request.Command = ""
			request.Input.Text = prompt + request.Mentioned
		}
	}
	if request.Command == "" {
		return runtimes.Input{Text: request.Prompt(), Images: request.Input.Images}, nil
	}

	// An agent drops a command that it doesn't have, or sends it to the model.
	c.awaitCommands(ctx, c.rpc)
	known := slices.Contains(c.Unannounced, request.Command)
	c.locked(func() { known = known || hasCommand(c.commands, request.Command) })
	if !known {
		return runtimes.Input{}, fmt.Errorf("%s has no command /%s here", c.agent.Name, request.Command)
	}
	// The text of an @file stays out of the arguments, since an agent may run what they say.
	background := strings.TrimSuffix(request.Prompt(), request.Input.Text) + request.Mentioned
	if background != "" && c.Seed != nil {
		if err := c.Seed(ctx, c.session.NativeID, background); err != nil {
			return runtimes.Input{}, fmt.Errorf("give %s the messages and files for the command: %w", c.agent.Name, err)
		}
	}
	c.runsCommand = true
	text := strings.TrimSpace("/" + request.Command + " " + request.Arguments)
	return runtimes.Input{Text: text, Images: request.Input.Images}, nil
}
