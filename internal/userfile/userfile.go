// Package userfile reads the text, JSON and YAML that people write, however
// their editor saved it.
package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxDocument = 32 << 20
	maxDepth    = 200
)

// Bytes reads r to its end, and refuses more than limit bytes.
func Bytes(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // The caller names the file.
	}
	if err == nil && len(data) > limit {
		err = fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return data, err
}

// Text reads UTF-8, or UTF-16 with a byte order mark, and ends lines with "\n".
func Text(r io.Reader, limit int) (string, error) {
	data, err := Bytes(transform.NewReader(r, unicode.BOMOverride(encoding.UTF8Validator)), limit)
	if errors.Is(err, encoding.ErrInvalidUTF8) || bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("not UTF-8 text: save it as UTF-8")
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// Load decodes a JSON or YAML file into v, as Decode does.
func Load(path string, v any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := Text(file, maxDocument)
	if err == nil {
		err = decode(text, strings.EqualFold(filepath.Ext(path), ".json"), v)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Decode reads one JSON or YAML object into v, by v's json tags. A key that a
// struct lacks is an error that suggests the right one.
func Decode(text string, v any) error { return decode(text, false, v) }

func decode(text string, isJSON bool, v any) error {
	doc, err := toJSON(text, isJSON)
	if err != nil {
		return err
	}
	if err := checkStructure(doc); err != nil {
		return err
	}
	return Unmarshal(doc, v)
}

func toJSON(text string, isJSON bool) ([]byte, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case trimmed == "":
		return nil, errors.New("it is empty")
	case strings.HasPrefix(trimmed, "```"):
		return nil, errors.New("it starts with a Markdown fence: remove the ``` lines")
	case isJSON || trimmed[0] == '{' || trimmed[0] == '[':
		// YAML would accept most broken JSON, and read it as something else.
		var doc json.RawMessage
		err := json.Unmarshal([]byte(text), &doc)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && !strings.Contains(err.Error(), "max depth") {
			return nil, fmt.Errorf("line %d: not valid JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
		}
		return []byte(text), nil
	}
	return fromYAML(text)
}

func fromYAML(text string) ([]byte, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root yaml.Node
	var value, next any
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil && (strings.Contains(text, "\n\t") || strings.Contains(text, "\u00a0")) {
		return nil, fmt.Errorf("%w (YAML takes plain spaces, not tabs or no-break spaces)", err)
	} else if err != nil {
		return nil, err
	}
	keepAsText(&root)
	if err := root.Decode(&value); err != nil {
		return nil, err
	}
	if err := decoder.Decode(&next); next != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one YAML document")
	}
	return json.Marshal(value)
}

// keepAsText stops YAML from making what JSON lacks: dates, and keys that are
// not strings.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if child.Kind == yaml.ScalarNode && (child.Tag == "!!timestamp" || isKey && child.Tag != "!!merge") {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}
