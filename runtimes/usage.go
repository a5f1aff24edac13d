package runtimes

import "cmp"

// Usage counts tokens and cost. As an event it is an increment, one for each
// model request where the agent tells; a run's usage is their sum.
type Usage struct {
	InputTokens        int64 `json:"inputTokens"`  // Without the cache.
	OutputTokens       int64 `json:"outputTokens"` // With ReasoningTokens.
	CacheReadTokens    int64 `json:"cacheReadTokens"`
	CacheWriteTokens   int64 `json:"cacheWriteTokens"` // With CacheWrite1hTokens.
	CacheWrite1hTokens int64 `json:"cacheWrite1hTokens"`
	CacheTokens        int64 `json:"cacheTokens"` // Read plus write; Add computes it.
	ReasoningTokens    int64 `json:"reasoningTokens"`
	// CostUSD is nil where it is unknown. An agent that prices whole turns puts
	// the turn's cost on the turn's last event.
	CostUSD    *float64   `json:"costUsd"`
	CostSource CostSource `json:"costSource,omitempty"`
	// CostPartial is set where CostUSD leaves out tokens that have no price.
	CostPartial bool   `json:"costPartial,omitempty"`
	Model       string `json:"model,omitempty"`
}

// A CostSource says where a cost comes from.
type CostSource string

// The cost sources.
const (
	CostReported  CostSource = "reported"
	CostEstimated CostSource = "estimated"
)

// Tokens returns input, cache and output tokens together.
func (u Usage) Tokens() int64 {
	return u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens + u.OutputTokens
}

// Add returns the sum of u and v. Its model is the first that was named, and its
// cost is an estimate, or partial, if any part of it is.
func (u Usage) Add(v Usage) Usage {
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.CacheReadTokens += v.CacheReadTokens
	u.CacheWriteTokens += v.CacheWriteTokens
	u.CacheWrite1hTokens += v.CacheWrite1hTokens
	u.CacheTokens = u.CacheReadTokens + u.CacheWriteTokens
	u.ReasoningTokens += v.ReasoningTokens
	u.Model = cmp.Or(u.Model, v.Model)
	u.CostPartial = u.CostPartial || v.CostPartial
	if v.CostUSD != nil {
		u.CostUSD = new(*cmp.Or(u.CostUSD, new(0.0)) + *v.CostUSD)
		if u.CostSource != CostEstimated {
			u.CostSource = v.CostSource
		}
	}
	return u
}
