package opencode

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const compactCommand = "compact"

// listCommands reads files, since opencode would start its plugins and MCP servers to
// list its commands.
func (b Brand) listCommands(setup runtimes.Setup, trusted bool) []runtimes.Command {
	request := runtimes.Request{Setup: setup, Trusted: trusted}
	descriptions := map[string]string{}
	var found agentcli.Findings
	found.AddSkills(doctor.Global, b.skillDirs(request)...)
	for _, skill := range found.Skills.Items {
		descriptions[skill.Name] = skill.Description
	}
	descriptions[compactCommand] = "Summarise the conversation to make room"
	descriptions["init"] = "Create or update AGENTS.md"
	descriptions["review"] = "Review the uncommitted changes, or a commit, branch or pull request"
	for _, layer := range b.settingsInForce(request) {
		for name, command := range layer.Command {
			descriptions[name] = command.Description
		}
	}
	for _, dir := range b.configDirs(request) {
		readCommands(filepath.Join(dir, "command"), descriptions)
		readCommands(filepath.Join(dir, "commands"), descriptions)
	}

	var commands []runtimes.Command
	for _, name := range slices.Sorted(maps.Keys(descriptions)) {
		commands = append(commands, runtimes.Command{Name: name, Description: descriptions[name]})
	}
	return commands
}

func readCommands(dir string, descriptions map[string]string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		name, isMarkdown := strings.CutSuffix(path, ".md")
		if !isMarkdown {
			return nil
		}
		var front struct{ Description string }
		if rest, ok := strings.CutPrefix(agentcli.ReadText(filepath.Join(dir, path), 1<<20), "---"); ok {
			header, _, _ := strings.Cut(rest, "\n---")
			_ = yaml.Unmarshal([]byte(header), &front) // A command works without its description.
		}
		descriptions[name] = cmp.Or(front.Description, "Your command "+path)
		return nil
	})
}
