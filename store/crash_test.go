package store

import (
	"context"
	"iter"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/claude"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/importer"
)

// A brittle runtime is Claude Code with a bug.
type brittle struct {
	transcript.Reader
	// breaks is "list", or the path of a transcript.
	breaks string
}

func (b *brittle) Sources(ctx context.Context, place transcript.Place) ([]transcript.Source, error) {
	if b.breaks == "list" {
		panic("index out of range")
	}
	return b.Reader.Sources(ctx, place)
}

func (b *brittle) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	if source.Path == b.breaks {
		return func(func(*transcript.Batch, error) bool) { panic("index out of range") }
	}
	return b.Reader.Read(ctx, source, cursor)
}

func TestAPanicIsAFailureOfItsSource(t *testing.T) {
	h := newHome(t)
	agent := &brittle{Reader: transcript.Of(claude.New())}
	h.from.Agents = onlyAgent(agent)
	bad := h.put(claudeFile("bad"), h.prompt("one"))
	h.put(claudeFile("good"), h.prompt("two"))
	for _, step := range []struct {
		breaks string
		want   Coverage
	}{
		{bad, Coverage{Runtime: "claude", Sessions: 1, UnreadableFiles: 1, Example: bad}},
		{"", Coverage{Runtime: "claude", Sessions: 2}},
		{"list", Coverage{Runtime: "claude", Sessions: 2, UnreadableFiles: 1, Example: importer.Listing}},
		{"", Coverage{Runtime: "claude", Sessions: 2}},
	} {
		agent.breaks = step.breaks
		h.sync()
		covered, err := h.Coverage(t.Context())
		require.NoError(t, err)
		if step.want.Example != "" {
			cause := transcript.ErrCrashed.Error() + ": index out of range"
			step.want.Problems = []Problem{{Path: step.want.Example, Cause: cause}}
		}
		require.Equal(t, []Coverage{step.want}, covered)
	}
}
