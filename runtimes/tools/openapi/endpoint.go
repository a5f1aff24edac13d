package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// An endpoint is how one tool's arguments become a request. It holds nothing of
// the document.
type endpoint struct {
	*api
	method, path string
	server       *url.URL
	parameters   []parameter
	body         *body
	accept       string
	// fixed holds the required headers whose value the document gives, and missing
	// those that nothing gives.
	fixed   map[string]string
	missing []string
}

// A parameter is an argument that goes in the path or the query.
type parameter struct {
	argument, name, in string
	style
}

// An input is an argument as the document describes it.
type input struct {
	name, description string
	schema            any
	required          bool
}

func (d *Document) endpointOf(op Operation, shared *api, patterns map[string]bool) (*endpoint, json.RawMessage, error) {
	declared, err := d.parametersOf(op)
	if err != nil {
		return nil, nil, err
	}
	path, _, _ := strings.Cut(op.Path, "#") // Documents use it to give one path several operations.
	e := &endpoint{
		api: shared, method: op.Method, path: "/" + strings.TrimPrefix(path, "/"),
		accept: d.acceptOf(op), fixed: map[string]string{},
	}
	inputs := e.takeParameters(d, declared)
	content, err := d.contentOf(op, declared)
	if err != nil {
		return nil, nil, err
	}
	for _, detail := range details {
		c := &converter{Document: d, patterns: patterns, detail: detail, fuel: maxNodes}
		schema, err := e.schema(c, inputs, content)
		if errors.Is(err, errOverBudget) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if doc := wire.JSON(schema); len(doc) <= maxSchema {
			return e, doc, nil
		}
	}
	return nil, nil, errOverBudget
}

var places = []string{"path", "query", "header", "cookie", "body", "formData"}

// parametersOf returns the operation's parameters, after those of its path that it
// does not override.
func (d *Document) parametersOf(op Operation) (declared []object, _ error) {
	for _, node := range slices.Concat(listOf(op.item["parameters"]), listOf(op.node["parameters"])) {
		p, err := d.resolve(node)
		if err != nil {
			return nil, err
		}
		if textOf(p["in"]) == "" || textOf(p["name"]) == "" && p["in"] != "body" {
			return nil, errors.New(`a parameter lacks its "name" or "in"`)
		}
		i := slices.IndexFunc(places, func(place string) bool { return strings.EqualFold(place, textOf(p["in"])) })
		if i >= 0 && p["in"] != places[i] {
			p = maps.Clone(p)
			p["in"] = places[i]
		} else if i < 0 && isTrue(p["required"]) {
			return nil, fmt.Errorf("the required parameter %q is in %q, where nothing can be sent",
				textOf(p["name"]), textOf(p["in"]))
		}
		isOverridden := func(other object) bool { return is(other, textOf(p["in"]), textOf(p["name"])) }
		declared = append(slices.DeleteFunc(declared, isOverridden), p)
	}
	return declared, nil
}

func is(p object, in, name string) bool { return p["in"] == in && textOf(p["name"]) == name }

// takeParameters returns the arguments of the path and the query.
func (e *endpoint) takeParameters(d *Document, declared []object) (inputs []input) {
	add := func(p object, in, name string) {
		argument := freeName(inputs, name, in)
		schema, how := d.parameterSchema(p, in)
		e.parameters = append(e.parameters, parameter{argument: argument, name: name, in: in, style: how})
		inputs = append(inputs, input{
			name:        argument,
			description: textOf(p["description"]),
			schema:      schema,
			required:    in == "path" || isTrue(p["required"]),
		})
	}
	route, query, _ := strings.Cut(e.path, "?")
	for _, name := range placeholders(e.path) {
		p := object{"schema": object{"type": "string"}}
		for _, other := range declared {
			if is(other, "path", name) || is(other, "query", name) && !slices.Contains(placeholders(route), name) {
				p = other
			}
		}
		add(p, "path", name)
	}
	inPath, _ := url.ParseQuery(query)
	for _, p := range declared {
		in := textOf(p["in"])
		name := textOf(p["name"])
		isKey := slices.ContainsFunc(d.Security, func(s Scheme) bool { return s.Auth.internal().Takes(in, name) })
		switch {
		case e.auth.Takes(in, name):
		case in == "query" && !isKey && !inPath.Has(name) && name != methodOverride:
			add(p, in, name)
		case in == "cookie" && isTrue(p["required"]):
			e.needHeader("Cookie", nil)
		case in == "header" && isTrue(p["required"]):
			schema, _ := d.parameterSchema(p, in)
			resolved, _ := d.resolve(schema)
			e.needHeader(http.CanonicalHeaderKey(name), resolved)
		}
	}
	return inputs
}

func (e *endpoint) needHeader(name string, schema object) {
	value := cmp.Or(plain(schema["const"]), plain(schema["default"]))
	if choices := listOf(schema["enum"]); len(choices) == 1 {
		value = plain(choices[0])
	}
	taken := slices.AppendSeq([]string{"Accept", "Content-Type", "Content-Length", "Host"}, maps.Keys(e.headers))
	switch {
	case hasAny(taken, name), e.auth.Takes("header", name):
	case value != "" && name != "Authorization":
		e.fixed[name] = value
	default:
		e.missing = union(e.missing, []string{name})
	}
}

// placeholders lists the names between braces, once each.
func placeholders(template string) (names []string) {
	for _, part := range strings.Split(template, "{")[1:] {
		if name, _, closed := strings.Cut(part, "}"); closed {
			names = union(names, []string{name})
		}
	}
	return names
}

func (d *Document) acceptOf(op Operation) string {
	offered := textsOf(op.node["produces"])
	if len(offered) == 0 {
		offered = textsOf(d.root["produces"])
	}
	responses := objectOf(op.node["responses"])
	for _, status := range keysOf(responses) {
		if strings.HasPrefix(status, "2") {
			response, _ := d.resolve(responses[status])
			offered = append(offered, keysOf(objectOf(response["content"]))...)
		}
	}
	if i := slices.IndexFunc(offered, isJSON); i >= 0 && !hasAny(offered, jsonType) {
		return essence(offered[i]) + ", */*;q=0.8"
	}
	return jsonType + ", */*;q=0.8"
}
