package openapi

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// A body is how arguments become a request's body.
type body struct {
	mediaType string
	required  bool
	// spread is set where its fields are arguments of their own.
	spread bool
	fields map[string]field
}

// A field is one of a form's.
type field struct {
	style
	// mediaType and file are for a part of a multipart form.
	mediaType string
	file      bool
}

// overridesMethod reports whether a body would make many frameworks take a POST for
// another method. Data is the value as it is sent.
func overridesMethod(value any, data []byte, mediaType string) bool {
	if raw, isRaw := value.(rawJSON); isRaw {
		for name := range wire.Members(json.RawMessage(raw)) {
			if name == nil {
				break // A list.
			} else if wire.Unquote(name) == methodOverride {
				return true
			}
		}
	}
	if _, has := objectOf(value)[methodOverride]; has || essence(mediaType) != formType {
		return has
	}
	// The field may be inside a text, or an exploded object.
	for pair := range bytes.SplitSeq(data, []byte("&")) {
		name, _, _ := bytes.Cut(pair, []byte("="))
		if len(name) <= len("%00")*len(methodOverride) && unescape(string(name)) == methodOverride {
			return true
		}
	}
	return false
}

func (b *body) encode(value any) (data []byte, mediaType string) {
	fields, isObject := value.(object)
	raw, isRaw := value.(rawJSON)
	switch kind := essence(b.mediaType); {
	case isRaw:
		return raw, b.mediaType
	case isJSON(kind):
		return wire.JSON(value), b.mediaType
	case kind == multipartType && isObject:
		return b.multipart(fields)
	case kind == formType && isObject:
		return b.form(fields), b.mediaType
	default:
		return []byte(plain(value)), b.mediaType
	}
}

func (b *body) form(fields object) (data []byte) {
	for _, name := range keysOf(fields) {
		f := b.field(name)
		if text, isText := fields[name].(string); isText && f.kind != "json" {
			data = append(appendEscaped(append(data, escape(name)+"="...), text), '&')
			continue
		}
		for _, pair := range f.pairs(name, fields[name]) {
			data = append(append(data, pair...), '&')
		}
	}
	return bytes.TrimSuffix(data, []byte("&"))
}

// appendEscaped is escape with no other copy of a long text, such as a file's content.
func appendEscaped(data []byte, text string) []byte {
	var escaped [256]string
	data = slices.Grow(data, len("%00")*len(text)+len("&"))
	for i := range len(text) {
		c := text[i]
		if escaped[c] == "" {
			escaped[c] = escape(text[i : i+1])
		}
		data = append(data, escaped[c]...)
	}
	return data
}

func (b *body) field(name string) field {
	if f, declared := b.fields[name]; declared {
		return f
	}
	return field{style: style{explode: true}}
}

// multipart sends a file's argument as its content. It is never a path.
func (b *body) multipart(fields object) (data []byte, mediaType string) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	for _, name := range keysOf(fields) {
		f, values := b.field(name), []any{fields[name]}
		if list, isList := fields[name].([]any); isList && !isJSON(f.mediaType) {
			values = list
			if !f.explode && !f.file {
				texts := make([]string, len(list))
				for i, item := range list {
					texts[i] = plain(item)
				}
				values = []any{strings.Join(texts, unescape(f.delimiter()))}
			}
		}
		for _, value := range values {
			if value != nil {
				part, _ := writer.CreatePart(f.header(name, value))
				_, _ = io.WriteString(part, plain(value))
			}
		}
	}
	_ = writer.Close()
	return buffer.Bytes(), writer.FormDataContentType()
}

func (f field) header(name string, value any) textproto.MIMEHeader {
	escaped := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A", `\`, `\\`).Replace(name)
	disposition := `form-data; name="` + escaped + `"`
	fallback := ""
	if f.file {
		disposition = multipart.FileContentDisposition(name, name)
		fallback = "application/octet-stream"
	} else if !isScalar(value) {
		fallback = jsonType
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if stated, _, err := mime.ParseMediaType(f.mediaType); err == nil && !strings.Contains(stated, "*") {
		header.Set("Content-Type", stated)
	} else if fallback != "" {
		header.Set("Content-Type", fallback)
	}
	return header
}
