package strict

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"
)

func validate(t *testing.T, schema, answer string) error {
	var parsed jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(schema), &parsed), schema)
	resolved, err := parsed.Resolve(nil)
	require.NoError(t, err, schema)
	var value any
	require.NoError(t, json.Unmarshal([]byte(answer), &value), answer)
	return resolved.Validate(value)
}

const person = `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","required":["why"],
	"properties":{"why":{"type":"string","maxLength":9},"age":{"type":"integer","minimum":0}}}`

func TestEachDialectGetsItsSubsetInTheOriginalOrder(t *testing.T) {
	const why = `{"type":"object","properties":{"why":{"type":"string","description":"It must also fit: {\"maxLength\":9}"},`
	openAI, anthropic := Lower([]byte(person), OpenAI), Lower([]byte(person), Anthropic)
	require.Equal(t, why+`"age":{"anyOf":[{"type":"integer","minimum":0},{"type":"null"}]}},`+
		`"required":["why","age"],"additionalProperties":false}`, string(openAI.JSON))
	require.Equal(t, why+`"age":{"type":"integer","description":"It must also fit: {\"minimum\":0}"}},`+
		`"required":["why"],"additionalProperties":false}`, string(anthropic.JSON))
	require.True(t, openAI.Rewrites)
	require.False(t, anthropic.Rewrites)
	require.Empty(t, Lower(nil, OpenAI).JSON)
}

func TestRestore(t *testing.T) {
	const tree = `{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#"}}}}`
	const pets = `{"oneOf":[{"properties":{"kind":{"const":"cat"},"toy":{"type":["string","null"]}},"required":["kind"]},
		{"properties":{"kind":{"const":"dog"},"toy":{"type":"string"}},"required":["kind"]}]}`
	for _, c := range []struct {
		dialect              Dialect
		schema, answer, want string
	}{
		{OpenAI, person, `{"why":"<a>","age":null}`, `{"why":"<a>"}`},
		{OpenAI, person, "{ \"why\": \"a\", \"age\": 12345678901234567890 }\n", ""},
		{OpenAI, `{"type":"array","items":{"type":"number"}}`, `{"value":[1.10,2]}`, `[1.10,2]`},
		{OpenAI, `{"enum":["yes",7,null]}`, `{"value":"yes"}`, `"yes"`},
		{OpenAI, pets, `{"value":{"kind":"cat","toy":null}}`, `{"kind":"cat","toy":null}`},
		{OpenAI, pets, `{"value":{"kind":"dog","toy":null}}`, `{"kind":"dog"}`},
		{OpenAI, tree, `{"kids":[{"kids":[{"kids":null}]}]}`, `{"kids":[{"kids":[{}]}]}`},
		{Anthropic, tree, `{"kids":[{"kids":["{\"kids\":[]}"]}]}`, `{"kids":[{"kids":[{"kids":[]}]}]}`},
		{Anthropic, `{"additionalProperties":{"type":"integer"}}`, `{"value":"{\"a\":1}"}`, `{"a":1}`},
		{Anthropic, `{"$ref":"#/$defs/a","$defs":{"a":{"properties":{"b":{}}}}}`, `{"b":"[1]"}`, `{"b":[1]}`},
	} {
		lowered := Lower([]byte(c.schema), c.dialect)
		require.NoError(t, validate(t, string(lowered.JSON), c.answer))
		if c.want == "" {
			c.want = c.answer
		}
		require.Equal(t, c.want, lowered.Restore(c.answer))
		require.NoError(t, validate(t, c.schema, c.want))
	}
	for _, text := range []string{"Let me look.", `[1]`, `{"a":1}`, ""} {
		require.Equal(t, text, Lower([]byte(`{"type":"array"}`), OpenAI).Restore(text))
	}
}

func TestASchemaOverALimitIsAskedForAsText(t *testing.T) {
	var properties []string
	for i := range 25 {
		properties = append(properties, fmt.Sprintf(`"p%d":{"type":"string"}`, i))
	}
	lowered := Lower([]byte(`{"properties":{`+strings.Join(properties, ",")+`}}`), Anthropic)
	require.Len(t, parse(parse(string(lowered.JSON)).get("properties")), 1)
	require.Equal(t, `{"p3":"x"}`, lowered.Restore(`{"value":"{\"p3\":\"x\"}"}`))
}

