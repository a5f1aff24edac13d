package sandbox

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func render(t testing.TB, s *Sandbox, template string, variables []byte, limits Limits) (text string, err error) {
	doc, _ := json.Marshal(template)
	result, err := s.Render(t.Context(), doc, variables, limits)
	if err == nil {
		require.NoError(t, json.Unmarshal(result.Value, &text))
	}
	return text, err
}

func testdata(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
}

// The expected texts are Jinja2's own: testdata/oracle.py writes them.
func TestTemplatesRenderAsInJinja2(t *testing.T) {
	s := open(t)
	var expected []*string
	require.NoError(t, json.Unmarshal(testdata(t, "jinja2.json"), &expected))
	templates := strings.Split(strings.TrimSuffix(string(testdata(t, "templates.txt")), "\n"), "\n")
	require.Len(t, expected, len(templates))
	for i, template := range templates {
		got, err := render(t, s, strings.ReplaceAll(template, "⏎", "\n"), testdata(t, "variables.json"), roomy)
		if expected[i] == nil {
			assert.ErrorAs(t, err, new(*Error), template)
		} else if assert.NoError(t, err, template) {
			assert.Equal(t, *expected[i], got, template)
		}
	}
}

func TestOnlyStringsAreRenderedAndTheShapeIsKept(t *testing.T) {
	result, err := open(t).Render(t.Context(),
		json.RawMessage(`{"z": "{{ a }}", "{{ a }}": [9007199254740993, 1.0, false, null, {}, [], {"b": "{{ a + 1 }}"}]}`), json.RawMessage(`{"a":1}`), roomy)
	require.NoError(t, err)
	assert.Equal(t, `{"z":"1","{{ a }}":[9007199254740993,1.0,false,null,{},[],{"b":"2"}]}`, string(result.Value))
}

func TestAnyTextStaysText(t *testing.T) {
	s, random := open(t), rand.New(rand.NewPCG(6, 2))
	pieces := []string{"{{", "}}", "{% raw %}", "{#", `"`, "'", `\`, "\n", "\r\n", "\x00", "<&>", "é", "😀", "\u2028", " 7*7 ", "%s"}
	for range 60 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		variables, _ := json.Marshal(map[string]string{"p": text})
		got, err := render(t, s, "{{ p }}", variables, roomy)
		require.NoError(t, err)
		assert.Equal(t, text, got)
	}
}

func TestAFaultInATemplateHasItsPlace(t *testing.T) {
	s := open(t)
	for template, want := range map[string]string{
		`{"a":[1,"x\n {{ promt | trim }}"]}`: `a[1], line 2, column 5: "promt" is undefined`,
		`{"a":{"b":"{{ c.model }}"}}`:        `a.b, line 1, column 4: "c.model" is undefined`,
		`"{{ [1, c['k']] | join }}"`:         `line 1, column 8: "c['k']" is undefined`,
		`"\n\n{{ c | nofilter }}"`:           `line 3, column 8: filter 'nofilter' not found`,
		`["{{ c "]`:                          `[0], line 1, column 6: '}}' expected here`,
	} {
		_, err := s.Render(t.Context(), json.RawMessage(template), json.RawMessage(`{"c":{}}`), roomy)
		assert.Equal(t, want, failure(t, err).Error())
	}
}

func TestATemplateIsStoppedAtEachLimit(t *testing.T) {
	s := open(t)
	small := Limits{Time: roomy.Time, Memory: 64 << 20, Output: 1 << 20}
	for _, c := range []struct {
		template string
		limits   Limits
		want     []Limit
	}{
		{"{% for a in range(999) %}{% for b in range(999) %}{% for c in range(999) %}{% endfor %}{% endfor %}{% endfor %}", Limits{Time: 200 * time.Millisecond}, []Limit{LimitTime}},
		{"{{ 'a' * 1000000000 }}", small, []Limit{LimitMemory}},
		{"{{ 'a' * 2000000 }}", small, []Limit{LimitOutput}},
		{"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", small, []Limit{LimitStack, LimitMemory}}, // Go's stack is in its memory.
	} {
		_, err := render(t, s, c.template, []byte("{}"), c.limits)
		assert.Contains(t, c.want, failure(t, err).Limit, err)
		got, err := render(t, s, "{{ 1 + 1 }}", []byte("{}"), roomy)
		require.NoError(t, err)
		assert.Equal(t, "2", got)
	}
}

func TestEachRenderingStartsClean(t *testing.T) {
	s, seen := open(t), map[string]bool{}
	for range 8 {
		got, err := render(t, s, "{{ left is defined }} {% set left = 1 %}{{ range(1000) | random }}", []byte("{}"), roomy)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(got, "False "), got)
		seen[got] = true
	}
	assert.Greater(t, len(seen), 1, "random numbers repeat")
}
