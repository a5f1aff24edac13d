package openapi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/anthropic"
	"github.com/paddock-app/paddock/runtimes/tools/gemini"
	"github.com/paddock-app/paddock/runtimes/tools/openai"
	. "github.com/paddock-app/paddock/runtimes/tools/openapi"
)

const oddDocument = `{"openapi": "3.1", "a": {"allOf": [{"$ref": "#/a"}], "anyOf": [{"$ref": "#/a"}], "enum": [1, null], "minimum": 1, "maxItems": 2, "const": 3},
"paths": {"/{a}?b={b}#c": {"get": {"parameters": [{"name": "a", "in": "path", "schema": {"$ref": "#/a"}}, {"name": "a", "in": "query"}]}},
"/s/{m}/{l}.{x}": {"post": {"parameters": [{"name": "m", "in": "path", "style": "matrix", "explode": true}, {"name": "l", "in": "path", "style": "label"},
{"name": "q", "in": "query"}], "requestBody": {"content": {"application/x-www-form-urlencoded": {}}}}}}}`

func seedDocuments(f *testing.F) [][]byte {
	documents := [][]byte{[]byte(oddDocument)}
	for _, name := range []string{"stable.yaml", "swagger.yaml"} {
		text, err := os.ReadFile("testdata/" + name)
		require.NoError(f, err)
		documents = append(documents, text)
	}
	return documents
}

// A recorder is a transport that sends nothing.
type recorder struct{ last *http.Request }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.last = request
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Request: request}, nil
}

// imported checks what is true of any document's tools, and returns a function that
// calls them all.
func imported(t testing.TB, text []byte) (callAll func(t *testing.T, args string)) {
	d, err := Parse(bytes.NewReader(text))
	if err != nil {
		return func(*testing.T, string) {}
	}
	sent := &recorder{}
	config := Config{BaseURL: "https://stable.example/v1", Auth: &Auth{Type: "query", Name: "key", Env: "KEY"}}
	s, err := d.Select(config, &http.Client{Transport: sent})
	if err != nil {
		require.ErrorContains(t, err, "both have the")
		return func(*testing.T, string) {}
	}
	require.GreaterOrEqual(t, len(s.Tools)+len(s.Skipped), len(d.Operations), "no operation is dropped in silence")
	for _, define := range []func([]tools.Tool) json.RawMessage{openai.Definitions, anthropic.Definitions, gemini.Definitions} {
		require.True(t, json.Valid(define(s.Tools)))
	}
	catalog, err := tools.New(tools.Options{Secret: func(context.Context, tools.Secret) (string, error) { return key, nil }}, s.Tools...)
	require.NoError(t, err)
	return func(t *testing.T, args string) {
		for _, tool := range s.Tools {
			if response := catalog.Call(t.Context(), "", tool.Name, []byte(args)); response.OK {
				staysOnItsRoute(t, tool, sent.last)
			} else { // A schema that does not compile has another code.
				require.Equal(t, tools.CodeInvalidArguments, response.Error.Code, response.Error.Message)
			}
		}
	}
}

func staysOnItsRoute(t *testing.T, tool tools.Tool, request *http.Request) {
	route := "/" + strings.TrimPrefix(tool.Path[:strings.IndexAny(tool.Path+"?", "?#")], "/")
	require.Equal(t, []string{tool.Method, "stable.example", ""}, []string{request.Method, request.URL.Host, request.URL.Fragment})
	require.True(t, strings.HasPrefix(request.URL.EscapedPath(), "/v1/"), request.URL)
	require.Equal(t, 1+strings.Count(route, "/"), strings.Count(request.URL.EscapedPath(), "/"), request.URL)
	require.Equal(t, []string{key}, request.URL.Query()["key"], request.URL)
}

func FuzzImport(f *testing.F) {
	for _, text := range seedDocuments(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) { imported(t, text)(t, "{}") })
}

func FuzzArguments(f *testing.F) {
	for _, args := range []string{
		`{"name": "../a?b#c"}`, `{"filter": {"a": {"b": [1]}}, "colour": ["&key=1"]}`, `{"file": "a", "title": "b"}`, `{"kind": "a"}`,
		`{"m": {"a": "/"}, "l": ["."], "x": "", "q": {"kez": 1}, "body": {"a": [null]}}`, `{"a": 1, "b": "&key=2"}`,
	} {
		f.Add(args)
	}
	var apis []func(*testing.T, string)
	for _, text := range seedDocuments(f) {
		apis = append(apis, imported(f, text))
	}
	f.Fuzz(func(t *testing.T, args string) {
		for _, callAll := range apis {
			callAll(t, args)
		}
	})
}

// FuzzStructure moves a document's parts about, since most changes to its bytes
// only break the syntax.
func FuzzStructure(f *testing.F) {
	var documents [][]byte
	for _, text := range seedDocuments(f) {
		d, err := Parse(bytes.NewReader(text))
		require.NoError(f, err)
		documents = append(documents, d.Snapshot())
	}
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		var tree any
		require.NoError(t, json.Unmarshal(documents[random.IntN(len(documents))], &tree))
		for range 1 + random.IntN(30) {
			mutate(random, objectsIn(tree))
		}
		text, err := json.Marshal(tree)
		require.NoError(t, err)
		imported(t, text)(t, pick(random, []string{`{}`, `{"name": "a/b"}`, `{"kind": "a"}`, `{"body": [1]}`, `{"file": "a", "title": "b"}`}))
	})
}

var (
	oddKeys = strings.Fields(`$ref type enum const default items properties additionalProperties allOf oneOf anyOf required nullable readOnly
		pattern minimum exclusiveMinimum multipleOf maxLength name in style explode schema content encoding parameters requestBody operationId get /{a}`)
	oddValues = strings.Fields(`null true 0 -1 1.5 1e999 "" [] {} [null] [[]] ["a","a"] "object" "array" "file" ["string","null"] "(" "path" "query" "header"
		"body" "formData" "key" "matrix" "deepObject" "#" "#/paths" "#/a" "#/components/schemas/Horse" "a\nb" "{" "%" {"*/*":{}} {"multipart/form-data":{}}`)
)

// mutate gives one member of one object an odd value, or a copy of another object.
func mutate(random *rand.Rand, objects []map[string]any) {
	target, value := pick(random, objects), json.RawMessage(pick(random, oddValues))
	if random.IntN(4) == 0 {
		value, _ = json.Marshal(pick(random, objects[len(objects)/2:]))
	}
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)
	target[pick(random, pick(random, [][]string{oddKeys, append(slices.Sorted(maps.Keys(target)), "a")}))] = decoded
}

func objectsIn(node any) (objects []map[string]any) {
	switch node := node.(type) {
	case map[string]any:
		objects = append(objects, node)
		for _, name := range slices.Sorted(maps.Keys(node)) {
			objects = append(objects, objectsIn(node[name])...)
		}
	case []any:
		for _, item := range node {
			objects = append(objects, objectsIn(item)...)
		}
	}
	return objects
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }
