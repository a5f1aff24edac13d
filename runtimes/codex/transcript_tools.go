package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// storedItem is an item as a paginated rollout spells it.
type storedItem struct {
	Type    string   `json:"type"`
	ID      string   `json:"id"`
	Status  string   `json:"status"`
	Text    string   `json:"text"`
	Content texts    `json:"content"`
	Summary []string `json:"summary_text"`

	Command  transcript.Content[string] `json:"command"`
	Output   string                     `json:"aggregated_output"`
	Stdout   string                     `json:"stdout"`
	Stderr   string                     `json:"stderr"`
	ExitCode int                        `json:"exit_code"`
	Changes  storedChanges              `json:"changes"`

	Server    string         `json:"server"`
	Tool      string         `json:"tool"`
	Arguments transcript.Raw `json:"arguments"`
	Result    struct {
		Content texts `json:"content"`
	} `json:"result"`
	Error turnError `json:"error"`

	Query  string `json:"query"`
	Path   string `json:"path"`
	Prompt string `json:"prompt"`

	ReviewHint string `json:"user_facing_hint"`
}

type storedChanges map[string]struct {
	Type    string `json:"type"`
	Content string `json:"content"`
	Diff    string `json:"unified_diff"`
	MovedTo string `json:"move_path"`
}

func (s *storedItem) add(b *transcript.Batch) {
	switch s.Type {
	case "AgentMessage", "Plan":
		b.Say(transcript.Answer, join(s.Content)+s.Text)
	case "Reasoning":
		b.Say(transcript.Reasoning, strings.Join(s.Summary, "\n\n"))
	case "":
	default:
		if call, ok := s.live().call(b.Dir); ok {
			b.Call(s.ID, call.Name, call.Input, transcript.Preview(call.Preview))
			output := cmp.Or(s.Output, s.Stdout+s.Stderr) + join(s.Result.Content) + s.Error.Message
			b.Result(s.ID, output, s.ExitCode != 0 || s.Status == "failed" || s.Status == "declined")
		}
	}
}

// addEdit adds an edit that a script made, in an older rollout.
func (s *storedItem) addEdit(failed bool, b *transcript.Batch) {
	if call, ok := s.live().call(b.Dir); ok {
		b.Call(s.ID, call.Name, call.Input, transcript.Preview(call.Preview))
		b.Result(s.ID, "", failed)
	}
}

// callWithoutItem adds what a paginated rollout has only as the model's call: a plan, a
// refusal, a script that failed, and a command or patch that never started.
func (p *rolloutParser) callWithoutItem(r *record, b *transcript.Batch) {
	p.recoverCall(r)
	item := &r.Payload
	open := p.Refusals.Open[item.CallID]
	refused, isRefused := p.Refusals.read(item)
	switch {
	case isRefused:
		b.Step(p.Scope, refused.call.ID)
		refused.store(b)
	case item.Type == "function_call" && item.Name == planTool:
		b.Step(p.Scope, item.CallID)
		item.sent(b)
		b.Result(item.CallID, "", false)
	case open == nil || open.declined || !strings.HasSuffix(item.Type, "_output"):
	case open.isScript && strings.HasPrefix(join(item.Output), "Script failed"):
		b.Step(p.Scope, item.CallID)
		input, _ := json.Marshal(agentcli.Object{"input": open.input})
		b.Call(item.CallID, "exec", input, transcript.Preview{})
		b.Result(item.CallID, plainOutput(item.Output), true)
	case !open.isScript && len(open.listed) == 0 && neverStarted().MatchString(join(item.Output)):
		b.Step(p.Scope, item.CallID)
		refusal{call: open.describe(item.CallID, ""), output: plainOutput(item.Output)}.store(b)
	}
}

// recoverCall reads a call again that was open at the end of an earlier read. That takes
// the whole rollout, so it is done only for an output that makes the call matter.
func (p *rolloutParser) recoverCall(r *record) {
	id := r.Payload.CallID
	open := p.Refusals.Open[id]
	if open == nil || open.input != "" || !strings.HasSuffix(r.Payload.Type, "_output") {
		return
	}
	output := join(r.Payload.Output)
	if !soundsRefused(output) && !failedAtOnce(output) {
		return
	}
	var earlier refusalFinder
	p.others.scan(p.source, func(before *record, _ int64) bool {
		if before.Ordinal >= r.Ordinal {
			return false
		}
		earlier.read(&before.Payload)
		return true
	})
	if call := earlier.Open[id]; call != nil {
		*open = *call
	}
}

// failedAtOnce holds for the output of a script that failed, and of a tool that never started.
func failedAtOnce(output string) bool {
	return strings.HasPrefix(output, "Script failed") || neverStarted().MatchString(output)
}

const planTool = "update_plan"

var (
	neverStarted = lazyregexp.New(`^(failed to parse|\w+ (verification )?failed)`)
	planStep     = lazyregexp.New(`\bstep"?\s*:\s*("(?:[^"\\]|\\.)*"|'[^'\\]*')\s*,\s*"?status"?\s*:\s*["'](\w+)`)
)

