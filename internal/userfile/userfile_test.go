package userfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

type document struct {
	Name  string         `json:"name"`
	Extra map[string]any `json:"extra"`
}

func load(t *testing.T, content string) (document, error) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	var doc document
	err := Load(path, &doc)
	return doc, err
}

func TestLoadReadsFilesAsPeopleSaveThem(t *testing.T) {
	want := document{Name: "zażółć\nb", Extra: map[string]any{"200": "2026-01-02", "id": json.Number("9007199254740993")}}
	for _, clean := range []string{
		"{\n\t\"name\": \"zażółć\\nb\",\n\t\"extra\": {\"200\": \"2026-01-02\", \"id\": 9007199254740993}\n}\n",
		"---\nname: |-\n  zażółć\n  b\nextra:\n  200: 2026-01-02\n  id: 9007199254740993\n",
	} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		require.NoError(t, err)
		for _, saved := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + clean + "\n", utf16} {
			got, err := load(t, saved)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}

func TestYAMLKeepsTheOrderOfKeys(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte("z: &base {y: 1, b: 2}\na: [*base]\n"), 0o600))
	var doc json.RawMessage
	require.NoError(t, Load(path, &doc))
	require.Equal(t, `{"z":{"y":1,"b":2},"a":[{"y":1,"b":2}]}`, string(doc))
}

func TestLoadNamesTheCause(t *testing.T) {
	for content, cause := range map[string]string{
		"":                             "it is empty",
		"# a comment":                  "it is empty",
		"{\n\"name\": \"a\",\n}":       "line 3: not valid JSON",
		`{"Name": "a"}`:                `did you mean "name"?`,
		`{"name": "a", "name": "b"}`:   `"name" is given twice`,
		"name: 1.10":                   "name: expected text in quotes, found number",
		"name: caf\xe9":                "save it as UTF-8",
		"name: a\n---\nname: b":        "more than one YAML document",
		"extra:\n\ta: b":               "not tabs",
		"```json\n{}\n```":             "Markdown fence",
		"a: 1\na: 2":                   `not valid YAML: line 2: mapping key "a" already`,
		"? [a]\n: b":                   "not valid YAML: a key must be text",
		"a: [":                         "not valid YAML: line 1",
		"just words":                   "expected an object",
		strings.Repeat("[", 1_000_000): "limit of 200 levels",
	} {
		_, err := load(t, content)
		require.ErrorContains(t, err, cause)
	}
}

func TestPlainRewordsEveryPartOfAnError(t *testing.T) {
	missing := &fs.PathError{Op: "open", Path: "a.js", Err: fs.ErrNotExist}
	err := Plain(errors.Join(fmt.Errorf("transform: %w", missing), json.Unmarshal([]byte(`{"name":1}`), new(document))))
	require.EqualError(t, err, "transform: a.js: file does not exist\nname: expected text in quotes, found number")
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestTextRefusesPastItsLimit(t *testing.T) {
	_, err := Text(strings.NewReader(strings.Repeat("x", 1<<20)), 1<<20)
	require.NoError(t, err)
	_, err = Text(strings.NewReader(strings.Repeat("x", 1<<20+1)), 1<<20)
	require.ErrorContains(t, err, "limit of 1 MiB")
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"a": [1, {"b": null}]}`, "a: &x {b: 1}\nc: {<<: *x, d: 2024-01-01}\n", "? [a]\n: .inf", "a: &a [*a]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second map[string]any
		if Decode(text, &first) != nil || first == nil {
			return
		}
		doc, err := json.Marshal(first)
		require.NoError(t, err)
		require.NoError(t, Decode(string(doc), &second))
		require.Equal(t, first, second)
	})
}
