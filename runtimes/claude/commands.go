package claude

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// listedCommand is a command or a skill, as Claude Code lists it.
type listedCommand struct {
	runtimes.Command
	Short   string `json:"menuDescription"`
	Builtin bool   `json:"builtin"`
}

const (
	forTerminal = "it only works in Claude Code's own terminal"
	automatic   = "Paddock picks up such changes by itself"
)

// unavailable has the built-in commands that change only the process that runs them, or
// need it to stay. They would report success and then have no effect.
var unavailable = map[string]string{
	"model":  "choose the model in the chat's settings, or with --model",
	"effort": "choose the effort in the chat's settings, or with --effort",
	"loop":   "Claude Code does not go on working between messages",

	"fast": forTerminal, "color": forTerminal, "focus": forTerminal, "heapdump": forTerminal,
	"agents": forTerminal, "__remote-workflow": forTerminal, "workflow-launch-exec": forTerminal,
	"reload-skills": automatic, "reload-plugins": automatic,
}

func (adapter) Commands(ctx context.Context, setup runtimes.Setup, trusted bool) ([]runtimes.Command, error) {
	list := func() ([]runtimes.Command, error) { return listCommands(ctx, setup, trusted) }
	commands, err := agent.CachedCommands(ctx, setup, trusted, commandSources(setup, trusted), list)
	var prompts []string
	promptsEntry(setup).Get(promptsAge, &prompts)
	for _, name := range prompts {
		commands = append(commands, runtimes.Command{Name: name, Description: "A prompt of an MCP server"})
	}
	return commands, err
}

func listCommands(ctx context.Context, setup runtimes.Setup, trusted bool) ([]runtimes.Command, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	config := agentcli.ConfigOf(setup)
	args := slices.Concat(
		agentcli.Flags("--plugin-dir", config.FlagValues("--plugin-dir")...),
		agentcli.Flags("--setting-sources", config.FlagValue("--setting-sources")),
	)
	if config.HasFlag("--disable-slash-commands") {
		return nil, nil
	}
	if !trusted {
		args = append(args, "--setting-sources=user")
	}
	answers, err := probe(ctx, setup, args, "initialize")
	if err != nil {
		return nil, agent.BlameVersion(ctx, setup, err)
	}
	var commands []runtimes.Command
	for _, listed := range answers["initialize"].Commands {
		listed.Description = cmp.Or(listed.Short, listed.Description)
		if listed.Builtin {
			listed.Unavailable = unavailable[listed.Name]
		}
		commands = append(commands, listed.Command)
	}
	return commands, nil
}

// commandSources returns the files and folders on which the list of commands depends.
func commandSources(setup runtimes.Setup, trusted bool) []string {
	paths := append(settingsFiles(setup, trusted), filepath.Join(configDir(setup), "plugins", "installed_plugins.json"))
	for _, dir := range ownFolders(setup, trusted) {
		paths = append(paths, within(dir, "commands", "skills", "workflows")...)
	}
	return paths
}

// MCP servers' prompts are commands too. Listing them would start the servers, so they
// are known from the last run in the folder.
const promptsAge = 7 * 24 * time.Hour

func promptsEntry(setup runtimes.Setup) cache.Entry {
	return cache.For(setup.Environ, "claude prompts", configDir(setup), setup.Dir)
}

func rememberPrompts(setup runtimes.Setup, commands []string) {
	prompts := slices.DeleteFunc(commands, func(name string) bool { return !strings.HasPrefix(name, "mcp__") })
	entry := promptsEntry(setup)
	if len(prompts) > 0 || entry.Get(promptsAge, new([]string)) {
		entry.Put(prompts)
	}
}
