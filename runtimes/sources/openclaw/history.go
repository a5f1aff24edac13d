// Package openclaw reads the history of OpenClaw, which has pi's format.
package openclaw

import (
	"context"
	"iter"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/pilog"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "openclaw".
func New() transcript.Agent {
	return transcript.Agent{ID: "openclaw", Name: "OpenClaw", Reader: history{}}
}

type history struct{}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	dir := reading.Folder(place, "OPENCLAW_STATE_DIR", ".openclaw")
	return []transcript.Pattern{{Dir: dir, Glob: "agents/*/sessions/*.jsonl"}}
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place), func(source *transcript.Source) {
		name := reading.Stem(source.Path)
		if !strings.Contains(name, ".checkpoint.") && !strings.HasSuffix(name, ".trajectory") {
			source.Name = name
		}
	})
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return pilog.Read(ctx, source, cursor, transcript.Session{NativeID: source.Name}, ownWords)
}

// envelope matches what the gateway puts before a message: its time, and facts about its sender.
var envelope = lazyregexp.New(`^(?:\s*(?:\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\]` +
	"|[^\n]*\\(untrusted[^\n]*\\):\n```json\n(?s:.*?)\n```))+")

func ownWords(text string) string { return strings.TrimSpace(envelope().ReplaceAllString(text, "")) }
