package prices

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAResellersIDHasTheMakersPrice(t *testing.T) {
	book, err := OpenBook(t.TempDir())
	require.NoError(t, err)
	for id, model := range map[string]string{
		"us.anthropic.claude-sonnet-4-5-20250929-v1:0": "claude-sonnet-4-5",
		"global.anthropic.claude-opus-4-6-v1[1m]":      "claude-opus-4-6",
		"anthropic.claude-opus-4-7":                    "claude-opus-4-7",
		"claude-3-5-sonnet-v2@20241022":                "claude-3-5-sonnet",
		"claude-haiku-4-5@20251001":                    "claude-haiku-4-5",

		"arn:aws:bedrock:us-east-1:1:inference-profile/eu.anthropic.claude-opus-4-1-20250805-v1:0": "claude-opus-4-1",
	} {
		require.Equal(t, model, BaseName(id))
		require.NotNil(t, book.On(id, 0), id)
		require.Equal(t, book.On(model, 0), book.On(id, 0), id)
	}
}

func TestATierWithNoKnownRateIsUnpriced(t *testing.T) {
	dir, now := t.TempDir(), time.Now().UnixMilli()
	own := []byte(`{"gpt-5.5-flex":{"input":1,"output":2}}`)
	require.NoError(t, os.WriteFile(filepath.Join(dir, userFile), own, 0o600))
	book, err := OpenBook(dir)
	require.NoError(t, err)
	require.InDelta(t, 12.5, *book.OnTier("gpt-5.5", "priority", now, 1000).Input, 0)
	require.InDelta(t, 1, *book.OnTier("gpt-5.5", "flex", now, 1000).Input, 0)
	require.Nil(t, book.OnTier("gpt-5.5", "priority", now, 300_000))
	require.Nil(t, book.OnTier("gpt-5.4", "flex", now, 1000))
}