// addScriptedPlan adds the plan that a script spells out, as if the model had called the tool.
func addScriptedPlan(call *payload, b *transcript.Batch) {
	if !strings.Contains(call.Input, "tools."+planTool+"(") {
		return
	}
	var plan []agentcli.Object
	for _, found := range planStep().FindAllStringSubmatch(call.Input, -1) {
		step := cmp.Or(agentcli.As[string]([]byte(found[1])), found[1][1:len(found[1])-1])
		plan = append(plan, agentcli.Object{"step": step, "status": found[2]})
	}
	if len(plan) > 0 {
		input, _ := json.Marshal(agentcli.Object{"plan": plan})
		b.Call(call.CallID+"-plan", planTool, input, transcript.Preview{})
		b.Result(call.CallID+"-plan", "", false)
	}
}

// live returns a tool's item as app-server would have sent it.
func (s *storedItem) live() item {
	it := item{
		Type: strings.ToLower(s.Type[:1]) + s.Type[1:], Command: script(s.Command),
		Server: s.Server, Tool: s.Tool, Arguments: json.RawMessage(s.Arguments),
		Query: s.Query, Path: s.Path, Prompt: s.Prompt,
	}
	for _, path := range slices.Sorted(maps.Keys(s.Changes)) {
		stored := s.Changes[path]
		c := change{Path: path, Diff: stored.Content + stored.Diff}
		c.Kind.Type, c.Kind.MovedTo = stored.Type, stored.MovedTo
		it.Changes = append(it.Changes, c)
	}
	return it
}

// script returns a command without the shell around it.
func script(command transcript.Content[string]) string {
	if argv := command.Parts; len(argv) == 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, argv[1]) {
		return argv[2]
	}
	return command.Text + strings.Join(command.Parts, " ")
}

var (
	patchedFile = lazyregexp.New(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$`)
	failedExit  = lazyregexp.New(`(?:exited with code|Exit code:) -?[1-9]`)
)

// sent reads reasoning and tools from what an older rollout sent to the model. Its
// messages are left to the events, which lack the text that Codex injects.
func (p *payload) sent(b *transcript.Batch) {
	switch p.Type {
	case "reasoning":
		b.Say(transcript.Reasoning, join(p.Summary))
	case "function_call", "local_shell_call", "web_search_call":
		input := append([]byte(p.Arguments), p.Action...)
		args, err := transcript.Decode[struct {
			Cmd     string                     `json:"cmd"`
			Command transcript.Content[string] `json:"command"`
			Patch   string                     `json:"input"`
		}](input)
		if err != nil {
			input, _ = json.Marshal(string(input))
		}
		name := cmp.Or(p.Name, "WebSearch")
		command := cmp.Or(args.Cmd, script(args.Command))
		preview := transcript.Preview{Command: command}
		if command != "" {
			name = shellTool
		}
		if edit, ok := previewPatch(cmp.Or(command, name+" "+args.Patch), b.Dir); ok {
			name, preview = editTool, edit
		}
		b.Call(p.CallID, name, input, preview)
	case "custom_tool_call":
		name, preview := p.Name, transcript.Preview{}
		if edit, ok := previewPatch(name+" "+p.Input, b.Dir); ok {
			name, preview = editTool, edit
		}
		input, _ := json.Marshal(agentcli.Object{"input": p.Input})
		b.Call(p.CallID, name, input, preview)
	case "function_call_output", "custom_tool_call_output":
		output, failed := outcome(join(p.Output))
		b.Result(p.CallID, output, failed)
	}
}

// previewPatch takes a call of apply_patch as a command line, which is how older models made it.
func previewPatch(command, dir string) (_ transcript.Preview, ok bool) {
	patch, isPatch := strings.CutPrefix(command, "apply_patch ")
	if !isPatch {
		return transcript.Preview{}, false
	}
	var files []string
	for _, found := range patchedFile().FindAllStringSubmatch(patch, -1) {
		files = append(files, agentcli.ShortPath(dir, found[1]))
	}
	return transcript.Preview{Summary: strings.Join(files, ", "), Diff: patch}, len(files) > 0
}

// outcome finds the exit code in an output's header, or in the JSON around it.
func outcome(output string) (_ string, failed bool) {
	if strings.HasPrefix(output, `{"output":`) {
		if wrapped, err := transcript.Decode[struct {
			Output   string `json:"output"`
			Metadata struct {
				ExitCode int `json:"exit_code"`
			} `json:"metadata"`
		}]([]byte(output)); err == nil {
			return wrapped.Output, wrapped.Metadata.ExitCode != 0
		}
	}
	if failedAtOnce(output) {
		return output, true
	}
	header, _, found := strings.Cut(output[:min(len(output), 256)], "Output:")
	return output, found && failedExit().MatchString(header)
}
