package codex

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// app-server has no commands: its terminal turns each into a call, as this file does.

const (
	compactCommand = "compact"
	reviewCommand  = "review"
)

var builtinCommands = []runtimes.Command{
	{Name: compactCommand, Description: "Summarise the conversation to make room"},
	{Name: reviewCommand, Description: "Review the uncommitted changes, or what you name", ArgumentHint: "[what]"},
}

// Commands lists Codex's own, the user's prompts and the skills. The first with a name has it.
func (adapter) Commands(ctx context.Context, setup runtimes.Setup, trusted bool) ([]runtimes.Command, error) {
	return agent.CachedCommands(ctx, setup, trusted, commandSources(setup), func() ([]runtimes.Command, error) {
		skills, err := probeSkills(ctx, runtimes.Request{Setup: setup, Trusted: trusted})
		commands := slices.Clone(builtinCommands)
		for _, command := range slices.Concat(listPrompts(setup), commandsOf(skills)) {
			if !slices.ContainsFunc(commands, func(c runtimes.Command) bool { return c.Name == command.Name }) {
				commands = append(commands, command)
			}
		}
		return commands, err
	})
}

func commandSources(setup runtimes.Setup) []string {
	home := configDir(setup)
	sources := []string{
		filepath.Join(home, "config.toml"), filepath.Join(home, "skills"), promptsDir(setup),
		filepath.Join(proc.Home(setup.Environ), ".agents", "skills"),
	}
	for _, dir := range agentcli.UpToRoot(setup.Dir) {
		for _, name := range []string{".codex/config.toml", ".codex/skills", ".agents/skills"} {
			sources = append(sources, filepath.Join(dir, name))
		}
	}
	return sources
}

func isBuiltin(command string) bool { return command == compactCommand || command == reviewCommand }

func validateCommand(request runtimes.Request) error {
	switch {
	case request.Command == compactCommand && request.Arguments != "":
		return errors.New("in Codex, /compact takes no instructions")
	case isBuiltin(request.Command) && len(request.Input.Images) > 0:
		return errors.New("in Codex, /" + request.Command + " takes no images")
	}
	return nil
}

// runsBuiltin reports whether the turn that has just ended was a command's. The caller holds mu.
func (c *conversation) runsBuiltin() bool { return isBuiltin(c.turn.Command) && c.finished == 1 }

// startFirstTurn sends the run's own input, and returns the turn's id if Codex tells it.
func (c *conversation) startFirstTurn() (string, error) {
	request := c.turn.Request
	input := request.Input
	input.ID = ""
	if !input.Expand {
		input.Text = request.Prompt()
		return c.startTurn([]runtimes.Input{input})
	}

	// Only what the person typed may name a skill.
	typed := strings.TrimSuffix(input.Text, request.Mentioned)
	earlier, earlierErr := c.literal(strings.TrimSuffix(request.Prompt(), input.Text))
	mentioned, err := c.literal(request.Mentioned)
	if err = cmp.Or(earlierErr, err); err != nil {
		return "", err
	}
	switch {
	case isBuiltin(request.Command):
		return c.startBuiltin(earlier, request.Arguments+mentioned)
	case strings.HasPrefix(request.Command, promptPrefix):
		typed = expandPrompt(request)
	case request.Command != "":
		typed = "$" + strings.TrimPrefix(typed, "/") // That is how Codex names a skill.
		// A warm process may have listed the skills before this one was written.
		if _, err := listSkills(c.rpc, request.Dir); err != nil {
			return "", err
		}
	}
	input.Text = earlier + typed + mentioned
	return c.startTurn([]runtimes.Input{input})
}

func (c *conversation) startBuiltin(earlier, arguments string) (string, error) {
	if err := c.prepareThread(earlier); err != nil {
		return "", err
	}
	method := "thread/compact/start"
	params := agentcli.Object{"threadId": c.threadID}
	if c.turn.Command == reviewCommand {
		method = "review/start"
		params["target"] = agentcli.Object{"type": "uncommittedChanges"}
		if arguments != "" {
			params["target"] = agentcli.Object{"type": "custom", "instructions": arguments}
		}
	}
	var answer struct{ Turn turnInfo }
	err := c.rpc.Call(method, params, &answer)
	c.locked(func() { c.promptRead = err == nil })
	return answer.Turn.ID, err
}

// prepareThread gives the thread what else would come with a turn.
func (c *conversation) prepareThread(earlier string) error {
	update := agentcli.Object{"threadId": c.threadID, "effort": c.turn.Effort}
	if !agentcli.SamePath(c.server.thread.Dir, c.turn.Dir) {
		update["cwd"] = c.turn.Dir
	}
	if err := c.rpc.Call("thread/settings/update", withoutEmpty(update), nil); err != nil || earlier == "" {
		return err
	}
	content := []agentcli.Object{{"type": "input_text", "text": earlier}}
	items := []agentcli.Object{{"type": "message", "role": "user", "content": content}}
	return c.rpc.Call("thread/inject_items", agentcli.Object{"threadId": c.threadID, "items": items}, nil)
}
