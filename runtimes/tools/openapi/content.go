package openapi

import (
	"slices"
	"strings"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

// A content is a request body as the document describes it.
type content struct {
	mediaType, description string
	schema                 any
	required               bool
	// fields holds what the document says of a form's fields.
	fields map[string]field
}

func essence(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isJSON(mediaType string) bool {
	return strings.HasSuffix(essence(mediaType), "/json") || strings.HasSuffix(essence(mediaType), "+json")
}

// preferred picks the media type that a model's arguments fit best.
func preferred(offered []string) string {
	is := func(wanted string) func(string) bool {
		return func(mediaType string) bool { return essence(mediaType) == wanted }
	}
	for _, fits := range []func(string) bool{is(jsonType), isJSON, is("*/*"), is(formType), is(multipartType)} {
		if i := slices.IndexFunc(offered, fits); i >= 0 {
			return offered[i]
		}
	}
	return append(offered, jsonType)[0]
}

// contentOf returns nil for an operation that takes no body.
func (d *Document) contentOf(op Operation, declared []object) (*content, error) {
	if op.node["requestBody"] == nil {
		return d.swaggerContent(op, declared), nil
	}
	request, err := d.resolve(op.node["requestBody"])
	offered := objectOf(request["content"])
	if len(offered) == 0 {
		return nil, err
	}
	mediaType := preferred(keysOf(offered))
	media := objectOf(offered[mediaType])
	c := &content{
		mediaType:   mediaType,
		description: textOf(request["description"]),
		schema:      media["schema"],
		required:    isTrue(request["required"]),
		fields:      map[string]field{},
	}
	for name, encoding := range objectOf(media["encoding"]) {
		partType, _, _ := strings.Cut(textOf(objectOf(encoding)["contentType"]), ",")
		c.fields[name] = field{style: styleOf(objectOf(encoding), "query"), mediaType: partType}
	}
	return c.settled(), nil
}

func (d *Document) swaggerContent(op Operation, declared []object) *content {
	consumes := textsOf(op.node["consumes"])
	if len(consumes) == 0 {
		consumes = textsOf(d.root["consumes"])
	}
	form := &content{mediaType: formType, fields: map[string]field{}}
	properties, required := object{}, []any{}
	for _, p := range declared {
		switch name := textOf(p["name"]); p["in"] {
		case "body":
			body := &content{
				mediaType:   preferred(consumes),
				description: textOf(p["description"]),
				schema:      p["schema"],
				required:    isTrue(p["required"]),
			}
			return body.settled()
		case "formData":
			schema, how := d.parameterSchema(p, "query")
			properties[name] = schema
			form.fields[name] = field{style: how}
			if isTrue(p["required"]) {
				required = append(required, name)
				form.required = true
			}
			if p["type"] == "file" || hasAny(consumes, multipartType) && !hasAny(consumes, formType) {
				form.mediaType = multipartType
			}
		}
	}
	if len(properties) == 0 {
		return nil
	}
	form.schema = object{"type": "object", "properties": properties, "required": required}
	return form
}

// settled gives the content a media type that can be sent, and a schema that fits it.
func (c *content) settled() *content {
	switch kind := essence(c.mediaType); {
	case kind == "*/*" || strings.Contains(kind, "*") && isJSON(kind):
		c.mediaType = jsonType
	case isJSON(kind) || kind == formType || kind == multipartType:
	default:
		if strings.Contains(kind, "*") {
			c.mediaType = "application/octet-stream"
		}
		c.schema = object{"type": "string"}
		c.description = strings.TrimSpace("The body as " + kind + " text. " + c.description)
	}
	return c
}

// body returns how to write the content, given its flat schema.
func (c *content) body(converter *converter, shape object) *body {
	b := &body{mediaType: c.mediaType, required: c.required, fields: map[string]field{}}
	if isJSON(c.mediaType) {
		return b
	}
	for name, node := range objectOf(shape["properties"]) {
		f, stated := c.fields[name]
		if !stated {
			f.explode = true
		}
		schema, _, _ := converter.flatten(node)
		if schema["items"] != nil {
			schema, _, _ = converter.flatten(schema["items"])
		}
		f.file = schema["type"] == "file" || schema["format"] == "binary" || schema["contentMediaType"] != nil
		b.fields[name] = f
	}
	return b
}
