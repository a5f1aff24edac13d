package sandbox

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunMayBeWrittenInAnyUsualWay(t *testing.T) {
	s := open(t)
	for _, source := range []string{
		`function run(state, config) { return [state.n, config.k] }`,
		`async function run(s, c) { await null; return [s.n, c.k] }`,
		`const run = (s, c) => [s.n, c.k] // no new line`,
		`function run(s, c) { undeclared = "export"; return [s.n, c.k] }`,
		`export function run(s, c) { return [s.n, c.k] }`,
		`export default async (s, c) => [s.n, c.k]`,
		`export const other = await 1; function run(s, c) { return [other, c.k] }`,
		`module.exports = { run: (s, c) => [s.n, c.k] }`,
		`exports.run = (s, c) => [s.n, c.k]`,
		"#!/usr/bin/env node\r\nfunction run(s, c) {\r\n return [s.n, c.k]\r\n}",
	} {
		assert.Equal(t, `[1,"v"]`, value(t, s, source), source)
	}
}

func TestAnErrorHasTheUsersOwnLine(t *testing.T) {
	s := open(t)
	for source, want := range map[string]string{
		"function run(s) {\n  return s.a.b\n}":                               "mine, line 2, column 10: TypeError: cannot read property 'b' of undefined",
		"export async function run() {\n await 1\n\n throw new Error('no')}": "mine, line 4, column 12: Error: no",
		"let a = 1\nfunction run( {\n  return 1;":                            "mine, line 3, column",
		"export function run() {\n  return 1":                                "mine, line 2, column",
		"function run() {\n  return JSON.parse('{')\n}":                      "mine, line 2, column",
		"function run() { throw {code: 5} }":                                 `mine: it threw {"code":5}`,
		"function go() {}":                                                   "mine: it defines no function run(state, config)",
		"function run() {}":                                                  "mine: run returned nothing",
		"function run() { return new Promise(() => {}) }":                    "mine: it waits for a promise that nothing resolves",
		"function run() { const a = {}; a.a = a; return a }":                 "circular reference",
		"import fs from 'fs'\nexport function run() {}":                      "A transform has no modules, files, network or timers",
	} {
		_, err := run(t.Context(), s, source, roomy)
		assert.Contains(t, failure(t, err).Error(), want, source)
	}
}

func TestEachLimitStopsTheCallAndTheNextOneWorks(t *testing.T) {
	s := open(t)
	quick, small := Limits{Time: 100 * time.Millisecond}, Limits{Time: roomy.Time, Memory: 32 << 20, Output: 1 << 20}
	for _, c := range []struct {
		name, source string
		limits       Limits
		want         Limit
	}{
		{"a loop", `function run() { for (;;) try { for (;;); } catch {} }`, quick, LimitTime},
		{"a loop while loading", `for (;;);`, quick, LimitTime},
		{"recursion without a loop", `const f = n => n ? f(n-1) + f(n-1) : 1; const run = () => f(60)`, quick, LimitTime},
		{"backtracking", `const run = () => /^(a+)+$/.test("a".repeat(60) + "b")`, quick, LimitTime},
		{"endless jobs", `async function run() { for (;;) await 1 }`, quick, LimitTime},
		{"growing", `function run() { const a = []; for (;;) try { a.push(new Array(1e5).fill(1)) } catch {} }`, small, LimitMemory},
		{"growing by default", `function run() { const a = []; for (;;) a.push(new Uint8Array(1e7)) }`, roomy, LimitMemory},
		{"one huge buffer", `const run = () => new ArrayBuffer(2 ** 31 - 1)`, roomy, LimitMemory},
		{"doubling a string", `function run() { let s = "ab"; for (;;) s += s }`, small, LimitMemory},
		{"less memory than the engine needs", echo, Limits{Memory: 1 << 16}, LimitMemory},
		{"deep recursion", `const run = () => 1 + run()`, roomy, LimitStack},
		{"deep data", `const run = () => JSON.parse("[".repeat(1e6))`, roomy, LimitStack},
		{"a huge result", `const run = () => "a".repeat(2 << 20)`, small, LimitOutput},
		{"a flood of logs", `function run() { for (;;) try { console.log("a".repeat(1000)) } catch {} }`, small, LimitOutput},
		{"a module that loops", string(command(loopForever...)), quick, LimitTime},
		{"a module that recurses without a loop", string(branching()), quick, LimitTime},
		{"a module that recurses deeply", string(command(opCall, 1)), roomy, LimitStack},
		{"a module that grows its memory", string(command(growMemory...)), small, LimitMemory},
		{"a module that grows its table", string(command(growTable...)), small, LimitMemory},
		{"a module that floods", string(floods()), small, LimitOutput},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := run(t.Context(), s, c.source, c.limits)
			assert.Equal(t, c.want, failure(t, err).Limit, err)
			assert.Contains(t, err.Error(), string(c.want)+" limit")
			assert.Equal(t, "1", value(t, s, echo))
		})
	}
}

