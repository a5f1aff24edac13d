package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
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

	// offset is that of its line in a log. It is 0 where a read could not start with it.
	offset int64
	// summary is set on Gemini CLI's own summary of the turns before.
	summary bool
	// rewinds names the messages back to which the user went after this one.
	rewinds []string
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
	Inline struct {
		Type string `json:"mimeType"`
		Data string `json:"data"`
	} `json:"inlineData"`
}]

func imagesOf(content parts) (encoded []string) {
	for _, part := range content.Parts {
		if part.Response.Body.Output != "" { // The images are a tool's.
			return nil
		}
		if strings.HasPrefix(part.Inline.Type, "image/") {
			encoded = append(encoded, part.Inline.Data)
		}
	}
	return encoded
}

func textOf(content parts) string {
	text := content.Text
	for _, part := range content.Parts {
		if !part.Thought {
			text += part.Text
		}
	}
	return text
}

func isEmpty(content parts) bool { return content.Text == "" && len(content.Parts) == 0 }

// fillFrom takes only what the message lacks. A later version of the rest is masked or cut.
func (m *storedMessage) fillFrom(other storedMessage) {
	m.Tokens = cmp.Or(m.Tokens, other.Tokens)
	for _, call := range other.Calls {
		i := slices.IndexFunc(m.Calls, func(c storedCall) bool { return c.ID == call.ID })
		if i < 0 && call.Name != "" {
			m.Calls = append(m.Calls, call)
		} else if i >= 0 && isEmpty(m.Calls[i].Result) {
			m.Calls[i].Result, m.Calls[i].Status = call.Result, cmp.Or(call.Status, m.Calls[i].Status)
		}
	}
}

// replaceWith takes a newer version, but keeps each output that is there already.
func (m *storedMessage) replaceWith(newer storedMessage) {
	m.fillFrom(newer)
	m.Model = cmp.Or(newer.Model, m.Model)
	m.Tokens = cmp.Or(newer.Tokens, m.Tokens)
	if textOf(newer.Content) != "" {
		m.Content = newer.Content
	}
	if len(newer.Thoughts) > 0 {
		m.Thoughts = newer.Thoughts
	}
}

// injected matches what Gemini CLI sends in the user's name, or adds to a prompt.
var injected = lazyregexp.New(`(?s)^\s*<session_context>.*` +
	`|^\s*Here is (the|a summary of changes in the) user's editor context.*` +
	`|^System: Please continue\.$|<hook_context>.*?</hook_context>|\n--- Content from referenced files ---.*`)

func (m *storedMessage) addTo(b *transcript.Batch) {
	text := textOf(m.Content)
	if m.summary {
		b.Say(transcript.Notice, "Gemini CLI summarised the conversation to make room.\n\n"+text)
		return
	}
	switch m.Type {
	case "user":
		words := injected().ReplaceAllString(cmp.Or(textOf(m.Typed), text), "")
		b.SayWithImages(strings.TrimSpace(words), imagesOf(m.Content))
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
		b.Say(transcript.Failure, transcript.StripColours(text))
	default:
		b.Say(transcript.Notice, transcript.StripColours(text))
	}
}

func (c storedCall) addTo(b *transcript.Batch) {
	args := agentcli.As[struct {
		Command, Pattern, Query string
		File                    string `json:"file_path"`
	}](c.Args)
	summary := cmp.Or(agentcli.ShortPath(b.Dir, args.File), args.Pattern, args.Query)
	preview := transcript.Preview{Summary: summary, Command: args.Command}
	for _, display := range c.Display.Parts {
		preview.Diff = display.Diff
	}
	b.Call(c.ID, c.Name, c.Args, preview)
	output, failed := textOf(c.Result), c.Status == "error" || c.Status == "cancelled"
	for _, part := range c.Result.Parts {
		body := part.Response.Body
		output += body.Output + body.Error
		failed = failed || body.Error != ""
	}
	if output != "" || failed || c.Status == "success" {
		b.Result(c.ID, output, failed)
	}
}
