package store

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/sources"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/usage"
)

// A home has agents' transcripts, and a store that imports them.
type home struct {
	*testing.T
	*Store
	dir  string
	from Sources
	// clock dates lines and files, and numbers them.
	clock time.Time
}

func newHome(t *testing.T) *home { return homeAt(t, t.TempDir()) }

func homeAt(t *testing.T, dir string) *home { return homeWith(t, open(t, t.TempDir()), dir) }

func homeWith(t *testing.T, s *Store, dir string) *home {
	return &home{t, s, dir, Sources{
		Agents: sources.All(),
		Homes:  transcript.Homes{Environ: transcript.HomeAt(dir).Environ},
	}, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
}

func (h *home) tick() time.Time {
	h.clock = h.clock.Add(time.Second)
	return h.clock
}

func (h *home) put(name, content string) string {
	path := filepath.Join(h.dir, name)
	require.NoError(h, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(h, os.WriteFile(path, []byte(content), 0o600))
	require.NoError(h, os.Chtimes(path, time.Time{}, h.tick()))
	return path
}

func claudeFile(id string) string { return ".claude/projects/p/" + id + ".jsonl" }

type object = map[string]any

func (h *home) line(kind string, message object) string {
	at := h.tick()
	line, _ := json.Marshal(object{"type": kind, "uuid": fmt.Sprint(at.UnixNano()), "timestamp": at, "cwd": "/work/shop", "message": message})
	return string(line) + "\n"
}

// prompt and answer make lines of Claude Code's. An answer takes 11 tokens.
func (h *home) prompt(text string) string { return h.line("user", object{"content": text}) }

func (h *home) answer(text string) string {
	return h.line("assistant", object{
		"id": fmt.Sprint("msg", h.clock.UnixNano()), "model": "m", "content": []object{{"type": "text", "text": text}},
		"usage": object{"input_tokens": 1, "output_tokens": 10},
	})
}

func (h *home) sync() int {
	changed, err := h.Import(h.Context(), h.from, nil)
	require.NoError(h, err)
	require.NoError(h, h.Index(h.Context(), nil))
	return changed
}

func (h *home) list() []Session {
	sessions, err := h.Sessions(h.Context(), Filter{})
	require.NoError(h, err)
	return sessions
}

// said returns a session's messages as "role: text".
func (h *home) said(id string) (lines []string) {
	messages, err := h.Messages(h.Context(), id, Page{})
	require.NoError(h, err)
	for _, m := range messages {
		lines = append(lines, fmt.Sprintf("%s: %s", m.Role, m.Text))
	}
	return lines
}

// onlyAgent reads Claude Code's folders with another reader.
func onlyAgent(reader transcript.Reader) []transcript.Agent {
	return []transcript.Agent{{ID: "claude", Reader: reader}}
}

func (s *Store) prices() *prices.Book { return must(prices.OpenBook(filepath.Dir(s.path))) }

// report takes a query with one grouping.
func (s *Store) report(query usage.Query) usage.Report {
	tally := usage.NewTally(query, s.prices())
	if err := s.EachUsage(context.Background(), Filter{}, tally.Add); err != nil {
		panic(err)
	}
	return tally.Reports()[query.By[0]]
}

func by(grouping usage.Grouping) usage.Query { return usage.Query{By: []usage.Grouping{grouping}} }

func (h *home) spent() usage.Spend { return h.report(by(usage.ByDay)).Total }

func (h *home) usageOf(id string) (total runtimes.Usage) {
	require.NoError(h, h.EachUsage(h.Context(), Filter{IDs: []string{id}}, func(record *usage.Record) (err error) {
		total, err = record.Total(h.prices())
		return err
	}))
	return total
}

func (h *home) find(search Search) []Hit {
	found, err := h.Search(h.Context(), search)
	require.NoError(h, err)
	return found.Hits
}

// bytes returns all that the store has on disk.
func (h *home) bytes() (all string) {
	for _, suffix := range []string{"", "-wal"} {
		data, _ := os.ReadFile(h.Path() + suffix)
		all += string(data)
	}
	return all
}
