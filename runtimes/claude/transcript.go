package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// entry is a line of a transcript. Each block of a message has its own, which
// repeats the message's usage so far.
type entry struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	UUID    string `json:"uuid"`
	// Parent is null for the first line of a conversation, and of what follows a compaction.
	Parent    transcript.Raw `json:"parentUuid"`
	RequestID string         `json:"requestId"`
	Timestamp string         `json:"timestamp"`
	SessionID string         `json:"sessionId"`
	Dir       string         `json:"cwd"`
	Sidechain bool           `json:"isSidechain"`
	Meta      bool           `json:"isMeta"`
	Compacted bool           `json:"isCompactSummary"`
	Origin    struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Message struct {
		ID      string      `json:"id"`
		Model   string      `json:"model"`
		Content content     `json:"content"`
		Usage   storedUsage `json:"usage"`
	} `json:"message"`
	Attachment struct {
		Type   string  `json:"type"`
		Mode   string  `json:"commandMode"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`
	CustomTitle string `json:"customTitle"`
	AITitle     string `json:"aiTitle"`

	costState
}

type content = transcript.Content[storedBlock]

type storedBlock struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`

	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input transcript.Raw `json:"input"`

	ToolUseID string                          `json:"tool_use_id"`
	Content   transcript.Content[storedBlock] `json:"content"`
	IsError   bool                            `json:"is_error"`

	Source struct {
		Data string `json:"data"`
	} `json:"source"`
}

func imagesOf(c content) (encoded []string) {
	for _, block := range c.Parts {
		if block.Type == "image" {
			encoded = append(encoded, block.Source.Data)
		}
	}
	return encoded
}

// textOf leaves out tools' results, and names the other blocks that are no text.
func textOf(c content) string {
	if len(c.Parts) == 0 {
		return c.Text
	}
	var texts []string
	for _, block := range c.Parts {
		if block.Type == "text" || block.Text != "" {
			texts = append(texts, block.Text)
		} else if block.Type != "tool_result" {
			texts = append(texts, "["+block.Type+"]")
		}
	}
	return strings.Join(texts, "\n")
}

type logParser struct {
	// Named is set once the user has given a title, which outranks the model's.
	Named bool
	// Occupied is set once a line was more than Claude Code's bookkeeping.
	Occupied bool
	Tree     lineTree
	Request  openRequest

	subagent string
	// folder is the session's own, beside its transcript.
	folder string
}

func (p *logParser) Line(line []byte, b *transcript.Batch) error {
	e, err := transcript.Decode[entry](line)
	if err != nil || p.Tree.has(e.UUID) {
		return err // A resume may write lines again.
	}
	b.NativeID = cmp.Or(b.NativeID, e.SessionID)
	b.Dir = cmp.Or(b.Dir, e.Dir)
	b.Subagent = p.subagent
	if e.Sidechain {
		b.Subagent = cmp.Or(p.subagent, "sidechain")
	}
	p.Tree.add(&e, b)
	b.Timestamp(e.Timestamp)
	p.Occupied = p.Occupied || !e.isBookkeeping()
	b.Blank = !p.Occupied
	switch {
	case e.Type == "assistant":
		p.answer(&e, b)
	case e.Type == "user":
		p.input(&e, b)
	case e.Type == "attachment" && e.Attachment.Type == "queued_command":
		b.Step(e.UUID)
		say(b, textOf(e.Attachment.Prompt), cmp.Or(e.Attachment.Mode, "prompt") == "prompt")
		b.Attach(imagesOf(e.Attachment.Prompt)...)
	case e.Type == "system" && e.Subtype == "compact_boundary":
		b.Step(e.UUID)
		b.Say(transcript.Notice, compacted)
	case e.Type == "cost-state":
		e.bill(b)
	case e.Type == "custom-title":
		b.Title, p.Named = e.CustomTitle, true
	case e.Type == "ai-title" && !p.Named:
		b.Title = e.AITitle
	}
	return nil
}

// isBookkeeping is false for a line of an unknown kind that may be part of the conversation.
func (e *entry) isBookkeeping() bool {
	switch e.Type {
	case "attachment", "system", "progress", "summary", "file-history-snapshot":
		return true
	case "user", "assistant", "":
		return e.Meta
	default:
		return e.UUID == "" && e.SessionID != ""
	}
}

func (p *logParser) answer(e *entry, b *transcript.Batch) {
	m := &e.Message
	step := p.Request.stepOf(e)
	b.Step(step)
	if m.Model == synthetic {
		b.Say(transcript.Failure, transcript.StripColours(textOf(m.Content)))
		return
	}
	b.Say(transcript.Answer, m.Content.Text)
	for _, block := range m.Content.Parts {
		switch {
		case block.Type == "text":
			b.Say(transcript.Answer, block.Text)
		case block.Type == "thinking":
			b.Say(transcript.Reasoning, block.Thinking)
		case strings.HasSuffix(block.Type, "tool_result"):
			p.result(block, b)
		case strings.HasSuffix(block.Type, "tool_use"): // With a prefix, the API runs it.
			b.Call(block.ID, block.Name, block.Input, storedPreview(block, b.Dir))
		}
	}
	m.Usage.bill(m.Model, step, b)
}

// result adds a tool's result. One from the API's own tools fails by the type of its content.
func (p *logParser) result(block storedBlock, b *transcript.Batch) {
	isError := func(part storedBlock) bool { return strings.HasSuffix(part.Type, "_error") }
	failed := block.IsError || slices.ContainsFunc(block.Content.Parts, isError)
	b.Result(block.ToolUseID, wholeOutput(p.folder, textOf(block.Content)), failed)
}

func (p *logParser) input(e *entry, b *transcript.Batch) {
	for _, block := range e.Message.Content.Parts {
		if block.Type == "tool_result" {
			p.Request.Answered = true
			p.result(block, b)
		}
	}
	if text := textOf(e.Message.Content); text != "" && !e.Meta {
		p.Request = openRequest{}
		b.Step(e.UUID)
		say(b, text, e.isTyped())
		b.Attach(imagesOf(e.Message.Content)...)
		p.Tree.startTurn(e, b)
	}
}

func (e *entry) isTyped() bool { return !e.Compacted && cmp.Or(e.Origin.Kind, "human") == "human" }
