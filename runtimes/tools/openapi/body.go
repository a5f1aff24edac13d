package openapi

import (
	"bytes"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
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

// value takes the arguments that are not parameters.
func (b *body) value(args object) (value any, given bool) {
	if b != nil && b.spread {
		return args, b.required || len(args) > 0
	}
	value, given = args[bodyArgument]
	return value, given && b != nil
}

// overridesMethod reports whether the body would make many frameworks take a POST
// for another method.
func (b *body) overridesMethod(args object) bool {
	value, _ := b.value(args)
	if _, has := objectOf(value)[methodOverride]; has || b == nil || essence(b.mediaType) != formType {
		return has
	}
	form, _ := b.encode(args) // The field may be inside a text, or an exploded object.
	fields, _ := url.ParseQuery(string(form))
	return fields.Has(methodOverride)
}

// encode returns no media type where there is nothing to send.
func (b *body) encode(args object) (data []byte, mediaType string) {
	value, given := b.value(args)
	if !given {
		return nil, ""
	}
	fields, isObject := value.(object)
	switch kind := essence(b.mediaType); {
	case isJSON(kind):
		return wire.JSON(value), b.mediaType
	case kind == multipartType && isObject:
		return b.multipart(fields)
	case kind == formType && isObject:
		var pairs []string
		for _, name := range keysOf(fields) {
			pairs = append(pairs, b.field(name).pairs(name, fields[name])...)
		}
		return []byte(strings.Join(pairs, "&")), b.mediaType
	default:
		return []byte(plain(value)), b.mediaType
	}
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
			if values = list; !f.explode && !f.file {
				values = []any{unescape(strings.Join(f.items(list), f.delimiter()))}
			}
		}
		for _, value := range values {
			if value != nil {
				part, _ := writer.CreatePart(f.header(name, value))
				_, _ = part.Write([]byte(plain(value)))
			}
		}
	}
	_ = writer.Close()
	return buffer.Bytes(), writer.FormDataContentType()
}

func (f field) header(name string, value any) textproto.MIMEHeader {
	disposition, fallback := `form-data; name="`+strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A", `\`, `\\`).Replace(name)+`"`, ""
	if f.file {
		disposition, fallback = multipart.FileContentDisposition(name, name), "application/octet-stream"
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
