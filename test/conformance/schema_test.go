package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestASchemaWithOptionalPropertiesIsAnsweredAsWritten(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		schema := `{"type":"object","properties":{"a":{"type":"string","minLength":1},"b":{"type":"integer"}},"required":["a"]}`
		prompt := map[string]string{"claude": `[[tool StructuredOutput {"a":"x"}]]`, "codex": `[[say {"a":"x","b":null}]]`}[b.id]
		_, result := b.run(runtimes.Options{Schema: []byte(schema)}, prompt)
		require.JSONEq(b, `{"a":"x"}`, result.Output)
		if b.id == "codex" {
			b.requireSent(`"required":["a","b"]`)
		} else { // It offers the schema as a tool's input, which may be any.
			b.requireSent(`"minLength":1`)
			require.False(b, strings.Contains(b.LastRequest(b), `"strict":true`))
		}
	})
}

func TestASchemaWhoseRootIsNoObjectIsAnsweredAsWritten(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		prompt := map[string]string{"claude": `[[tool StructuredOutput {"value":["x"]}]]`, "codex": `[[say {"value":["x"]}]]`}[b.id]
		_, result := b.run(runtimes.Options{Schema: []byte(`{"type":"array","items":{"type":"string"}}`)}, prompt)
		require.JSONEq(b, `["x"]`, result.Output)
	})
}
