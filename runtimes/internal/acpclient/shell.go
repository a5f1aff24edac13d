package acpclient

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// dirKeys are the names that agents give to a command's folder.
var dirKeys = []string{"workdir", "cwd", "directory", "dir_path"}

// mergeCommand takes the command from the latest input that has one, else from the first title.
func (call *Call) mergeCommand() {
	// By its exact key: a struct would also take "Command", which the agent does not run.
	command, _ := agentcli.As[agentcli.Object](call.Input)["command"].(string)
	call.titled = command == "" && (call.titled || call.Command == "")
	call.Command = cmp.Or(command, call.Command, call.Title)
	call.AddDirs(call.Input)
}

// AddDirs notes the folders that a command's input names. They only grow, since opencode
// leaves the folder out when it asks for permission.
func (call *Call) AddDirs(input json.RawMessage) {
	fields := agentcli.As[agentcli.Object](input)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		dir, _ := fields[key].(string)
		if dir != "" && slices.Contains(dirKeys, strings.ToLower(key)) && !slices.Contains(call.dirs, dir) {
			call.dirs = append(slices.Clip(call.dirs), dir) // A copy of the call shares the array.
		}
	}
}

// describeCommand says where a command runs. Where that or the command is in doubt,
// no rule allows it.
func (call *Call) describeCommand(request *runtimes.PermissionRequest, workingDir string) {
	call.AddDirs(call.Input)
	var dirs, lines []string
	for _, dir := range call.dirs {
		if strings.HasPrefix(dir, "~") { // The agent may expand it.
			request.AlwaysAsk = true
		} else if !filepath.IsAbs(dir) {
			dir = filepath.Join(workingDir, dir)
		}
		// opencode names the working folder until it has read the call's own.
		isSame := func(known string) bool { return known == dir || agentcli.SamePath(known, dir) }
		if !isSame(workingDir) && !slices.ContainsFunc(dirs, isSame) {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) > 0 {
		request.Dir = dirs[0]
		request.AlwaysAsk = request.AlwaysAsk || len(dirs) > 1
		lines = append(lines, "It runs in "+strings.Join(dirs, " or ")+".")
	}
	if call.titled && call.Title != call.Command {
		request.AlwaysAsk = true
		lines = append(lines, "The agent now calls it: "+call.Title)
	}
	if len(lines) > 0 {
		request.Prompt = "Allow Bash?\n" + strings.Join(lines, "\n")
	}
}
