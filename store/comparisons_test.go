package store

import (
	"context"
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestAComparisonIsScrubbedRestoredRepairedAndDeleted(t *testing.T) {
	const secret = "kX9v2-Lq7Zr4-Tb8Wn1"
	ctx := t.Context()
	s := open(t, t.TempDir())
	doc := json.RawMessage(`{"text":"` + secret + `"}`)
	comparison := Comparison{ID: "before", Root: "/shop", Dir: "/shop", StartedAt: time.Now(), Doc: doc}
	for i, id := range []string{"a", "b"} {
		record(t, s, runtimes.RunStart{SessionID: id})
		comparison.Entries = append(comparison.Entries, ComparisonEntry{Number: i + 1, SessionID: id, Doc: doc})
	}
	require.NoError(t, s.BeginComparison(ctx, comparison))
	setKey(t, s, secret)
	require.NoError(t, s.UpdateComparisonEntry(ctx, "before", 2, doc))
	require.NoError(t, s.BeginComparison(ctx, Comparison{ID: "after", Doc: doc}))

	backup := must(s.Backup(ctx, filepath.Join(t.TempDir(), "backup.db"), false))
	other := open(t, t.TempDir())
	for range 2 {
		must(other.Restore(ctx, backup.Path, func(context.Context, []Thing, []Thing) []Thing { return nil }))
	}
	find := func(in *Store) []Comparison { return must(in.Comparisons(ctx, ComparisonFilter{Root: "/shop"})) }
	require.True(t, find(s)[0].Live)
	require.False(t, find(other)[0].Live, "nothing runs it there")
	require.NoError(t, s.EndComparison(ctx, "before"))
	must(s.Repair(ctx))
	for _, store := range []*Store{s, other} {
		found := find(store)
		require.Len(t, found, 1)
		require.Len(t, found[0].Entries, 2)
		require.JSONEq(t, `{"text":"[redacted]"}`, string(found[0].Doc))
		require.JSONEq(t, `{"text":"[redacted]"}`, string(found[0].Entries[0].Doc))
	}

	require.NoError(t, s.exec(ctx, "test", `UPDATE comparisons SET doc = '{' WHERE id = 'after';
		UPDATE comparison_entries SET doc = '{' WHERE number = 1`))
	require.Len(t, must(s.Check(ctx)), 2)
	must(s.Repair(ctx))
	require.Empty(t, must(s.Check(ctx)))
	require.Equal(t, "b", find(s)[0].Entries[0].SessionID)
	require.NotContains(t, everything(t, s), secret)

	require.NoError(t, other.Delete(ctx, "a"))
	require.Len(t, find(other)[0].Entries, 1)
	require.NoError(t, other.Delete(ctx, "b"))
	require.Empty(t, find(other), "the prompt goes with the last session")
}
