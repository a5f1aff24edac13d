package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// A ToolUse says how often a tool was called, and how often that failed.
type ToolUse struct {
	Tool            string
	Calls, Failures int
}

// ToolUses counts the calls in a filter's sessions and time, and puts the most failures first.
// What a fork inherits counts once. It unpacks all the tool calls and results of that time.
func (s *Store) ToolUses(ctx context.Context, filter Filter) ([]ToolUse, error) {
	counter := toolCounter{span: filter.span(), uses: map[string]*ToolUse{}, open: map[string]*ToolUse{}}
	err := s.read(ctx, "count the tool calls", func(db querier) error {
		if err := counter.countRuns(ctx, db, filter); err != nil {
			return err
		}
		return counter.countImported(ctx, db, filter)
	})
	var uses []ToolUse
	for _, use := range counter.uses {
		uses = append(uses, *use)
	}
	slices.SortFunc(uses, func(a, b ToolUse) int {
		return cmp.Or(b.Failures-a.Failures, b.Calls-a.Calls, strings.Compare(a.Tool, b.Tool))
	})
	return uses, err
}

// A toolCounter is given one run's or source's messages after another, each in order.
type toolCounter struct {
	span span
	uses map[string]*ToolUse
	// open has the calls that await their result, by id.
	open map[string]*ToolUse
}

func (c *toolCounter) call(id, tool string, at int64) {
	if !c.span.has(at) {
		delete(c.open, id) // Some models use an id again.
		return
	}
	if c.uses[tool] == nil {
		c.uses[tool] = &ToolUse{Tool: tool}
	}
	c.uses[tool].Calls++
	c.open[id] = c.uses[tool]
}

func (c *toolCounter) result(id string, failed bool) {
	if use := c.open[id]; use != nil && failed {
		use.Failures++
	}
	delete(c.open, id)
}

func (c *toolCounter) countRuns(ctx context.Context, db querier, filter Filter) error {
	condition, args := filter.where()
	var kind Kind
	var at int64
	var detail Detail
	return each(ctx, db, []any{&kind, &at, fromJSON{&detail}}, func() bool {
		if kind == KindToolCall {
			c.call(detail.CallID, detail.ToolName, at)
		} else {
			c.result(detail.CallID, detail.Failed)
		}
		detail = Detail{}
		return true
	}, `SELECT kind, at, detail FROM messages m JOIN sessions s ON s.key = m.session
		WHERE kind IN (?, ?) AND at >= ? AND `+inHistory+` AND `+condition+` ORDER BY m.run, m.key`,
		append([]any{KindToolCall, KindToolResult, c.span.from}, args...)...)
}

func (c *toolCounter) countImported(ctx context.Context, db querier, filter Filter) error {
	const kinds = 1<<transcript.ToolCall | 1<<transcript.ToolResult
	condition, args := filter.where()
	// The keys are sorted apart, since SQLite would sort the data with them.
	keys, err := query(ctx, db, single[int64], `SELECT b.key FROM blocks b JOIN sessions s ON s.key = b.session
		WHERE source NOT NULL AND kinds & ? AND newest >= ? AND oldest <= ? AND `+notACopy+` AND `+condition+`
		ORDER BY source, first`, append([]any{kinds, c.span.from, c.span.to}, args...)...)
	if len(keys) == 0 || err != nil {
		return err
	}
	var data sql.RawBytes
	var raw []byte
	var damage error
	err = each(ctx, db, []any{&data}, func() bool {
		raw, damage = pack.Inflate(raw, data)
		for _, r := range pack.Records(raw) {
			if r.Kind() == transcript.ToolCall {
				c.call(r.CallID(), r.Tool(), r.At)
			} else if r.Kind() == transcript.ToolResult {
				c.result(r.CallID(), r.Failed())
			}
		}
		return damage == nil
	}, `SELECT data FROM json_each(?) CROSS JOIN block_data ON block = value`, asJSON(keys))
	return cmp.Or(err, damage)
}
