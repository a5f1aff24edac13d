package sandbox

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// first returns "" for no match.
func first(t testing.TB, s *Sandbox, path, doc string) string {
	result, err := s.Extract(t.Context(), map[string]string{"x": path}, json.RawMessage(doc), roomy)
	require.NoError(t, err, path)
	return gjson.GetBytes(result.Value, "x").Raw
}

func TestTheComplianceSuite(t *testing.T) {
	data, err := os.ReadFile("../../shared/data/jsonpath/cts.json")
	if err != nil {
		t.Skip("the JSONPath compliance suite is not beside the checkout")
	}
	var suite struct {
		Tests []struct {
			Name, Selector string
			Document       json.RawMessage
			Result         []any
			Results        [][]any
			Invalid        bool `json:"invalid_selector"`
		}
	}
	require.NoError(t, json.Unmarshal(data, &suite))
	require.NotEmpty(t, suite.Tests)
	s := open(t)
	for _, c := range suite.Tests {
		if c.Document == nil {
			c.Document = json.RawMessage("{}")
		}
		matches, _, err := s.query(t.Context(), query{Paths: map[string]string{"x": c.Selector}, Strict: true}, c.Document, roomy)
		if c.Invalid {
			assert.Contains(t, failure(t, err).Message, "not a valid JSONPath", c.Name)
			continue
		}
		require.NoError(t, err, c.Name)
		got, firstRaw := []any{}, ""
		for i, match := range matches["x"] {
			raw := match.in(gjson.ParseBytes(c.Document))
			if got = append(got, gjson.Parse(raw).Value()); i == 0 {
				firstRaw = raw
			}
		}
		assert.Contains(t, append(c.Results, c.Result), got, c.Name)
		assert.Equal(t, firstRaw, first(t, s, c.Selector, string(c.Document)), c.Name)
	}
	t.Logf("%d cases", len(suite.Tests))
}

func TestOlderSpellingsAreTaken(t *testing.T) {
	s := open(t)
	const doc = `{"choices":[{"i":0,"f":0.5,"message":{"content":"a"}},{"i":1,"f":1.5,"k-k":"x=y","message":{"content":"b"}}],"a":{"b-c":"dash","@t":"at","0":"zero"}}`
	for path, want := range map[string]string{
		"choices[0].message.content":           `"a"`,
		" $.choices[1].i ":                     `1`,
		"$.a.b-c":                              `"dash"`,
		"$..b-c":                               `"dash"`,
		"$.choices.[1].message.content":        `"b"`,
		"$.a.'b-c'":                            `"dash"`,
		`$.a."b-c"`:                            `"dash"`,
		"$.a.@t":                               `"at"`,
		"a.0":                                  `"zero"`,
		"choices.1.i":                          `1`,
		"$.choices[?(@.i=1)].message.content":  `"b"`,
		"choices[?(@.f>=1.5 & @.k-k='x=y')].i": `1`,
		"$.choices.`len`":                      `2`,
		"choices[0].message.content.`len`":     `1`,
		"['a']['@t']":                          `"at"`,
		"choices[*].nothing":                   ``,
	} {
		assert.Equal(t, want, first(t, s, path, doc), path)
	}
}

func TestABadPathIsNamedWithItsColumn(t *testing.T) {
	s := open(t)
	for path, column := range map[string]int{"$.a[1:2:3:4]": 10, "a[1:2:3:4]": 8} {
		_, err := s.Extract(t.Context(), map[string]string{"fine": "$", "output": path}, json.RawMessage(`{}`), roomy)
		assert.Contains(t, failure(t, err).Error(), fmt.Sprintf("output, line 1, column %d: not a valid JSONPath", column))
	}
}

func TestAMatchIsTheDocumentsOwnBytes(t *testing.T) {
	s := open(t)
	const inner = `{"z":9007199254740993,"10":1.0,"2":1e400,"é":"\u00e9"}`
	const doc = ` {"twice":1,"a.b":` + inner + `,"twice":2,"__proto__":{"9":"first","1":"second"},"null":null} `
	for path, want := range map[string]string{
		"$['a.b']": inner, "$..z": "9007199254740993", "$.twice": "2", "$.null": "null", "$.constructor": "",
		"$['a.b'].*": "9007199254740993", "$.__proto__.*": `"first"`, "$": strings.TrimSpace(doc),
	} {
		assert.Equal(t, want, first(t, s, path, doc), path)
	}
}

func TestAnyKeyCanBeReached(t *testing.T) {
	s, random := open(t), rand.New(rand.NewPCG(6, 1))
	alphabet := []rune("ab01.*'\"\\/ []$@\né中😀")
	for range 150 {
		doc, path := "12345678901234567890", ""
		for range 1 + random.IntN(4) {
			key := make([]rune, random.IntN(4))
			for i := range key {
				key[i] = alphabet[random.IntN(len(alphabet))]
			}
			quoted, _ := json.Marshal(string(key))
			doc, path = fmt.Sprintf(`{"other":[],%s:[0, %s]}`, quoted, doc), fmt.Sprintf("[%s][1]%s", quoted, path)
		}
		assert.Equal(t, "12345678901234567890", first(t, s, "$"+path, doc), path)
	}
}

func TestAPathThatBacktracksIsStopped(t *testing.T) {
	doc := json.RawMessage(`["` + strings.Repeat("a", 60) + `b"]`)
	_, err := open(t).Extract(t.Context(), map[string]string{"x": `$[?match(@, '(a+)+')]`}, doc, Limits{Time: 100 * time.Millisecond})
	assert.Equal(t, LimitTime, failure(t, err).Limit)
}
