package codex

import (
	"cmp"
	"os"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// onUsage bills a total only when it has moved, since Codex also repeats it.
func (c *conversation) onUsage(n notification, main bool, model string) {
	isNew := n.Usage.Total != c.server.totals[n.ThreadID]
	c.server.totals[n.ThreadID] = n.Usage.Total
	if !c.ownTurn[n.TurnID] {
		return
	}
	if isNew {
		c.items.requests++
		c.retries = agentcli.Retries{}
		c.stopFor(c.meter.Emit(n.Usage.Last.usage(model)))
	}
	fill := runtimes.Context{UsedTokens: n.Usage.Last.All, MaxTokens: n.Usage.Window}
	if main && fill.UsedTokens > 0 && fill != c.context {
		c.context = fill
		c.turn.Emit(fill)
	}
	if main && isNew {
		c.steps.done++
		if c.steps.calledTool {
			c.checkMaxTurns()
		}
		c.steps.calledTool = false
	}
}

// steps counts the main thread's model calls. Codex reports one once its tools have run.
type steps struct {
	done int
	// calledTool is set if the current one has called a tool, so that another will follow.
	calledTool bool
}

// checkMaxTurns is called when the model is about to be called again.
func (c *conversation) checkMaxTurns() {
	if limit := c.turn.MaxTurns; limit > 0 && c.steps.done >= limit {
		c.stopFor(agent.MaxTurns(limit))
	}
}

// accountReview emits a review's usage, which Codex writes only to a rollout of its own.
func (c *conversation) accountReview() {
	pattern := transcript.Pattern{Dir: configDir(c.turn.Setup), Glob: "sessions/*/*/*/rollout-*.jsonl"}
	files, _ := transcript.Files(pattern)
	for _, file := range files {
		if file.Stamp.Modified < c.items.began.UnixNano() || !isReviewOf(c.threadID, file.Path) {
			continue
		}
		review := readRollout(file.Path)
		c.items.requests++
		c.meter.Summed = true
		_ = c.meter.Emit(tokens(review.total).usage(cmp.Or(review.model, c.server.thread.Model)))
	}
}

func isReviewOf(threadID, path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	meta := firstRecord(file)
	if meta == nil || meta.Parent != threadID || len(meta.Source.Parts) == 0 {
		return false
	}
	return meta.Source.Parts[0].Subagent.Text == "review"
}
