package claude

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

type storedUsage struct {
	requestUsage
	Speed       string `json:"speed"`
	ServiceTier string `json:"service_tier"`
	// Iterations repeats the request's own counts, and alone has those of an advisor.
	Iterations []struct {
		requestUsage
		Type  string `json:"type"`
		Model string `json:"model"`
	} `json:"iterations"`
}

func (u *requestUsage) stored(model string) transcript.Usage {
	return transcript.Usage{
		Model: model, Input: u.Input, Output: u.Output, Reasoning: u.Details.Thinking,
		CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, CacheWrite1h: u.Cache.OneHour,
	}
}

func (u *storedUsage) bill(model, step string, b *transcript.Batch) {
	own := u.stored(model)
	for _, tier := range []string{u.ServiceTier, u.Speed} {
		if tier != "" && tier != "standard" {
			own.Tier = tier
		}
	}
	b.Bill(own)
	for i, iteration := range u.Iterations {
		if iteration.Type == "advisor_message" {
			b.BillApart(iteration.stored(iteration.Model), step, "advisor", strconv.Itoa(i))
		}
	}
}

// costState is Claude Code's running total. A resume and a fork carry it on, with its start.
type costState struct {
	Start   int64                 `json:"startTime"`
	Total   float64               `json:"totalCostUSD"`
	ByModel map[string]modelUsage `json:"modelUsage"`
	// Guessed is set where Claude Code priced a model that it does not know.
	Guessed bool `json:"hasUnknownModelCost"`
}

func (c *costState) bill(b *transcript.Batch) {
	if c.Guessed || c.Start == 0 {
		return
	}
	start := strconv.FormatInt(c.Start, 10)
	total := strconv.FormatFloat(c.Total, 'g', -1, 64)
	for _, model := range slices.Sorted(maps.Keys(c.ByModel)) {
		if u := c.ByModel[model]; u.CostUSD != nil {
			b.BillApart(transcript.Usage{
				Model: model, Input: u.Input, Output: u.Output, Reasoning: u.Thinking, CacheRead: u.CacheRead,
				CacheWrite: u.CacheWrite, CacheWrite1h: u.CacheWrite1h, CostUSD: u.CostUSD, CountedSince: c.Start,
			}, "cost-state", b.NativeID, start, total, model)
		}
	}
}

// An openRequest is the model request whose blocks are being read.
type openRequest struct {
	ID, Step     string
	PromptTokens int64
	// Answered is set once a tool's result has followed. More blocks may still come.
	Answered bool
}

// stepOf names the request that an assistant's line is part of. The ids of Anthropic's
// API are unique. A gateway may reuse its own, so its requests go by their first lines.
func (r *openRequest) stepOf(e *entry) string {
	id, line := e.Message.ID, cmp.Or(e.UUID, e.Timestamp)
	switch {
	case id == "":
		return line
	case strings.HasPrefix(id, "msg_") && len(id) >= 24:
		return id
	case e.RequestID != "":
		return id + " " + e.RequestID
	}
	u := &e.Message.Usage
	promptTokens := u.Input + u.CacheRead + u.CacheWrite
	if id != r.ID || r.Answered && r.PromptTokens != 0 && promptTokens != r.PromptTokens {
		*r = openRequest{ID: id, Step: id + " " + line}
	}
	r.PromptTokens = promptTokens
	return r.Step
}
