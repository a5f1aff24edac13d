package codex

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/transcript"
)

// record is a line of a rollout.
type record struct {
	Timestamp string  `json:"timestamp"`
	Ordinal   int64   `json:"ordinal"`
	Type      string  `json:"type"`
	Payload   payload `json:"payload"`
}

// payload has the fields of every type of record, so that a line is read once.
type payload struct {
	Type string `json:"type"`

	ID          string `json:"id"`
	RootID      string `json:"session_id"`
	ForkOf      string `json:"forked_from_id"`
	Dir         string `json:"cwd"`
	HistoryMode string `json:"history_mode"`
	OwnFrom     int64  `json:"subagent_history_start_ordinal"`
	Source      transcript.Content[struct {
		Subagent struct {
			Spawn struct {
				Parent string `json:"parent_thread_id"`
			} `json:"thread_spawn"`
		} `json:"subagent"`
	}] `json:"source"`

	TurnID     string     `json:"turn_id"`
	Model      string     `json:"model"`
	ResponseID string     `json:"response_id"`
	Usage      execTokens `json:"usage"`
	Info       struct {
		Total execTokens `json:"total_token_usage"`
		Last  execTokens `json:"last_token_usage"`
	} `json:"info"`

	Message string      `json:"message"`
	Error   turnError   `json:"error"`
	Item    *storedItem `json:"item"`

	Content   texts          `json:"content"`
	Summary   texts          `json:"summary"`
	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Arguments string         `json:"arguments"`
	Input     string         `json:"input"`
	Output    texts          `json:"output"`
	Action    transcript.Raw `json:"action"`
}

type texts = transcript.Content[struct {
	Type string `json:"type"`
	Text string `json:"text"`
}]

func join(t texts) string {
	var all []string
	for _, part := range t.Parts {
		if strings.Contains(strings.ToLower(part.Type), "image") {
			all = append(all, "[image]")
		} else if part.Text != "" {
			all = append(all, part.Text)
		}
	}
	return t.Text + strings.Join(all, "\n")
}

func (t execTokens) stored(model string) transcript.Usage {
	u := tokens(t).usage(model)
	return transcript.Usage{
		Model: model, Input: u.InputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, Output: u.OutputTokens, Reasoning: u.ReasoningTokens,
	}
}

// A rolloutParser reads both formats. A paginated rollout has the conversation as
// completed items. An older one has it as events and as what was sent to the model,
// and a fork of it replays its parent's lines with nothing to mark them.
type rolloutParser struct {
	Begun, Paginated bool
	// Itemised is set once usage has come by request, and no longer as a total.
	Itemised bool
	OwnFrom  int64
	Model    string
	// Scope is the turn, else the oldest thread that is replayed. With the counts,
	// it makes keys that a replay shares.
	Scope    string
	Prompts  int
	Total    execTokens
	Refusals refusalFinder
}

func (p *rolloutParser) Line(line []byte, b *transcript.Batch) error {
	r, err := transcript.Decode[record](line)
	if err != nil || r.Ordinal < p.OwnFrom {
		return err
	}
	b.Timestamp(r.Timestamp)
	if len(r.Payload.TurnID) > 16 { // The oldest versions count turns from 0.
		p.Scope = r.Payload.TurnID
	}
	if p.Paginated {
		if refused, ok := p.Refusals.read(&r.Payload); ok {
			b.Step(p.Scope, refused.call.ID)
			refused.store(b)
		}
	}
	switch r.Type {
	case "session_meta":
		p.meta(&r.Payload, b)
	case "turn_context":
		p.Model, b.Dir = cmp.Or(r.Payload.Model, p.Model), cmp.Or(b.Dir, r.Payload.Dir)
	case "token_usage_record":
		p.Itemised = true
		b.Step(p.Scope, cmp.Or(r.Payload.ResponseID, r.Timestamp))
		b.Bill(r.Payload.Usage.stored(cmp.Or(r.Payload.Model, p.Model)))
	case "event_msg":
		p.event(&r.Payload, b)
	case "response_item":
		if r.Payload.Type == "agent_message" {
			b.Say(transcript.Prompt, join(r.Payload.Content)) // From another agent.
		} else if !p.Paginated {
			r.Payload.sent(b)
		}
	case "compacted":
		b.Say(transcript.Notice, compacted)
	}
	return nil
}

func (p *rolloutParser) meta(m *payload, b *transcript.Batch) {
	if p.Scope = m.ID; p.Begun {
		return
	}
	p.Begun, p.Paginated, p.OwnFrom = true, m.HistoryMode == "paginated", m.OwnFrom
	b.NativeID, b.Dir, b.ForkOf = cmp.Or(m.ID, b.NativeID), m.Dir, m.ForkOf
	if isRulesDir(m.Dir) {
		b.Dir = "" // The first turn names the real one.
	}
	if len(m.Source.Parts) > 0 {
		if root := cmp.Or(m.RootID, m.ID); root != m.ID {
			b.NativeID, b.Subagent, b.ForkOf = root, m.ID, ""
		} else if parent := m.Source.Parts[0].Subagent.Spawn.Parent; parent != "" {
			b.NativeID, b.Subagent, b.ForkOf = parent, m.ID, ""
		}
	}
}

func (p *rolloutParser) event(e *payload, b *transcript.Batch) {
	switch {
	case e.Type == "token_count" && !p.Itemised:
		p.count(e.Info.Total, e.Info.Last, b)
	case e.Type == "task_complete":
		b.Say(transcript.Failure, e.Error.Message)
	case e.Type == "turn_aborted":
		b.Say(transcript.Notice, "The turn was interrupted.")
	case e.Type == "item_completed" && p.Paginated && e.Item != nil:
		b.Step(p.Scope, e.Item.ID)
		e.Item.add(b)
	case p.Paginated:
	case e.Type == "user_message":
		p.Prompts++
		b.Step(p.Scope, strconv.Itoa(p.Prompts), e.Message)
		b.Say(transcript.Prompt, e.Message)
	case e.Type == "agent_message":
		b.Say(transcript.Answer, e.Message)
	}
}

// count bills a running total only when it has moved, since it is also repeated.
func (p *rolloutParser) count(total, last execTokens, b *transcript.Batch) {
	if total == p.Total || total == (execTokens{}) {
		return
	}
	if was := p.Total; last == (execTokens{}) {
		last = execTokens(total.since(was))
	}
	p.Total = total
	b.Step(p.Scope, fmt.Sprint(total))
	b.Bill(last.stored(p.Model))
}
