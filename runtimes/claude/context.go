package claude

import (
	"cmp"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const contextRequest = "context"

// A gauge follows how full the context is. Each model request tells what is used. The
// size is the one at which Claude Code works, which may be below the model's; asking for
// it takes 25 ms, so it is cached.
type gauge struct {
	runtimes.Context
	// sized is set once MaxTokens has been looked up or asked for.
	sized bool
	// emptied is set from a compaction or a /clear until the next figure.
	emptied bool
	// asking counts the questions that Claude Code has yet to answer.
	asking int
}

func (c *conversation) sizeEntry() cache.Entry {
	environ := c.turn.Environ
	settings := agentcli.FileStamp(settingsFiles(c.turn.Setup, c.turn.Trusted)...)
	key := []any{"claude context", c.version, c.meter.model, c.turn.Config, cache.Stable(environ), settings}
	return cache.For(environ, key...)
}

// findContextSize is called when the model starts to answer, so that asking delays nothing.
func (c *conversation) findContextSize() {
	if !c.gauge.sized && !c.sizeEntry().Get(24*time.Hour, &c.gauge.MaxTokens) {
		c.askContextUsage()
	}
	c.gauge.sized = true
}

func (c *conversation) askContextUsage() {
	c.gauge.asking++
	// In more detail, it would have the API count tokens.
	sendControl(c.conn, contextRequest, agentcli.Object{"subtype": "get_context_usage", "detail": "summary"})
}

func (c *conversation) onContextUsage(usage answer) {
	c.gauge.asking = max(0, c.gauge.asking-1)
	if usage.MaxTokens > 0 {
		c.sizeEntry().Put(usage.MaxTokens)
	}
	c.gauge.MaxTokens = cmp.Or(usage.MaxTokens, c.gauge.MaxTokens)
	if c.gauge.emptied {
		c.setContextUsed(usage.TotalTokens)
	} else {
		c.setContextUsed(c.gauge.UsedTokens)
	}
}

func (c *conversation) setContextUsed(tokens int64) {
	c.gauge.UsedTokens = tokens
	c.gauge.emptied = false
	if tokens > 0 && c.gauge.asking == 0 {
		c.turn.Emit(c.gauge.Context)
	}
}
