package gemini

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const subagentsRefused = "When another program runs it, Gemini CLI starts only its read-only subagents."

// describe names a tool by the start of its call's id, since a title describes the call.
func describe(setup runtimes.Setup, servers map[string]runtimes.MCPServer, call *acpclient.Call) {
	call.Denied = call.Failed && strings.Contains(call.Output, "denied by policy")
	name, _, found := strings.Cut(call.ID, "__")
	if !found {
		return
	}
	call.Name = name
	switch name {
	case "run_shell_command":
		if call.Input == nil && !call.Done {
			call.Input = shellInput(call.Command, call.Output)
			// The folder's name could end at either place.
			call.AlwaysAsk = inFolder().MatchString(call.Output) && strings.Count(call.Output, "] (") > 1
		}
	case "invoke_agent":
		// Gemini CLI 0.72 looks the subagent up as a tool over ACP, and finds none. A rule of ours
		// could allow it, but it would then wait for ever at its first request for permission.
		if call.Denied {
			call.Denied = false // No permission of the user's would help.
			call.Output += " " + subagentsRefused
		}
	case "enter_plan_mode":
		call.Kind = acpclient.KindSwitchMode
		call.Plan = ""
	case "exit_plan_mode":
		call.Kind = acpclient.KindSwitchMode
		file, _ := strings.CutPrefix(call.Title, "Requesting plan approval for: ")
		call.Plan = agentcli.ReadText(file, runtimes.MaxPromptBytes)
		call.Summary = filepath.Base(file)
	case "write_todos":
		call.SetsTodos = true
		call.Permitted = true // It asks even for this, which changes nothing but the list.
		if call.Done && !call.Failed {
			call.Todos = recordedTodos(setup, call)
		}
	}
	if rest, ok := strings.CutPrefix(name, "mcp_"); ok {
		if full, ok := acpclient.MCPName(rest, "_", servers); ok {
			call.Name = full
		}
	}
}

// inFolder matches the start of a command's explanation, which goes on with the model's description.
var inFolder = lazyregexp.New(`(?s)^\[in (.*?)\](?: \(| \[background\]$|$)`)

// shellInput gets a command's arguments back from its explanation, since ACP gets none.
func shellInput(command, explanation string) json.RawMessage {
	input := agentcli.Object{"command": command}
	if found := inFolder().FindStringSubmatch(explanation); found != nil {
		input["dir_path"] = found[1]
	}
	if strings.HasSuffix(explanation, " [background]") {
		input["is_background"] = true
	}
	doc, _ := json.Marshal(input)
	return doc
}

// recordedTodos reads a call's list from the transcript, since ACP gets no arguments.
func recordedTodos(setup runtimes.Setup, call *acpclient.Call) []acpclient.Todo {
	for _, path := range chatFiles(setup, call.SessionID) {
		var c chat
		_ = c.load(path, 0) // A file that can't be read has no calls.
		if recorded, ok := c.call(call.ID); ok {
			return todosOf(recorded)
		}
	}
	return nil
}

func (c *chat) call(id string) (storedCall, bool) {
	for _, m := range slices.Backward(c.messages) {
		if i := slices.IndexFunc(m.Calls, func(call storedCall) bool { return call.ID == id }); i >= 0 {
			return m.Calls[i], true
		}
	}
	return storedCall{}, false
}

func todosOf(call storedCall) []acpclient.Todo {
	args := agentcli.As[struct {
		Todos []struct{ Description, Status string }
	}](call.Args)
	todos := []acpclient.Todo{}
	for _, todo := range args.Todos {
		todos = append(todos, acpclient.Todo{Content: todo.Description, Status: todo.Status})
	}
	return todos
}
