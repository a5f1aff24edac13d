package wire

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Decoded, JSON can take a hundred times its size. What is here reads a valid
// document in place.

// Large is the size past which a document is not decoded at once.
const Large = 256 << 10

func decoderOf(doc []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(doc),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Members yields the quoted names and the values of an object, or the items of a list
// with no name. They share the document's memory.
func Members(doc json.RawMessage) iter.Seq2[json.RawMessage, json.RawMessage] {
	return func(yield func(name, value json.RawMessage) bool) {
		decoder := decoderOf(doc)
		next := func() json.RawMessage {
			value, _ := decoder.ReadValue() // It is empty at the end.
			end := int(decoder.InputOffset())
			return doc[end-len(value) : end : end]
		}
		opening, _ := decoder.ReadToken()
		kind := opening.Kind()
		for kind == '{' || kind == '[' {
			var name json.RawMessage
			if kind == '{' {
				name = next()
			}
			if value := next(); len(value) == 0 || !yield(name, value) {
				return
			}
		}
	}
}

// Unquote decodes a string.
func Unquote(quoted json.RawMessage) string {
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return string(quoted[1 : len(quoted)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

// Decode is [Value] for a valid document, with fewer copies of the texts in its top levels.
func Decode(doc json.RawMessage, levels int) any {
	switch {
	case bytes.HasPrefix(doc, []byte(`"`)):
		return Unquote(doc)
	case len(doc) <= Large || levels == 0 || doc[0] != '{' && doc[0] != '[':
		return Value(doc)
	}
	object, list := Object{}, []any{}
	for name, value := range Members(doc) {
		if name != nil {
			object[Unquote(name)] = Decode(value, levels-1)
		} else {
			list = append(list, Decode(value, levels-1))
		}
	}
	if doc[0] == '{' {
		return object
	}
	return list
}

// AppendMember adds a member to an object or a list that has been opened.
func AppendMember(open []byte, name, value json.RawMessage) []byte {
	if len(open) > 1 {
		open = append(open, ',')
	}
	if name != nil {
		open = append(append(open, name...), ':')
	}
	return append(open, value...)
}

// MaxValues is the most that is decoded at once, where there is no other way.
const MaxValues = 100_000

// TooMany reports whether a document has more than [MaxValues] values. A form repeats
// the names above a value, so each 100 bytes of those count as one more.
func TooMany(doc json.RawMessage) bool {
	const perValue = 100
	decoder := decoderOf(doc)
	above := []int{0} // The length of the path to each open object or list.
	name := 0
	for room := MaxValues * perValue; room >= 0; {
		start := decoder.InputOffset()
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		kind := token.Kind()
		parent, length := decoder.StackIndex(decoder.StackDepth())
		switch path := above[len(above)-1] + name; {
		case kind == '}' || kind == ']':
			above = above[:len(above)-1]
		case kind == '{' || kind == '[':
			room -= perValue
			above, name = append(above, path+len("[0]")), 0
		case parent == '{' && length%2 == 1:
			name = int(decoder.InputOffset() - start)
		default:
			room -= perValue + path - path%perValue
			name = 0
		}
	}
	return true
}
