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
	"slices"
	"strings"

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
		if limit < 1<<20 {
			return data, fmt.Errorf("larger than the limit of %d KiB", limit>>10)
		}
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

// Verbatim reads text that a program wrote, such as a diff or a log. It takes the
// encodings that Text does, but keeps line ends, and replaces a byte that is not UTF-8.
func Verbatim(r io.Reader, limit int) (string, error) {
	data, err := Bytes(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit)
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("not UTF-8 text: it has NUL bytes")
	}
	return string(data), err
}

// Read passes a file to Bytes or Text. Its errors name the file.
func Read[T any](path string, read func(io.Reader, int) (T, error), limit int) (content T, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return content, Plain(err)
	}
	defer file.Close()
	if content, err = read(file, limit); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return content, err
}

// Load decodes a JSON or YAML file into v, as Decode does.
func Load(path string, v any) error {
	text, err := Read(path, Text, maxDocument)
	if err != nil {
		return err
	}
	if err := decode(text, strings.EqualFold(filepath.Ext(path), ".json"), v); err != nil {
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
	case strings.HasPrefix(trimmed, "// ") || strings.HasPrefix(trimmed, "/*"):
		return nil, errors.New("it starts with a comment that neither JSON nor YAML allows: remove it")
	case isJSON || trimmed[0] == '{' || trimmed[0] == '[':
		// YAML would accept most broken JSON, and read it as something else.
		return []byte(text), CheckJSON(text)
	}
	return fromYAML(text)
}

// CheckJSON returns where text stops being JSON, if it does.
func CheckJSON(text string) error {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && !strings.Contains(err.Error(), "max depth") {
		return fmt.Errorf("line %d: not valid JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
	} else if ok {
		return errTooDeep
	}
	return nil
}

// IsCode reports whether the name of a transform is that of a file.
func IsCode(name string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".wasm"}, strings.ToLower(filepath.Ext(name)))
}
