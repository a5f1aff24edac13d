package vscode

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

type chat struct {
	CustomTitle  string
	CreationDate reading.Time
	Requests     []turn
}

type turn struct {
	Timestamp reading.Time
	ModelID   string
	Message   struct{ Text string }
	// Confirmation is set where the user pressed a button, and typed nothing.
	Confirmation      string
	IsSystemInitiated bool
	Response          []part
	Result            struct {
		ErrorDetails struct{ Message string }
		// Metadata has the tokens of the turn's last request.
		Metadata struct {
			PromptTokens, OutputTokens int64
			ResolvedModel              string
		}
	}
}

type uri struct{ Path string }

// markdown is text, or an object that holds it.
type markdown = transcript.Content[struct{ Value string }]

// A part without a kind is a piece of the answer.
type part struct {
	Kind, Value     string
	InlineReference struct {
		uri
		Name string
		URI  uri
	}
	URI   uri
	Edits [][]struct{ Text string }

	ToolID, ToolCallID string
	InvocationMessage  markdown
	IsComplete         bool
	IsConfirmed        transcript.Raw
	ResultDetails      struct {
		Input   string
		Output  []struct{ Value string }
		IsError bool
	}
	ToolSpecificData struct {
		Command               string
		CommandLine           struct{ Original string }
		TerminalCommandOutput struct{ Text string }
		TerminalCommandState  struct{ ExitCode int }
	}
}

func (t *turn) addTo(b *transcript.Batch, index int) {
	b.Time(t.Timestamp.Millis())
	// A fork gives its copies new ids, but keeps their times.
	b.Step(cmp.Or(t.Timestamp.String(), b.NativeID+strconv.Itoa(index)), t.Message.Text)
	if t.Confirmation != "" || t.IsSystemInitiated {
		b.Say(transcript.Notice, t.Message.Text)
	} else {
		b.Say(transcript.Prompt, t.Message.Text)
	}
	var answer strings.Builder
	flush := func() {
		b.Say(transcript.Answer, strings.TrimSpace(editFence().ReplaceAllString(answer.String(), "")))
		answer.Reset()
	}
	for i, p := range t.Response {
		switch p.Kind {
		case "", "markdownContent":
			answer.WriteString(p.Value)
		case "inlineReference":
			target := p.InlineReference
			answer.WriteString("`" + cmp.Or(target.Name, path.Base(cmp.Or(target.Path, target.URI.Path))) + "`")
		case "thinking":
			flush()
			b.Say(transcript.Reasoning, p.Value)
		case "toolInvocationSerialized":
			flush()
			p.addCall(b)
		case "textEditGroup":
			flush()
			p.addEdit(b, fmt.Sprintf("%d.%d", index, i))
		}
	}
	flush()
	b.Say(transcript.Failure, t.Result.ErrorDetails.Message)
	used := t.Result.Metadata
	model := cmp.Or(used.ResolvedModel, strings.TrimPrefix(t.ModelID, "copilot/"))
	b.Bill(transcript.Usage{Model: model, Input: used.PromptTokens, Output: used.OutputTokens})
}

var (
	// editFence matches the lines of the code block that VS Code puts around an edit.
	editFence = lazyregexp.New("\\A\\s*````+\\s*(?:\n|\\z)|\n````+\\s*\\z|\\A\\s*```\\s*\\z")
	fileLink  = lazyregexp.New(`\[\]\(([^)#]+)[^)]*\)`)
)

func (p *part) addCall(b *transcript.Batch) {
	summary := p.InvocationMessage.Text
	for _, message := range p.InvocationMessage.Parts {
		summary = message.Value
	}
	summary = fileLink().ReplaceAllStringFunc(summary, func(link string) string {
		return agentcli.ShortPath(b.Dir, reading.PathOfURI(fileLink().FindStringSubmatch(link)[1]))
	})
	terminal := p.ToolSpecificData
	preview := transcript.Preview{Summary: summary, Command: cmp.Or(terminal.CommandLine.Original, terminal.Command)}
	input := reading.Arguments([]byte(p.ResultDetails.Input))
	if len(input) == 0 {
		input = reading.JSON(map[string]string{"description": summary})
	}
	b.Call(p.ToolCallID, cmp.Or(p.ToolID, "tool"), input, preview)
	outputs := []string{transcript.StripColours(terminal.TerminalCommandOutput.Text)}
	for _, output := range p.ResultDetails.Output {
		outputs = append(outputs, output.Value)
	}
	if p.IsComplete {
		failed := p.wasRefused() || p.ResultDetails.IsError || terminal.TerminalCommandState.ExitCode != 0
		b.Result(p.ToolCallID, reading.Lines(outputs...), failed)
	}
}

func (p *part) wasRefused() bool {
	const denied, skipped = 0, 5
	kind := reading.As[struct{ Type *int }](p.IsConfirmed).Type
	return p.IsConfirmed.Kind() == 'f' || kind != nil && (*kind == denied || *kind == skipped)
}

// addEdit has only the new text. VS Code does not keep what that replaced.
func (p *part) addEdit(b *transcript.Batch, id string) {
	file := reading.NativePath(p.URI.Path)
	var texts []string
	for _, edits := range p.Edits {
		for _, edit := range edits {
			texts = append(texts, strings.Trim(edit.Text, "\n"))
		}
	}
	reading.Call(b, id, "edit", reading.JSON(map[string]string{"path": file, "content": reading.Lines(texts...)}))
	b.Result(id, "", false)
}
