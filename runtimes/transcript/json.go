package transcript

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "github.com/go-json-experiment/json/v1"
)

var (
	lenient   = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	anyCase   = json.JoinOptions(lenient, json.MatchCaseInsensitiveNames(true))
	forgiving = v1.ReportErrorsWithLegacySemantics(true)

	byteOrderMark = []byte("\ufeff")
)

// Decode reads JSON about three times as fast as encoding/json, and matches names
// exactly. It fails only for what is no JSON object: since formats drift, a field
// of an unexpected type is left empty.
func Decode[T any](data []byte) (T, error) { return decode[T](data, lenient) }

// DecodeAnyCase is Decode for structs without tags: a field CallID takes "callId" and "call_id".
func DecodeAnyCase[T any](data []byte) (T, error) { return decode[T](data, anyCase) }

func decode[T any](data []byte, options json.Options) (value T, err error) {
	data = bytes.TrimPrefix(data, byteOrderMark)
	if jsontext.Value(data).Kind() != '{' {
		return value, errors.New("not a JSON object")
	}
	err = json.Unmarshal(data, &value, options)
	if _, mistyped := errors.AsType[*json.SemanticError](err); mistyped && jsontext.Value(data).IsValid(lenient) {
		_ = json.Unmarshal(data, &value, options, forgiving) // This is slower, and goes on to the end.
		return value, nil
	}
	return value, err
}

// Raw is JSON that is kept as it is.
type Raw = jsontext.Value

// Content is a field that holds a string, a part or a list of parts.
type Content[Part any] struct {
	Text  string
	Parts []Part
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *Content[Part]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	switch decoder.PeekKind() {
	case '"':
		literal, err := decoder.ReadValue()
		if err == nil {
			c.Text = unquote(literal)
		}
		return err
	case '[':
		return json.UnmarshalDecode(decoder, &c.Parts)
	case '{':
		c.Parts = make([]Part, 1)
		return json.UnmarshalDecode(decoder, &c.Parts[0])
	default:
		return decoder.SkipValue()
	}
}

// unescaped has what the escapes of one letter stand for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unquote returns the text of a valid JSON string. Most of a transcript is tools'
// output with the simplest escapes, which this copies a line at a time where the
// library goes byte by byte.
func unquote(literal []byte) string {
	var text strings.Builder
	text.Grow(len(literal))
	rest := literal[1 : len(literal)-1]
	isValid := utf8.Valid(rest)
	for isValid {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			text.Write(rest)
			return text.String()
		}
		if rest[i+1] == 'u' {
			break
		}
		text.Write(rest[:i])
		text.WriteByte(unescaped[rest[i+1]])
		rest = rest[i+2:]
	}
	// Its only complaint is of bad UTF-8, which it replaces.
	end, _ := jsontext.AppendUnquote(nil, slices.Concat([]byte{'"'}, rest, []byte{'"'}))
	text.Write(end)
	return text.String()
}
