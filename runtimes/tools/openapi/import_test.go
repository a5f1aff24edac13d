package openapi_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-app/paddock/runtimes/tools"
	. "github.com/paddock-app/paddock/runtimes/tools/openapi"
)

func load(t *testing.T, source string) *Document {
	d, err := Load(t.Context(), source)
	require.NoError(t, err)
	return d
}

// withPaths returns a document with these paths, and perhaps more keys after them.
func withPaths(t *testing.T, paths string) *Document {
	d, err := Parse(strings.NewReader("openapi: 3.1.0\npaths: " + paths))
	require.NoError(t, err)
	return d
}

func selection(t *testing.T, d *Document, config Config) *Selection {
	s, err := d.Select(config, nil)
	require.NoError(t, err)
	return s
}

func names(s *Selection) (all []string) {
	for _, tool := range s.Tools {
		all = append(all, tool.Name)
	}
	return all
}

func TestADocumentIsDescribed(t *testing.T) {
	d := load(t, "testdata/stable.yaml")
	require.Equal(t, []any{"Stable", []string{"https://eu.stable.example/v1"}, []string{"horses"}}, []any{d.Title, d.Servers, d.Tags})
	require.Equal(t, []Scheme{{"key", Auth{Type: "header", Name: "X-Key"}}}, d.Security)
	require.Equal(t, []string{"https://old.stable.example/v0"}, load(t, "testdata/swagger.yaml").Servers)

	s := selection(t, d, Config{Tags: []string{"Horses"}, Deny: []string{"replace*"}, Auth: &Auth{Type: "bearer", Env: "KEY"}})
	require.Equal(t, []string{"horses_list", "addHorse", "delete_horses_name"}, names(s))
	require.Equal(t, []string{"X-Yard"}, s.MissingHeaders)
	require.Equal(t, []tools.Secret{{Name: "KEY", URL: "https://eu.stable.example/v1"}}, s.Secrets)
	require.JSONEq(t, `{"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
		"name": {"type": "string"},
		"coat": {"type": ["string", "null"], "enum": ["bay", "grey", null]},
		"shoe": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
		"foals": {"type": "array", "items": {"type": "object", "description": "Has the same form as the value of this kind around it."}}
	}}`, string(s.Tools[1].InputSchema))
	require.Empty(t, selection(t, d, Config{Headers: map[string]string{"x-yard": "north"}}).MissingHeaders)
	require.Equal(t, []string{"horses_list"}, names(selection(t, d, Config{Allow: []string{"GET *"}})))
}

func TestHoweverTheFileWasSaved(t *testing.T) {
	clean, err := os.ReadFile("testdata/stable.yaml")
	require.NoError(t, err)
	want := load(t, "testdata/stable.yaml").Snapshot()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(want)
	require.NoError(t, err)
	for _, saved := range [][]byte{wide, append([]byte("\ufeff\n"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))...)} {
		d, err := Parse(bytes.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, string(want), string(d.Snapshot()))
	}
	for text, message := range map[string]string{
		"": "empty", "// saved\n{}": "a comment", "[]": "not an OpenAPI document", "swagger: '1.2'": "only OpenAPI 2.0", "{\n\"openapi\": 3,}": "line 2", `{"openapi": 3} {}`: "not valid JSON",
		strings.Repeat("[", 201) + strings.Repeat("]", 201): "limit of 200 levels", strings.Repeat("[", 20000): "limit of 200 levels",
	} {
		_, err := Parse(strings.NewReader(text))
		require.ErrorContains(t, err, message)
	}
}

func TestFlagsAndBoundsHoweverTheyAreSpelt(t *testing.T) {
	s := selection(t, withPaths(t, `{/a: {get: {parameters: [
  {name: a, in: Query, required: yes, schema: {minimum: "1", maximum: .inf, maxLength: "12.0", minLength: "[]", uniqueItems: "True", type: string, nullable: "true"}},
  {name: b, in: query, required: "false"}, {name: C, in: HEADER, required: "true"}]},
  put: {parameters: [{name: d, in: url, required: true}]}}}`), Config{})
	require.JSONEq(t, `{"type": "object", "additionalProperties": false, "required": ["a"],
		"properties": {"a": {"type": ["string", "null"], "minimum": 1, "maxLength": 12, "uniqueItems": true}, "b": {}}}`, string(s.Tools[0].InputSchema))
	require.Equal(t, []string{"C"}, s.MissingHeaders)
	require.Equal(t, []Skipped{{"PUT /a", `the required parameter "d" is in "url", where nothing can be sent`}}, s.Skipped)
}

func TestNamesAreLegalUniqueAndStable(t *testing.T) {
	long := strings.Repeat("long", 20)
	d := withPaths(t, `{/a: {get: {operationId: a_b}, put: {operationId: a.b}, post: {operationId: 2fa}, patch: {operationId: 一覧}},
  /b: {get: {operationId: `+long+`1}, put: {operationId: `+long+`2}}, /c: {get: {}}, /c/: {get: {}}}`)
	all := names(selection(t, d, Config{}))
	require.Equal(t, []string{"a_b", "patch_a", "_2fa"}, all[:3])
	require.Len(t, all, 8)
	for _, name := range all {
		require.Regexp(t, `^[A-Za-z_][\w-]{0,47}$`, name)
		require.Equal(t, []string{name}, names(selection(t, d, Config{Allow: []string{name}})))
	}
}

func TestAllowingARouteWithAStarAllowsNoOther(t *testing.T) {
	d := withPaths(t, `{"/a/*": {get: {operationId: any}}, /a/secret: {get: {operationId: secret}}}`)
	require.Equal(t, []string{"any"}, names(selection(t, d, Config{Allow: []string{"GET /a/*"}})))
}

