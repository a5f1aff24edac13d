package claude

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/transcript"
)

// entry is a line of a transcript. Each block of a message has its own, which
// repeats the message's usage so far.
type entry struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	UUID      string `json:"uuid"`
	Timestamp string `json:"timestamp"`
	SessionID string `json:"sessionId"`
	Dir       string `json:"cwd"`
	Sidechain bool   `json:"isSidechain"`
	Meta      bool   `json:"isMeta"`
	Compacted bool   `json:"isCompactSummary"`
	Origin    struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Message struct {
		ID      string       `json:"id"`
		Model   string       `json:"model"`
		Content content      `json:"content"`
		Usage   requestUsage `json:"usage"`
	} `json:"message"`
	Attachment struct {
		Type   string  `json:"type"`
		Mode   string  `json:"commandMode"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`
	CustomTitle string `json:"customTitle"`
	AITitle     string `json:"aiTitle"`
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

// report adds a tool's result. One from the API's own tools fails by the type of its content.
func (s storedBlock) report(b *transcript.Batch) {
	failed := slices.ContainsFunc(s.Content.Parts, func(part storedBlock) bool { return strings.HasSuffix(part.Type, "_error") })
	b.Result(s.ToolUseID, textOf(s.Content), s.IsError || failed)
}

type logParser struct {
	// Named is set once the user has given a title, which outranks the model's.
	Named bool
	// Seen has a hash of each line's id, since a resume may write lines again.
	Seen []byte

	seen     map[[8]byte]bool
	subagent string
}

// repeats reports whether a line with this id has been read, and notes that it has.
func (p *logParser) repeats(id string) bool {
	if p.seen == nil {
		p.seen = map[[8]byte]bool{}
		for earlier := range slices.Chunk(p.Seen, 8) {
			p.seen[[8]byte(earlier)] = true
		}
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id))
	sum := [8]byte(hash.Sum(nil))
	if p.seen[sum] {
		return true
	}
	p.seen[sum], p.Seen = true, append(p.Seen, sum[:]...)
	return false
}

func (p *logParser) Line(line []byte, b *transcript.Batch) error {
	e, err := transcript.Decode[entry](line)
	if err != nil || e.UUID != "" && p.repeats(e.UUID) {
		return err
	}
	b.NativeID, b.Dir = cmp.Or(b.NativeID, e.SessionID), cmp.Or(b.Dir, e.Dir)
	if b.Subagent = p.subagent; e.Sidechain {
		b.Subagent = cmp.Or(p.subagent, "sidechain")
	}
	b.Timestamp(e.Timestamp)
	switch {
	case e.Type == "assistant":
		e.answer(b)
	case e.Type == "user":
		e.input(b)
	case e.Type == "attachment" && e.Attachment.Type == "queued_command":
		b.Step(e.UUID)
		say(b, textOf(e.Attachment.Prompt), cmp.Or(e.Attachment.Mode, "prompt") == "prompt")
	case e.Type == "system" && e.Subtype == "compact_boundary":
		b.Step(e.UUID)
		b.Say(transcript.Notice, compacted)
	case e.Type == "custom-title":
		b.Title, p.Named = e.CustomTitle, true
	case e.Type == "ai-title" && !p.Named:
		b.Title = e.AITitle
	}
	return nil
}

func (e *entry) answer(b *transcript.Batch) {
	m := &e.Message
	b.Step(cmp.Or(m.ID, e.UUID, e.Timestamp))
	if m.Model == "<synthetic>" {
		b.Say(transcript.Failure, textOf(m.Content))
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
			block.report(b)
		case strings.HasSuffix(block.Type, "tool_use"): // With a prefix, the API runs it.
			input, _ := transcript.Decode[toolInput](block.Input)
			b.Call(block.ID, block.Name, block.Input, transcript.Preview(input.previewAgainst(block.Name, b.Dir, func(_, _ string) string { return "" })))
		}
	}
	b.Bill(transcript.Usage{
		Model: m.Model, Input: m.Usage.Input, Output: m.Usage.Output, Reasoning: m.Usage.Details.Thinking,
		CacheRead: m.Usage.CacheRead, CacheWrite: m.Usage.CacheWrite, CacheWrite1h: m.Usage.Cache.OneHour,
	})
}

func (e *entry) input(b *transcript.Batch) {
	for _, block := range e.Message.Content.Parts {
		if block.Type == "tool_result" {
			block.report(b)
		}
	}
	if text := textOf(e.Message.Content); text != "" && !e.Meta {
		b.Step(e.UUID)
		say(b, text, !e.Compacted && cmp.Or(e.Origin.Kind, "human") == "human")
	}
}

var (
	wrapper    = regexp.MustCompile(`^<(command-\w+|local-command-\w+|bash-\w+|task-notification|system-reminder)>`)
	wrapperTag = regexp.MustCompile(`(?s)<command-message>.*?</command-message>|</?(command|local-command|bash)-\w+>`)
)

// say tells what a person typed from what Claude Code says in the user's name.
func say(b *transcript.Batch, text string, human bool) {
	switch {
	case wrapper.MatchString(text):
		b.Say(transcript.Notice, strings.TrimSpace(wrapperTag.ReplaceAllString(text, "")))
	case !human || strings.HasPrefix(text, "[Request interrupted by user"):
		b.Say(transcript.Notice, text)
	default:
		b.Say(transcript.Prompt, text)
	}
}
