package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/transcript"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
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
	Changes  map[string]struct {
		Type    string `json:"type"`
		Content string `json:"content"`
		Diff    string `json:"unified_diff"`
		MovedTo string `json:"move_path"`
	} `json:"changes"`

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
}

func (s *storedItem) add(b *transcript.Batch) {
	switch s.Type {
	case "UserMessage":
		b.Say(transcript.Prompt, join(s.Content))
	case "AgentMessage", "Plan":
		b.Say(transcript.Answer, join(s.Content)+s.Text)
	case "Reasoning":
		b.Say(transcript.Reasoning, strings.Join(s.Summary, "\n\n"))
	case "":
	default:
		if call, ok := s.live().call(b.Dir); ok {
			b.Call(s.ID, call.Name, call.Input, transcript.Preview(call.Preview))
			b.Result(s.ID, cmp.Or(s.Output, s.Stdout+s.Stderr)+join(s.Result.Content)+s.Error.Message, s.ExitCode != 0 || s.Status == "failed" || s.Status == "declined")
		}
	}
}

// live returns a tool's item as app-server would have sent it.
func (s *storedItem) live() item {
	it := item{
		Type: strings.ToLower(s.Type[:1]) + s.Type[1:], Command: script(s.Command),
		Server: s.Server, Tool: s.Tool, Arguments: json.RawMessage(s.Arguments), Query: s.Query, Path: s.Path, Prompt: s.Prompt,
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
	patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$`)
	failedExit  = regexp.MustCompile(`(?:exited with code|Exit code:) -?[1-9]`)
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
		}](input)
		if err != nil {
			input, _ = json.Marshal(string(input))
		}
		name, command := cmp.Or(p.Name, "WebSearch"), cmp.Or(args.Cmd, script(args.Command))
		if command != "" {
			name = shellTool
		}
		b.Call(p.CallID, name, input, transcript.Preview{Command: command})
	case "custom_tool_call":
		name, preview := p.Name, transcript.Preview{}
		if found := patchedFile.FindStringSubmatch(p.Input); found != nil && name == "apply_patch" {
			name, preview = editTool, transcript.Preview{Summary: agentcli.ShortPath(b.Dir, found[1]), Diff: p.Input}
		}
		input, _ := json.Marshal(agentcli.Object{"input": p.Input})
		b.Call(p.CallID, name, input, preview)
	case "function_call_output", "custom_tool_call_output":
		output, failed := outcome(join(p.Output))
		b.Result(p.CallID, output, failed)
	}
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
	header, _, found := strings.Cut(output[:min(len(output), 256)], "Output:")
	return output, found && failedExit.MatchString(header)
}