func TestDenyKnowsAnOperationByEachOfItsNames(t *testing.T) {
	long := strings.Repeat("very_", 10) + "long/delete"
	d := withPaths(t, `{"/a": {"get": {"operationId": "kept"}, "delete": {"operationId": "repos/delete"}},
		"/b": {"delete": {"operationId": "`+long+`"}}}`)
	for _, config := range []Config{
		{Deny: []string{"repos/delete", long}},
		{Deny: []string{"*_delete"}},
		{Deny: []string{"delete /*"}},
		{Deny: []string{"*DELETE"}},
		{Deny: []string{"repos_delete", "gone"}, Rename: map[string]string{"DELETE /a": "purge", "DELETE /b": "gone"}},
	} {
		assert.Equal(t, []string{"kept"}, names(selection(t, d, config)), config.Deny)
	}
}

func TestARedirectIsNotToldTheDocumentsQuery(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, fmt.Sprint(r.Header), "s3cret")
		_, _ = fmt.Fprint(w, `{"openapi": "3.0.0"}`)
	}))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	defer server.Close()
	load(t, server.URL+"/openapi.json?key=s3cret")
}

func TestOneOperationIDForTwoRoutes(t *testing.T) {
	d := withPaths(t, `{/a: {get: {operationId: same}}, /b: {put: {operationId: same}}}`)
	_, err := d.Select(Config{}, nil)
	require.EqualError(t, err, `GET /a and PUT /b both have the operationId "same": rename one with --rename 'PUT /b=NEW_NAME', or leave it out with --deny 'PUT /b'`)
	require.Equal(t, []string{"same", "other"}, names(selection(t, d, Config{Rename: map[string]string{"PUT /b": "other"}})))
	require.Equal(t, []string{"same"}, names(selection(t, d, Config{Deny: []string{"PUT /b"}})))
}

func TestABadConfigIsRefusedWithoutQuotingIt(t *testing.T) {
	d := load(t, "testdata/stable.yaml")
	for message, config := range map[string]Config{
		`"bearer"`: {Auth: &Auth{Type: "baerer"}}, "not by its value": {Auth: &Auth{Type: "bearer", Env: "hidden-1"}},
		"needs name": {Auth: &Auth{Type: "query", Env: "KEY"}}, "line break": {Headers: map[string]string{"A": "hidden\r\nB: c"}},
		"holds a credential": {BaseURL: "https://me:hidden@a.example"}, "http:// or https://": {BaseURL: "file:///hidden"},
		"write ${NAME}": {Headers: map[string]string{"Authorization": "Bearer hidden-value"}}, `type "query"`: {BaseURL: "https://a.example?api_key=hidden-value"},
		`"horses"`: {Tags: []string{"hores"}}, `"PUT /feed"`: {Rename: map[string]string{"PUT /fed": "a"}}, "1 to 48": {Rename: map[string]string{"PUT /feed": "a b"}},
	} {
		_, err := d.Select(config, nil)
		require.ErrorContains(t, err, message)
		require.NotContains(t, err.Error(), "hidden")
	}
}

func TestReferencesStayInTheFolder(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference reached the network") }))
	defer server.Close()
	root := t.TempDir()
	refs := []string{"parts/a.yaml#/A", "../outside.json", filepath.ToSlash(root) + "/outside.json", "link.json", server.URL + "/a.json", "#/nowhere"}
	main := "openapi: 3.0.0\nx-text: {type: string}\npaths:\n"
	for i, ref := range refs {
		main += fmt.Sprintf("  /%d: {post: {requestBody: {content: {application/json: {schema: {$ref: %q}}}}}}\n", i, ref)
	}
	require.NoError(t, os.MkdirAll(root+"/api/parts", 0o700))
	for name, text := range map[string]string{
		"outside.json": `{"type": "string"}`, "api/main.yaml": main,
		"api/parts/a.yaml": `{"A": {"properties": {"b": {"$ref": "#/B"}}}, "B": {"$ref": "../main.yaml#/x-text"}}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	_ = os.Symlink(root+"/outside.json", root+"/api/link.json") // Windows may not allow it.
	saved, err := Parse(bytes.NewReader(load(t, root+"/api/main.yaml").Snapshot()))
	require.NoError(t, err)
	s := selection(t, saved, Config{})
	require.Equal(t, []string{"post_0"}, names(s))
	require.Contains(t, string(s.Tools[0].InputSchema), `"b":{"type":"string"}`)
	require.True(t, s.NeedsBaseURL)
	for i, ref := range refs[1:] {
		require.Contains(t, s.Skipped[i].Reason, ref)
	}
}

func TestARelativeServerStartsFromTheDocumentsAddress(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "openapi: 3.0.0\nservers: [{url: ../v2}]")
	}))
	defer server.Close()
	snapshot := load(t, server.URL+"/docs/latest/api.yaml?token=hidden").Snapshot()
	require.NotContains(t, string(snapshot), "hidden")
	saved, err := Parse(bytes.NewReader(snapshot))
	require.NoError(t, err)
	require.Equal(t, []string{server.URL + "/docs/v2"}, saved.Servers)
}

func TestASchemaThatWouldExplodeKeepsToItsBudget(t *testing.T) {
	text := "{/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/s/0'}}}}}}}\ns:\n"
	for level := range 40 {
		text += "  - properties:\n"
		for field := range 10 {
			text += fmt.Sprintf("      f%d: {$ref: '#/s/%d'}\n", field, (level+1)%40)
		}
	}
	schema := selection(t, withPaths(t, text), Config{}).Tools[0].InputSchema
	require.Less(t, len(schema), 32<<10)
	require.Contains(t, string(schema), `"f0":{"properties":{"f0":`)
}
