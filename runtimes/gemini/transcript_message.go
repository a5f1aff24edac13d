package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/transcript"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

type storedMessage struct {
	ID        string `json:"id"`
	Timestamp string `json:"timestamp"`
	Type      string `json:"type"`
	Model     string `json:"model"`
	Content   parts  `json:"content"`
	// Typed is the prompt before files were read into it.
	Typed    parts `json:"displayContent"`
	Thoughts []struct {
		Subject     string `json:"subject"`
		Description string `json:"description"`
	} `json:"thoughts"`
	Calls  []storedCall `json:"toolCalls"`
	Tokens struct {
		Input    int64 `json:"input"` // With the cache.
		Output   int64 `json:"output"`
		Cached   int64 `json:"cached"`
		Thoughts int64 `json:"thoughts"`
		Tool     int64 `json:"tool"`
	} `json:"tokens"`
}

type storedCall struct {
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Args    transcript.Raw `json:"args"`
	Status  string         `json:"status"`
	Result  parts          `json:"result"`
	Display transcript.Content[struct {
		Diff string `json:"fileDiff"`
	}] `json:"resultDisplay"`
}

type parts = transcript.Content[struct {
	Text     string `json:"text"`
	Thought  bool   `json:"thought"`
	Response struct {
		Body struct {
			Output string `json:"output"`
			Error  string `json:"error"`
		} `json:"response"`
	} `json:"functionResponse"`
}]

func textOf(content parts) string {
	text := content.Text
	for _, part := range content.Parts {
		if !part.Thought {
			text += part.Text
		}
	}
	return text
}

func (m *storedMessage) patch(update storedMessage) {
	if update.Content.Text != "" || update.Content.Parts != nil {
		m.Content = update.Content
	}
	for _, call := range update.Calls {
		if i := slices.IndexFunc(m.Calls, func(c storedCall) bool { return c.ID == call.ID }); i >= 0 {
			m.Calls[i].Result = call.Result
		}
	}
}

func (m *storedMessage) step(b *transcript.Batch) {
	b.Timestamp(m.Timestamp)
	b.Step(m.ID, m.Timestamp)
}

func (m *storedMessage) addTo(b *transcript.Batch) {
	switch text := textOf(m.Content); m.Type {
	case "user":
		if !strings.HasPrefix(text, "<session_context>") {
			b.Say(transcript.Prompt, cmp.Or(textOf(m.Typed), text))
		}
	case "gemini":
		var thoughts []string
		for _, thought := range m.Thoughts {
			thoughts = append(thoughts, strings.TrimSpace(thought.Subject+"\n"+thought.Description))
		}
		b.Say(transcript.Reasoning, strings.Join(thoughts, "\n\n"))
		b.Say(transcript.Answer, text)
		for _, call := range m.Calls {
			call.addTo(b)
		}
	case "error":
		b.Say(transcript.Failure, text)
	default:
		b.Say(transcript.Notice, text)
	}
}

func (c storedCall) addTo(b *transcript.Batch) {
	args := agentcli.As[struct {
		Command, Pattern, Query string
		File                    string `json:"file_path"`
	}](c.Args)
	preview := transcript.Preview{Summary: cmp.Or(agentcli.ShortPath(b.Dir, args.File), args.Pattern, args.Query), Command: args.Command}
	for _, display := range c.Display.Parts {
		preview.Diff = display.Diff
	}
	b.Call(c.ID, c.Name, c.Args, preview)
	output, failed := textOf(c.Result), c.Status == "error" || c.Status == "cancelled"
	for _, part := range c.Result.Parts {
		body := part.Response.Body
		output, failed = output+body.Output+body.Error, failed || body.Error != ""
	}
	if output != "" || failed || c.Status == "success" {
		b.Result(c.ID, output, failed)
	}
}
