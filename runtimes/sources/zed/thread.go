package zed

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

type thread struct {
	// Messages may also be bare words, such as "Resume".
	Messages               []transcript.Content[message]
	Model                  struct{ Model string }
	CumulativeTokenUsage   tokens
	RequestTokenUsage      map[string]tokens
	InitialProjectSnapshot struct {
		WorktreeSnapshots []struct{ WorktreePath string }
		Timestamp         reading.Time
	}
}

type tokens struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64 }

func (t tokens) addTo(u *transcript.Usage) {
	u.Input += t.InputTokens
	u.Output += t.OutputTokens
	u.CacheRead += t.CacheReadInputTokens
	u.CacheWrite += t.CacheCreationInputTokens
}

type message struct {
	User struct {
		ID      string
		Content []part
	}
	Agent struct {
		Content     []part
		ToolResults map[string]result
	}

	// The rest is of the versions before 0.3.
	Role        string
	IsHidden    bool
	Segments    []reading.Block
	ToolUses    []reading.Block
	ToolResults []result
}

type part struct {
	Text     string
	Thinking struct{ Text string }
	ToolUse  *reading.Block
}

type result struct {
	ToolUseID string
	IsError   bool
	Content   reading.Text
	// Output has the file before and after an edit.
	Output transcript.Content[struct{ OldText, NewText string }]
}

// addTo dates all but the first message by the thread's last change.
func (t *thread) addTo(b *transcript.Batch, id string, updated int64) {
	var turn string
	for i, entry := range t.Messages {
		for _, m := range entry.Parts {
			turn = cmp.Or(m.User.ID, turn)
			b.Step(id, turn, strconv.Itoa(i))
			m.addTo(b)
			b.Time(updated)
		}
	}
	// Some versions keep no total, but the last request of each turn.
	total, turns := transcript.Usage{Model: t.Model.Model}, transcript.Usage{Model: t.Model.Model}
	t.CumulativeTokenUsage.addTo(&total)
	for _, request := range t.RequestTokenUsage {
		request.addTo(&turns)
	}
	if turns.Tokens() > total.Tokens() {
		total = turns
	}
	b.BillApart(total, id, "total")
}

func (m *message) addTo(b *transcript.Batch) {
	var prompt string
	for _, p := range m.User.Content {
		prompt += p.Text
	}
	b.Say(transcript.Prompt, prompt)
	for _, p := range m.Agent.Content {
		b.Say(transcript.Reasoning, p.Thinking.Text)
		b.Say(transcript.Answer, p.Text)
		if p.ToolUse != nil {
			addCall(b, p.ToolUse, m.Agent.ToolResults[p.ToolUse.ID])
		}
	}
	m.addOlder(b)
}

func (m *message) addOlder(b *transcript.Batch) {
	for _, segment := range m.Segments {
		if m.Role == "assistant" {
			segment.AddReply(b)
		} else if m.Role == "user" && !m.IsHidden {
			b.Say(transcript.Prompt, segment.Text)
		}
	}
	results := map[string]result{}
	for _, r := range m.ToolResults {
		results[r.ToolUseID] = r
	}
	for _, call := range m.ToolUses {
		addCall(b, &call, results[call.ID])
	}
}

func addCall(b *transcript.Batch, call *reading.Block, r result) {
	input := reading.Arguments(call.Input)
	preview := reading.Preview(b.Dir, call.Name, input)
	project := b.Dir[strings.LastIndexAny(b.Dir, `/\`)+1:] // Zed's paths start with its name.
	preview.Summary = strings.TrimPrefix(preview.Summary, project+"/")
	for _, edit := range r.Output.Parts {
		preview.Diff = cmp.Or(reading.Diff(preview.Summary, edit.OldText, edit.NewText), preview.Diff)
	}
	b.Call(call.ID, cmp.Or(call.Name, "tool"), input, preview)
	if r.ToolUseID != "" {
		b.Result(call.ID, reading.TextOf(r.Content), r.IsError)
	}
}
