package gemini

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// builtinCommands are those that Gemini CLI runs over ACP. The user's own commands and
// skills work only in its terminal, so they are turned into prompts here.
var builtinCommands = []runtimes.Command{
	{Name: "about", Description: "Show Gemini CLI's version and environment"},
	{Name: "extensions", Description: "Manage extensions", ArgumentHint: "[list|enable|disable|…]"},
	{Name: "help", Description: "List Gemini CLI's own commands"},
	{Name: "init", Description: "Create a GEMINI.md"},
	{Name: "memory", Description: "Show or reload the GEMINI.md files", ArgumentHint: "[show|list|refresh]"},
	{Name: "restore", Description: "Restore a checkpoint", ArgumentHint: "[list|NAME]"},
}

// An ownCommand is a file in a folder "commands", or a skill.
type ownCommand struct {
	Description string `toml:"description"`
	Prompt      string `toml:"prompt"`
}

const argumentsMark = "{{args}}"

// ownCommands returns them by name. The folder's take the place of the user's.
func ownCommands(setup runtimes.Setup, trusted bool) map[string]ownCommand {
	roots := []string{homeDir(setup)}
	if !restricted(runtimes.Request{Setup: setup, Trusted: trusted}) && !isHome(setup, setup.Dir) {
		roots = append(roots, setup.Dir)
	}
	var found agentcli.Findings
	for _, root := range slices.Backward(roots) {
		for _, dir := range []string{".agents", ".gemini"} {
			found.AddSkills(doctor.Global, filepath.Join(root, dir, "skills"))
		}
	}
	commands := map[string]ownCommand{}
	for _, skill := range found.Skills.Items {
		prompt := fmt.Sprintf("Activate the skill %q, and follow it.", skill.Name)
		commands[skill.Name] = ownCommand{Description: skill.Description, Prompt: prompt}
	}
	for _, root := range roots {
		dir := filepath.Join(root, ".gemini", "commands")
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
			name, isTOML := strings.CutSuffix(path, ".toml")
			var command ownCommand
			if isTOML { // Gemini CLI skips a broken file too.
				_ = toml.Unmarshal([]byte(agentcli.ReadText(filepath.Join(dir, path), maxSettings)), &command)
			}
			if command.Prompt != "" {
				command.Description = cmp.Or(command.Description, "Your command "+path)
				commands[strings.ReplaceAll(name, "/", ":")] = command
			}
			return nil
		})
	}
	for _, builtin := range builtinCommands {
		delete(commands, builtin.Name)
	}
	return commands
}

func listCommands(setup runtimes.Setup, trusted bool) []runtimes.Command {
	commands := slices.Clone(builtinCommands)
	for name, own := range ownCommands(setup, trusted) {
		command := runtimes.Command{Name: name, Description: own.Description}
		if strings.Contains(own.Prompt, "!{") || strings.Contains(own.Prompt, "@{") {
			command.Unavailable = "it has a !{…} or @{…}, which only Gemini CLI's own terminal fills in"
		}
		commands = append(commands, command)
	}
	slices.SortFunc(commands, func(a, b runtimes.Command) int { return cmp.Compare(a.Name, b.Name) })
	return commands
}

func expand(request runtimes.Request) (prompt string, ok bool) {
	command, ok := ownCommands(request.Setup, request.Trusted)[request.Command]
	if strings.Contains(command.Prompt, argumentsMark) {
		return strings.ReplaceAll(command.Prompt, argumentsMark, request.Arguments), ok
	}
	return strings.TrimSpace(command.Prompt + "\n\n" + request.Arguments), ok
}