func TestCyclesEnd(t *testing.T) {
	for _, schema := range []string{
		`{"$ref":"#"}`, `{"anyOf":[{"$ref":"#"},{"$ref":"#"}]}`, `{"allOf":[{"$ref":"#"},{"$ref":"#"}]}`,
		`{"type":"string","anyOf":[{"$ref":"#"},{"$ref":"#"}]}`, `{"properties":{"a":{"$ref":"#","minProperties":1}}}`, `true`,
	} {
		for _, dialect := range []Dialect{OpenAI, Anthropic} {
			lowered := Lower([]byte(schema), dialect)
			require.True(t, json.Valid(lowered.JSON), schema)
			require.True(t, json.Valid([]byte(lowered.Restore(`{"value":1}`))))
		}
	}
}

// sample returns a random schema, and a value that fits it.
func sample(random *rand.Rand, depth int) (schema, value string) {
	leaves := [][2]string{
		{`{"type":"string","minLength":1}`, `"[1]"`}, {`{"type":"integer"}`, `7`}, {`{"type":["string","null"]}`, `null`},
		{`{"enum":["a",1]}`, `1`}, {`{}`, `"x"`}, {`{"type":"object"}`, `{"k":null}`}, {`{"const":{"a":1}}`, `{"a":1}`},
		{`{"$ref":"#/$defs/tree"}`, `{"next":{"next":{}}}`}, {`{"prefixItems":[{"type":"null"}],"type":"array"}`, `[null]`},
	}
	if depth == 0 {
		leaf := leaves[random.IntN(len(leaves))]
		return leaf[0], leaf[1]
	}
	a, valueA := sample(random, random.IntN(depth))
	b, valueB := sample(random, random.IntN(depth))
	both := `{"a":` + valueA + `,"b":` + valueB + `}`
	switch random.IntN(6) {
	case 0:
		return `{"type":["array","null"],"items":` + a + `}`, `[` + valueA + `]`
	case 1:
		return `{"anyOf":[` + a + `,` + b + `]}`, valueB
	case 2:
		return `{"allOf":[{"properties":{"a":` + a + `}},{"properties":{"b":` + b + `},"required":["b"]}]}`, both
	case 3:
		return `{"properties":{"a":` + a + `,"b":` + b + `},"type":"object"}`, both
	}
	return `{"type":"object","properties":{"a":` + a + `,"b":` + b + `},"required":["a"]}`, `{"a":` + valueA + `}`
}

// answer writes a value as a model that follows the lowered schema would, if it can.
func (n *node) answer(doc string, allRequired bool) (string, bool) {
	switch {
	case n.kind == embeddedNode:
		return quote(doc), true
	case n.kind == referenceNode:
		return n.target.node.answer(doc, allRequired)
	case n.kind == unionNode:
		for i := range n.branches {
			if text, ok := n.branches[len(n.branches)-1-i].answer(doc, allRequired); ok {
				return text, true
			}
		}
	case n.kind == arrayNode && typeOf(doc) == "array":
		text, ok := n.items.answer(elements(doc)[0], allRequired)
		return "[" + text + "]", ok
	case n.kind == objectNode && typeOf(doc) == "object":
		given, out := parse(doc), object{}
		for _, p := range n.properties {
			if value := given.get(p.name); value != "" {
				text, ok := p.node.answer(value, allRequired)
				if !ok {
					return "", false
				}
				out = out.with(p.name, text)
			} else if allRequired {
				out = out.with(p.name, "null")
			}
		}
		return out.String(), true
	}
	return doc, n.fits(doc, 0)
}

func TestAnAnswerToTheLoweredSchemaIsRestoredToOneThatFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		schema, value := sample(random, random.IntN(5))
		schema = parse(schema).with("$defs", `{"tree":{"type":"object","properties":{"next":{"$ref":"#/$defs/tree"}}}}`).String()
		require.NoError(t, validate(t, schema, value))
		for _, dialect := range []Dialect{OpenAI, Anthropic} {
			lowered := Lower([]byte(schema), dialect)
			answer, ok := lowered.root.answer(value, dialect.allRequired)
			require.True(t, ok, "%s can't say %s", lowered.JSON, value)
			if lowered.wrapped {
				answer = `{"value":` + answer + `}`
			}
			require.NoError(t, validate(t, string(lowered.JSON), answer), "%s\n%s", lowered.JSON, answer)
			require.NoError(t, validate(t, schema, lowered.Restore(answer)), "%s\n%s", schema, answer)
		}
	}
}