func TestJustUnderTheLimitsPasses(t *testing.T) {
	s := open(t)
	result, err := run(t.Context(), s, `const run = () => new Uint8Array(240 << 20).length`, roomy)
	require.NoError(t, err)
	assert.Greater(t, result.Memory, int64(240<<20))
	result, err = run(t.Context(), s, `const run = () => "a".repeat((32 << 20) - 2)`, roomy)
	require.NoError(t, err)
	assert.Len(t, result.Value, 32<<20)
	assert.Equal(t, "2000", value(t, s, `const f = n => n ? 1 + f(n - 1) : 0; const run = () => f(2000)`))
}

func TestEachCallStartsClean(t *testing.T) {
	s := open(t)
	const spoil = `function run() { globalThis.left = 1; Array.prototype.map = JSON.parse = null; Promise.resolve().then(() => globalThis.late = 1); return new Uint8Array(SIZE).length }`
	for _, size := range []string{"10", "5e6"} { // Rewound, and replaced.
		value(t, s, strings.Replace(spoil, "SIZE", size, 1))
		assert.Equal(t, `["undefined","undefined","function"]`, value(t, s, `const run = () => [typeof left, typeof late, typeof [].map]`))
	}
}

func TestItHasNoWayOut(t *testing.T) {
	got := value(t, open(t), `const run = () => ["require", "process", "fetch", "std", "os", "host", "prelude", "XMLHttpRequest", "WebAssembly"].filter(name => globalThis[name])`)
	assert.Equal(t, "[]", got)
}

func TestLogsAreKeptAlsoWhenTheCallIsKilled(t *testing.T) {
	result, err := run(t.Context(), open(t), `function run() { console.log("é", {a: [1]}, 2n, null); console.error(new Error("e")); for (;;); }`, Limits{Time: time.Second})
	assert.Equal(t, LimitTime, failure(t, err).Limit)
	assert.Equal(t, "é {\"a\":[1]} 2 null\nError: e\n", result.Logs)
}

func TestTimeAndRandomNumbersAreReal(t *testing.T) {
	s := open(t)
	before := time.Now().UnixMilli()
	now, err := strconv.ParseInt(value(t, s, `const run = () => Date.now()`), 10, 64)
	require.NoError(t, err)
	assert.True(t, before-20 <= now && now <= time.Now().UnixMilli()+20, now)

	seen, low := map[string]bool{}, 0
	for range 200 {
		number := value(t, s, `const run = () => Math.random()`)
		parsed, _ := strconv.ParseFloat(number, 64)
		require.True(t, parsed >= 0 && parsed < 1, number)
		if seen[number] = true; parsed < 0.5 {
			low++
		}
	}
	assert.Len(t, seen, 200)
	assert.InDelta(t, 100, low, 50)
}

func TestTextAndLargeIntegersPassUnchanged(t *testing.T) {
	const state = `{"z":9007199254740993,"a":[-123456789012345678901234567890,1.5,12],"text":"中😀\u0000\"\ud800"}`
	code := Code{Source: []byte(`const run = s => ({...s, text: s.text + new TextDecoder().decode(new TextEncoder().encode("é😀 ~"))})`)}
	result, err := open(t).Transform(t.Context(), code, json.RawMessage(state), json.RawMessage(`{}`), roomy)
	require.NoError(t, err)
	assert.Equal(t, strings.TrimSuffix(state, `"}`)+`é😀 ~"}`, string(result.Value))
}

func TestTextThatIsCutInsideACharacterCanBeEncodedAndDecoded(t *testing.T) {
	got := value(t, open(t), `const encode = text => new TextEncoder().encode(text)
		const decode = bytes => new TextDecoder().decode(bytes)
		const run = () => [decode(encode("é😀").slice(0, 5)), decode(encode("éa").slice(1)), decode(encode("😀😀".slice(0, 3)))]`)
	require.JSONEq(t, `["é\ufffd", "\ufffda", "😀\ufffd"]`, got)
}
