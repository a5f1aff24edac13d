package tools

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

func someValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(5); {
	case depth > 0 && kind < 2:
		object := wire.Object{}
		for range random.IntN(4) {
			object[string(rune('a'+random.IntN(3)))] = someValue(random, depth-1)
		}
		return object
	case depth > 0 && kind < 4:
		list := []any{}
		for range random.IntN(4) {
			list = append(list, someValue(random, depth-1))
		}
		return list
	default:
		return []any{1, 2.5, "text", "a much longer text", nil, true}[random.IntN(6)]
	}
}

func someSchema(random *rand.Rand, depth int, mayRefer bool) any {
	if depth == 0 || random.IntN(8) == 0 {
		return random.IntN(4) > 0
	}
	below := func() any { return someSchema(random, depth-1, mayRefer) }
	keywords := []func() (string, any){
		func() (string, any) {
			return "type", []any{"object", "array", "string", []any{"array", "object"}}[random.IntN(4)]
		},
		func() (string, any) { return "properties", wire.Object{"a": below(), "b": below()} },
		func() (string, any) { return "additionalProperties", below() },
		func() (string, any) { return "items", below() },
		func() (string, any) { return "required", []any{"a"} },
		func() (string, any) { return "uniqueItems", random.IntN(2) == 0 },
		func() (string, any) { return "pattern", "^a" },
		func() (string, any) { return "enum", []any{"text", wire.Object{}, 1} },
		func() (string, any) { return "const", "text" },
		func() (string, any) { return "not", below() },
		func() (string, any) {
			return []string{"allOf", "anyOf", "oneOf"}[random.IntN(3)], []any{below(), below()}
		},
		func() (string, any) {
			return []string{"minItems", "maxItems", "minProperties", "maxProperties", "maxLength"}[random.IntN(5)], random.IntN(4)
		},
	}
	node := wire.Object{}
	for range 1 + random.IntN(2) {
		keyword, value := keywords[random.IntN(len(keywords))]()
		node[keyword] = value
	}
	if mayRefer && random.IntN(6) == 0 {
		node["$ref"] = "#/$defs/shared"
	}
	return node
}

func TestPiecesGetTheVerdictOfTheWhole(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 2))
		schema := wire.JSON(wire.Object{
			"type": "object", "additionalProperties": someSchema(random, 3, true),
			"$defs": wire.Object{"shared": someSchema(random, 2, false)},
		})
		doc, err := json.MarshalIndent(wire.Object{"x": someValue(random, 3)}, "", strings.Repeat(" ", random.IntN(2)))
		require.NoError(t, err)
		whole, err := newEntry(Tool{InputSchema: schema}).schema()
		require.NoError(t, err)
		fits := validate(whole, doc) == nil
		verdicts[fits]++
		err = validateInPieces(t.Context(), schema, doc, random.IntN(30))
		require.Equal(t, fits, err == nil, "seed %d: %v\n%s\n%s", seed, err, schema, doc)
	}
	require.Greater(t, min(verdicts[true], verdicts[false]), 400)
}

func TestOnlyAnIndivisibleSchemaLimitsTheCountOfValues(t *testing.T) {
	doc := json.RawMessage(`{"ids":[` + strings.Repeat("10,", wire.MaxValues) + `11]}`)
	check := func(ids string) *Error {
		return newEntry(Tool{InputSchema: []byte(`{"type":"object","properties":{"ids":` + ids + `}}`)}).check(t.Context(), doc)
	}
	require.Nil(t, check(`{"items":{"maximum":11}}`))
	require.Contains(t, check(`{"items":{"maximum":10}}`).Message, "ids: ")
	require.Contains(t, check(`{"uniqueItems":true}`).Message, "no more than 100000 values")
}
