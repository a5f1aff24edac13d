package claude

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// requestUsage is the Messages API's count for one request.
type requestUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Cache      struct {
		OneHour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Details struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

// modelUsage is Claude Code's count for one model over one turn.
type modelUsage struct {
	Input        int64    `json:"inputTokens"`
	Output       int64    `json:"outputTokens"`
	CacheRead    int64    `json:"cacheReadInputTokens"`
	CacheWrite   int64    `json:"cacheCreationInputTokens"`
	CacheWrite1h int64    `json:"cacheCreationEphemeral1hInputTokens"`
	Thinking     int64    `json:"thinkingTokens"`
	CostUSD      *float64 `json:"costUSD"`
	CostBasis    string   `json:"costBasis"`
}

// cost is nil for a model that Claude Code doesn't know, and so prices as its default one.
func (u modelUsage) cost() *float64 {
	if u.CostBasis == "unknown" {
		return nil
	}
	return u.CostUSD
}

// A meter emits one usage event for each model request. Claude Code streams the
// tokens of the main thread only, and prices the turn at its end. So the latest
// request is held back, and then also carries the rest and the cost.
type meter struct {
	emit func(runtimes.Body)
	// model is the session's, as the result names it. The API may answer under
	// another name.
	model   string
	held    *requestUsage
	heldFor string
	emitted map[string]runtimes.Usage
}

func (m *meter) begin(model string, usage json.RawMessage) {
	m.flush()
	m.held, m.heldFor = &requestUsage{}, model
	m.update(usage)
}

// update overwrites the counts that are given, which are running totals.
func (m *meter) update(usage json.RawMessage) {
	if m.held != nil {
		agentcli.Decode(usage, m.held)
	}
}

// requestTokens returns all that the latest request has put into the context.
func (m *meter) requestTokens() int64 {
	if m.held == nil {
		return 0
	}
	return m.held.Input + m.held.CacheRead + m.held.CacheWrite + m.held.Output
}

func (m *meter) flush() {
	if m.held == nil {
		return
	}
	usage := runtimes.Usage{
		InputTokens: m.held.Input, OutputTokens: m.held.Output, ReasoningTokens: m.held.Details.Thinking,
		CacheReadTokens: m.held.CacheRead, CacheWriteTokens: m.held.CacheWrite,
		CacheWrite1hTokens: m.held.Cache.OneHour, Model: m.heldFor,
	}
	if m.emitted == nil {
		m.emitted = map[string]runtimes.Usage{}
	}
	m.emitted[m.heldFor] = m.emitted[m.heldFor].Add(usage)
	m.held = nil
	m.emit(usage)
}

// settle emits what the turn's totals hold beyond what was emitted.
func (m *meter) settle(totals map[string]modelUsage) {
	if len(totals) == 0 {
		m.flush()
	}
	models := slices.Sorted(maps.Keys(totals))
	emitted := map[string]runtimes.Usage{}
	for streamed, usage := range m.emitted {
		for _, model := range append([]string{streamed, m.model}, models...) {
			if _, ok := totals[model]; ok {
				emitted[model] = emitted[model].Add(usage)
				break
			}
		}
	}
	var unpriced []runtimes.Usage
	for _, model := range models {
		total, seen := totals[model], emitted[model]
		rest := runtimes.Usage{
			InputTokens:        max(0, total.Input-seen.InputTokens),
			OutputTokens:       max(0, total.Output-seen.OutputTokens),
			CacheReadTokens:    max(0, total.CacheRead-seen.CacheReadTokens),
			CacheWriteTokens:   max(0, total.CacheWrite-seen.CacheWriteTokens),
			CacheWrite1hTokens: max(0, total.CacheWrite1h-seen.CacheWrite1hTokens),
			ReasoningTokens:    max(0, total.Thinking-seen.ReasoningTokens),
			CostUSD:            total.cost(), Model: model,
		}
		if rest.CostUSD == nil {
			unpriced = append(unpriced, rest)
			continue
		}
		rest.CostSource = runtimes.CostReported
		m.emit(rest)
	}
	for _, rest := range unpriced { // They go last, since a reported cost covers what came before it.
		m.emit(rest)
	}
	m.held, m.emitted = nil, nil
}
