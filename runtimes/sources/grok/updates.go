package grok

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

type line struct {
	// Timestamp is that of the copy, in a fork.
	Timestamp reading.Time
	Params    struct {
		Update update
		Meta   struct {
			EventID          string
			AgentTimestampMs reading.Time
		}
	}
}

type update struct {
	SessionUpdate, ToolCallID, Title, Status, PromptID string
	Content                                            transcript.Content[content]
	RawInput                                           transcript.Raw
	TargetPromptIndex                                  int
	Meta                                               struct {
		PromptIndex int
		Tool        struct{ Name string } `json:"x.ai/tool"`
	}
	Usage struct {
		tokens
		ModelUsage map[string]tokens
	}

	at   int64
	step []string
	text []string
}

type content struct {
	Type, Text, Path, OldText, NewText string
	Content                            struct{ Text string }
	Meta                               struct {
		DisplayText        string
		HideFromScrollback bool
	}
}

type tokens struct {
	InputTokens, OutputTokens, CachedReadTokens, CacheCreationTokens, ReasoningTokens int64
	CostUsdTicks                                                                      float64
	CostIsPartial                                                                     bool
}

// A conversation has a session's updates, with a message's chunks joined and a call's updates merged.
type conversation struct {
	id, model string
	bills     bool
	updates   []*update
	calls     map[string]*update
}

func (c *conversation) gather(l line) {
	u, meta := &l.Params.Update, l.Params.Meta
	u.at = cmp.Or(meta.AgentTimestampMs, l.Timestamp).Millis()
	u.step = []string{meta.EventID, meta.AgentTimestampMs.String()}
	if meta.EventID == "" {
		u.step = []string{c.id, strconv.Itoa(len(c.updates))}
	}
	switch u.SessionUpdate {
	case "user_message_chunk", "agent_message_chunk", "agent_thought_chunk":
		c.addChunk(u)
	case "tool_call":
		c.calls[u.ToolCallID] = u
		c.updates = append(c.updates, u)
	case "tool_call_update":
		if call := c.calls[u.ToolCallID]; call != nil {
			call.merge(u)
		}
	case "turn_completed", "rewind_marker":
		c.updates = append(c.updates, u)
	}
}

func (c *conversation) addChunk(u *update) {
	n := len(c.updates)
	if n == 0 || !u.continues(c.updates[n-1]) {
		c.updates = append(c.updates, u)
	}
	message := c.updates[len(c.updates)-1]
	for _, chunk := range u.Content.Parts {
		if !chunk.Meta.HideFromScrollback {
			message.text = append(message.text, cmp.Or(chunk.Meta.DisplayText, chunk.Text))
		}
	}
}

func (u *update) continues(before *update) bool {
	return u.SessionUpdate == before.SessionUpdate && u.Meta.PromptIndex == before.Meta.PromptIndex
}

func (u *update) merge(later *update) {
	u.Status = cmp.Or(later.Status, u.Status)
	u.Meta.Tool.Name = cmp.Or(u.Meta.Tool.Name, later.Meta.Tool.Name)
	if len(u.RawInput) == 0 {
		u.RawInput = later.RawInput
	}
	if len(later.Content.Parts) > 0 {
		u.Content = later.Content
	}
}

func (c *conversation) addTo(b *transcript.Batch) {
	var turns reading.Turns
	for _, u := range c.updates {
		b.Blank = true
		if u.SessionUpdate == "rewind_marker" {
			turns.Keep(b, u.TargetPromptIndex)
			continue
		}
		b.Time(u.at)
		b.Step(u.step...)
		switch text := strings.Join(u.text, ""); u.SessionUpdate {
		case "user_message_chunk":
			turns.Start(b, "")
			b.Say(transcript.Prompt, text)
		case "agent_message_chunk":
			b.Say(transcript.Answer, text)
		case "agent_thought_chunk":
			b.Say(transcript.Reasoning, text)
		case "tool_call":
			u.addCall(b)
		case "turn_completed":
			c.bill(u, b)
		}
	}
}

func (u *update) addCall(b *transcript.Batch) {
	tool, input := cmp.Or(u.Meta.Tool.Name, u.Title, "tool"), reading.Arguments(u.RawInput)
	preview := reading.Preview(b.Dir, tool, input)
	var outputs []string
	var diff string
	for _, part := range u.Content.Parts {
		outputs = append(outputs, part.Text, part.Content.Text)
		if part.Type == "diff" {
			preview.Summary = agentcli.ShortPath(b.Dir, part.Path)
			diff += reading.Diff(preview.Summary, part.OldText, part.NewText)
		}
	}
	preview.Diff = cmp.Or(diff, preview.Diff)
	b.Call(u.ToolCallID, tool, input, preview)
	if u.Status == "completed" || u.Status == "failed" {
		b.Result(u.ToolCallID, reading.Lines(outputs...), u.Status == "failed")
	}
}

func (c *conversation) bill(u *update, b *transcript.Batch) {
	const ticksPerUSD = 1e10
	if !c.bills {
		return
	}
	byModel := u.Usage.ModelUsage
	if len(byModel) == 0 {
		byModel = map[string]tokens{c.model: u.Usage.tokens}
	}
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		t := byModel[model]
		usage := transcript.Usage{
			Model: model, Input: t.InputTokens, Output: t.OutputTokens,
			Reasoning: min(t.ReasoningTokens, t.OutputTokens),
			CacheRead: t.CachedReadTokens, CacheWrite: t.CacheCreationTokens,
		}
		if !t.CostIsPartial {
			usage.CostUSD = reading.Cost(t.CostUsdTicks / ticksPerUSD)
		}
		b.BillApart(reading.CacheApart(usage), slices.Concat(u.step, []string{model})...)
	}
}
