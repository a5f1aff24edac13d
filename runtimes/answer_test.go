package runtimes_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
)

func TestAnAnswerThatMissesItsSchemaFails(t *testing.T) {
	echo := fake{Capabilities{StructuredOutput: true}, func(_ context.Context, turn *Turn) error {
		turn.Emit(TextDelta{Text: turn.Input.Text, PartID: "p"})
		return nil
	}}
	const schema = `{"type":"object","required":["id"],"properties":{"key":{"pattern":"^planted"}}}`
	session := echo.open(t, Options{Schema: json.RawMessage(schema)})
	for _, answer := range []string{"", "Sure!", `{"name":"a"}`, `{"id":1} and more`} {
		result := start(t, session, answer).Wait()
		require.False(t, result.Success, answer)
		require.Equal(t, CodeSchemaMismatch, *result.ErrorCode)
		require.Equal(t, answer, result.Output)
		require.Nil(t, result.Parsed)
	}

	result := start(t, session, `{"id":1234567890123456789,"key":"`+secret+`"}`).Wait()
	doc, err := json.Marshal(result)
	require.NoError(t, err)
	require.True(t, result.Success)
	require.Contains(t, string(doc), `"parsed":{"id":1234567890123456789,"key":"[redacted]"}`)
	require.Contains(t, string(doc), `"error_code":null,"permission_denials":[]`)
}
