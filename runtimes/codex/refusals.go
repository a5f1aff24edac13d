package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Codex 0.177 makes no item of a command that its rules forbid or that its sandbox
// stops at once, nor of a patch that it rejects. They show only in the model's calls
// and their outputs, which the rollout has.

// A refusal is such a call.
type refusal struct {
	call   runtimes.ToolStarted
	output string
}

// A refusalFinder matches the model's calls against the items that came of them.
type refusalFinder struct {
	// Open holds the calls that await their output, by id.
	Open map[string]*modelCall `json:",omitempty"`
}

type modelCall struct {
	// Input is a tool's arguments or, in code mode, a script that calls the tools.
	Input    string
	IsScript bool
	IsPatch  bool
	// Listed holds the command of each item since the call, and "" for an edit.
	Listed   []string
	Declined bool
}

var (
	rejected = lazyregexp.New(`Rejected\(|(patch|command) rejected|reject command|blocked by PreToolUse hook`)
	// These are the words by which Codex itself takes a failure for its sandbox's.
	sandboxWords = lazyregexp.New(`(?i)operation not permitted|permission denied|read-only file system|` +
		`seccomp|sandbox|landlock|failed to write file`)
	// Codex's own refusal is "rejected by user approval settings".
	wasAsked     = lazyregexp.New(`approval request failed|rejected by user([^ ]|$)`)
	stillRunning = lazyregexp.New(`"session_id":|running with (session|cell) ID`)
	scriptCall   = lazyregexp.New(`\btools\.(exec_command|shell_command|apply_patch)\(`)
	commandField = lazyregexp.New(`\b(?:cmd|command)"?\s*:\s*("(?:[^"\\]|\\.)*"|'[^'\\]*')`)
)

// read takes each record of a rollout in turn.
func (f *refusalFinder) read(p *payload) (found refusal, ok bool) {
	switch p.Type {
	case "function_call", "custom_tool_call":
		if slices.Contains([]string{"exec", "exec_command", "shell_command", "apply_patch"}, p.Name) {
			if f.Open == nil {
				f.Open = map[string]*modelCall{}
			}
			f.Open[p.CallID] = &modelCall{
				Input: p.Input + p.Arguments, IsScript: p.Name == "exec", IsPatch: p.Name == "apply_patch",
			}
		}
	case "item_completed":
		f.list(p.Item)
	case "task_complete", "turn_aborted":
		f.Open = nil
	case "function_call_output", "custom_tool_call_output":
		call := f.Open[p.CallID]
		delete(f.Open, p.CallID)
		if call != nil && call.wasRefused(p.Output) {
			return refusal{call: call.describe(p.CallID, join(p.Output)), output: plainOutput(p.Output)}, true
		}
	}
	return refusal{}, false
}

func (f *refusalFinder) list(item *storedItem) {
	if item == nil || item.Type != "CommandExecution" && item.Type != "FileChange" {
		return
	}
	for id, call := range f.Open {
		if call.IsScript || id == item.ID {
			call.Listed = append(call.Listed, script(item.Command))
			call.Declined = call.Declined || item.Status == "declined"
		}
	}
}

func (c *modelCall) wasRefused(output texts) bool {
	attempts := 1
	if c.IsScript {
		attempts = len(scriptCall().FindAllString(c.Input, -1))
	}
	// What was put to the user, or would have been, is an item.
	if c.Declined || wasAsked().MatchString(join(output)) {
		return false
	}
	if len(c.Listed) >= attempts { // Only a loop can have tried more, and its error says so.
		_, scriptError, _ := strings.Cut(join(output), "Script error:\n")
		return attempts > 0 && rejected().MatchString(scriptError) && !slices.Contains(c.Listed, "")
	}
	text := join(output)
	return (rejected().MatchString(text) || sandboxWords().MatchString(text)) && !stillRunning().MatchString(text)
}

// describe names the refused command where only one fits, and else shows the whole script.
func (c *modelCall) describe(id, output string) runtimes.ToolStarted {
	call := runtimes.ToolStarted{ID: id, Name: shellTool}
	if c.IsPatch || strings.Contains(output, "patch rejected") {
		call.Name = editTool
		call.Input, _ = json.Marshal(agentcli.Object{"input": c.Input})
		if file := patchedFile().FindStringSubmatch(strings.ReplaceAll(c.Input, `\n`, "\n")); file != nil {
			call.Summary = file[1]
		}
		return call
	}
	var unlisted []string
	for _, field := range commandField().FindAllStringSubmatch(c.Input, -1) {
		command := cmp.Or(agentcli.As[string]([]byte(field[1])), field[1][1:len(field[1])-1])
		if !slices.Contains(c.Listed, command) {
			unlisted = append(unlisted, command)
		}
	}
	call.Command = c.Input
	if len(unlisted) == 1 {
		call.Command = unlisted[0]
	}
	call.Input, _ = json.Marshal(agentcli.Object{"command": call.Command})
	return call
}

var outputHeader = lazyregexp.New(`(?s)^(Script (completed|failed)|Chunk ID:|Exit code:).*?Output:\n|` +
	`^Script error:\n`)

// plainOutput leaves out what Codex puts around an output for the model.
func plainOutput(output texts) string {
	pieces := []string{output.Text}
	for _, part := range output.Parts {
		pieces = append(pieces, part.Text)
	}
	for i, piece := range pieces {
		wrapped := agentcli.As[struct{ Output string }]([]byte(piece))
		pieces[i] = cmp.Or(wrapped.Output, outputHeader().ReplaceAllString(piece, ""))
	}
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), "\n")
}

func (r refusal) store(b *transcript.Batch) {
	b.Call(r.call.ID, r.call.Name, r.call.Input, transcript.Preview(r.call.Preview))
	b.Result(r.call.ID, r.output, true)
}
