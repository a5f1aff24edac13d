package opencode

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

func TestReasoningCountsOnce(t *testing.T) {
	for fields, want := range map[string]int64{
		`"tokens": {"total": 150, "input": 100, "output": 30, "reasoning": 20}`:           50,
		`"tokens": {"total": 130, "input": 100, "output": 30, "reasoning": 20}`:           30,
		`"providerID": "openai", "tokens": {"input": 100, "output": 30, "reasoning": 20}`: 30,
		`"providerID": "google", "tokens": {"input": 100, "output": 30, "reasoning": 20}`: 50,
	} {
		var b transcript.Batch
		storedMessage{id: "m", doc: []byte(`{"role": "assistant", ` + fields + `}`)}.addTo(&b)
		require.Equal(t, want, b.Usage[0].Output, fields)
	}
}
