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

// A modelCall exports nothing, because a cursor is stored without redaction. One that
// comes from a cursor is empty.
type modelCall struct {
	// input is a tool's arguments or, in code mode, a script that calls the tools.
	input    string
	isScript bool
	isPatch  bool
	// listed holds the command of each item since the call, and "" for an edit.
	listed   []string
	declined bool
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
				input: p.Input + p.Arguments, isScript: p.Name == "exec", isPatch: p.Name == "apply_patch",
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
		if call.isScript || id == item.ID {
			call.listed = append(call.listed, script(item.Command))
			call.declined = call.declined || item.Status == "declined"
		}
	}
}

func (c *modelCall) wasRefused(output texts) bool {
	attempts := 1
	if c.isScript {
		attempts = len(scriptCall().FindAllString(c.input, -1))
	}
	// What was put to the user, or would have been, is an item.
	if c.declined || wasAsked().MatchString(join(output)) {
		return false
	}
	if len(c.listed) >= attempts { // Only a loop can have tried more, and its error says so.
		_, scriptError, _ := strings.Cut(join(output), "Script error:\n")
		return attempts > 0 && rejected().MatchString(scriptError) && !slices.Contains(c.listed, "")
	}
	text := join(output)
	return soundsRefused(text) && !stillRunning().MatchString(text)
}

func soundsRefused(output string) bool {
	return rejected().MatchString(output) || sandboxWords().MatchString(output)
}

// describe names the refused command where only one fits, and else shows the whole script.
func (c *modelCall) describe(id, output string) runtimes.ToolStarted {
	call := runtimes.ToolStarted{ID: id, Name: shellTool}
	if c.isPatch || strings.Contains(output, "patch rejected") {
		call.Name = editTool
		call.Input, _ = json.Marshal(agentcli.Object{"input": c.input})
		if file := patchedFile().FindStringSubmatch(strings.ReplaceAll(c.input, `\n`, "\n")); file != nil {
			call.Summary = file[1]
		}
		return call
	}
	var unlisted []string
	for _, field := range commandField().FindAllStringSubmatch(c.input, -1) {
		command := cmp.Or(agentcli.As[string]([]byte(field[1])), field[1][1:len(field[1])-1])
		if !slices.Contains(c.listed, command) {
			unlisted = append(unlisted, command)
		}
	}
	call.Command = c.input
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
