package acpclient

import (
	"cmp"

	"github.com/paddock-app/paddock/runtimes"
)

type tokens struct {
	InputTokens, OutputTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens, TotalTokens int64
}

func (t tokens) since(before tokens) tokens {
	if t.TotalTokens < before.TotalTokens { // The agent has begun to count again.
		return t
	}
	return tokens{
		InputTokens: t.InputTokens - before.InputTokens, OutputTokens: t.OutputTokens - before.OutputTokens,
		ThoughtTokens: t.ThoughtTokens - before.ThoughtTokens, TotalTokens: t.TotalTokens - before.TotalTokens,
		CachedReadTokens:  t.CachedReadTokens - before.CachedReadTokens,
		CachedWriteTokens: t.CachedWriteTokens - before.CachedWriteTokens,
	}
}

func (c *client) usageOf(t tokens) runtimes.Usage {
	usage := runtimes.Usage{
		InputTokens: t.InputTokens, OutputTokens: t.OutputTokens + t.ThoughtTokens, ReasoningTokens: t.ThoughtTokens,
		CacheReadTokens: t.CachedReadTokens, CacheWriteTokens: t.CachedWriteTokens, Model: c.session.Model,
	}
	// Agents differ on whether input includes the cache, and output the thoughts. The total tells.
	rest := t.TotalTokens - t.InputTokens - t.OutputTokens
	if rest == 0 || rest == t.ThoughtTokens {
		usage.InputTokens = max(0, t.InputTokens-t.CachedReadTokens-t.CachedWriteTokens)
	}
	if rest == 0 && !c.ThoughtsApart {
		usage.OutputTokens = max(t.OutputTokens, t.ThoughtTokens)
	}
	return usage
}

// onRequestUsage emits the usage of one model request, which then stands in for the prompt's.
func (c *client) onRequestUsage(t tokens) {
	c.started()
	c.locked(func() { c.perRequest = true })
	c.bill(c.usageOf(t), false)
}

// account emits a prompt's usage. One that failed may still have a cost.
func (c *client) account(result promptResult) {
	if usage := c.usage(result); !c.OwnUsage && (usage.Tokens() > 0 || usage.CostUSD != nil) {
		c.bill(usage, true)
	}
}

// bill emits the usage of one request, or the sum of several, and estimates a cost that it lacks.
func (c *client) bill(usage runtimes.Usage, summed bool) {
	if c.Prices == "" || usage.CostUSD != nil {
		c.turn.Emit(usage)
		return
	}
	c.billing.Lock()
	defer c.billing.Unlock()
	c.meter.Provider, c.meter.Summed = c.Prices, summed
	_ = c.meter.Emit(usage) // It fails only for a budget, and no ACP agent takes one.
}

func (c *client) usage(result promptResult) runtimes.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	used := result.Usage
	if c.SumsUsage && used.TotalTokens > 0 {
		used = used.since(c.summed)
		c.summed = result.Usage
	}
	if c.perRequest {
		used = tokens{}
	}
	usage := c.usageOf(used)
	if models := result.Meta.Quota.Models; len(models) > 0 {
		usage.Model = cmp.Or(models[len(models)-1].Model, usage.Model)
	}
	// The cost is the session's, so a resumed run has one only if it knows the start.
	// Agents also give 0 for a model whose price they don't know.
	if c.cost != nil && *c.cost > 0 && (c.costBefore != nil || c.turn.NativeID == "") {
		before := *cmp.Or(c.costBefore, new(0.0))
		usage.CostUSD, usage.CostSource = new(max(0, *c.cost-before)), runtimes.CostReported
		c.costBefore = c.cost
	}
	return usage
}
