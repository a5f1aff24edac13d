package codex

import (
	"strings"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// record is a line of a rollout.
type record struct {
	Timestamp string `json:"timestamp"`
	Ordinal   int64  `json:"ordinal"`
	Type      string `json:"type"`
	// ID is set in the header of the oldest format.
	ID      string  `json:"id"`
	Payload payload `json:"payload"`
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
	Parent      string `json:"parent_thread_id"`
	// Base is the rollout that this one continues, after a fork or a revert.
	Base   historyBase `json:"history_base"`
	Source transcript.Content[struct {
		Subagent transcript.Content[struct {
			Spawn struct {
				Parent string `json:"parent_thread_id"`
			} `json:"thread_spawn"`
		}] `json:"subagent"`
	}] `json:"source"`

	Settings struct {
		Tier string `json:"service_tier"`
	} `json:"thread_settings"`
	ReviewHint string        `json:"user_facing_hint"`
	RolledBack int           `json:"num_turns"`
	Changes    storedChanges `json:"changes"`
	Success    bool          `json:"success"`

	TurnID     string     `json:"turn_id"`
	Model      string     `json:"model"`
	ResponseID string     `json:"response_id"`
	Usage      execTokens `json:"usage"`
	Info       struct {
		Total  execTokens `json:"total_token_usage"`
		Last   execTokens `json:"last_token_usage"`
		Window int64      `json:"model_context_window"`
	} `json:"info"`
	Limits storedLimits `json:"rate_limits"`

	Message string      `json:"message"`
	Error   turnError   `json:"error"`
	Item    *storedItem `json:"item"`

	Role      string         `json:"role"`
	Content   texts          `json:"content"`
	Summary   texts          `json:"summary"`
	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Arguments string         `json:"arguments"`
	Input     string         `json:"input"`
	Output    texts          `json:"output"`
	Action    transcript.Raw `json:"action"`
}

// storedLimits is rateLimits as a rollout spells it.
type storedLimits struct {
	ID        string        `json:"limit_id"`
	Primary   *storedWindow `json:"primary"`
	Secondary *storedWindow `json:"secondary"`
}

type storedWindow struct {
	UsedPercent float64 `json:"used_percent"`
	Minutes     int     `json:"window_minutes"`
	ResetsAt    int64   `json:"resets_at"`
}

func (l storedLimits) live() rateLimits {
	return rateLimits{ID: l.ID, Primary: (*limitWindow)(l.Primary), Secondary: (*limitWindow)(l.Secondary)}
}

type historyBase struct {
	RolloutID string `json:"thread_id"`
	End       int64  `json:"end_ordinal_exclusive"`
}

// isBookkeeping is false for a record of an unknown kind, which may be part of the conversation.
func (r *record) isBookkeeping() bool {
	switch r.Type {
	case "session_meta", "turn_context", "world_state":
		return true
	case "event_msg":
		return r.Payload.Type == "token_count" || strings.HasPrefix(r.Payload.Type, "task_") ||
			strings.HasPrefix(r.Payload.Type, "thread_")
	default:
		return r.Payload.Role == "developer" || r.Payload.Role == "user" && isInjected(join(r.Payload.Content))
	}
}

type texts = transcript.Content[struct {
	Type string `json:"type"`
	Text string `json:"text"`
	URL  string `json:"image_url"`
}]

// sentImages returns those in a message of the user's, as it went to the model.
func (p *payload) sentImages() (urls []string) {
	for _, part := range p.Content.Parts {
		if p.Role == "user" && part.URL != "" {
			urls = append(urls, part.URL)
		}
	}
	return urls
}

func join(t texts) string {
	var all []string
	for _, part := range t.Parts {
		if strings.Contains(strings.ToLower(part.Type), "image") {
			all = append(all, transcript.ImageMark)
		} else if part.Text != "" {
			all = append(all, part.Text)
		}
	}
	return t.Text + strings.Join(all, "\n")
}

func (t execTokens) stored(model string) transcript.Usage {
	u := tokens(t).usage(model)
	return transcript.Usage{
		Model: model, Input: u.InputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens,
		Output: u.OutputTokens, Reasoning: u.ReasoningTokens,
	}
}
