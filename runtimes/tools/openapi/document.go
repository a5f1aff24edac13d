// Package openapi makes tools of the operations in an OpenAPI 2.0, 3.0 or 3.1
// document. A model chooses their arguments, and never a URL, method, header,
// cookie or credential.
package openapi

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// A Document describes an API. Its fields are read-only.
type Document struct {
	Title   string `json:"title"`
	Version string `json:"version"`
	// Servers have their variables' defaults filled in. They may be relative.
	Servers []string `json:"servers"`
	// Tags are those that operations have.
	Tags     []string `json:"tags"`
	Security []Scheme `json:"security"`
	// Operations are sorted by path. [Document.Select] says which can't be tools.
	Operations []Operation `json:"operations"`

	root object
	// unreadable holds the paths whose operations can't even be listed.
	unreadable []Skipped
}

// An Operation is a method on a path.
type Operation struct {
	// Name is its tool's, unless [Config.Rename] gives another.
	Name       string   `json:"name"`
	ID         string   `json:"operationId"`
	Method     string   `json:"method"`
	Path       string   `json:"path"`
	Summary    string   `json:"summary"`
	Tags       []string `json:"tags"`
	Deprecated bool     `json:"deprecated"`

	node, item object
}

// Route returns the method and the path, as in "GET /pets/{id}".
func (o Operation) Route() string { return o.Method + " " + o.Path }

// A Scheme is a way to authenticate that the document declares.
type Scheme struct {
	Name string `json:"name"`
	// Auth lacks only the names of the secrets. It has no Type where Paddock
	// doesn't speak the scheme.
	Auth Auth `json:"auth"`
}

type object = wire.Object

func objectOf(v any) object { return wire.As[object](v) }
func listOf(v any) []any    { return wire.As[[]any](v) }

// textOf also takes what YAML has made a number, such as a version.
func textOf(v any) string {
	if number, ok := v.(fmt.Stringer); ok {
		return number.String()
	}
	return wire.As[string](v)
}

// isTrue also takes a flag in quotes, and the "yes" of older YAML.
func isTrue(v any) bool {
	return v == true || v != nil && hasAny([]string{"true", "yes", "on"}, textOf(v))
}

func textsOf(v any) []string {
	texts := []string{}
	for _, item := range listOf(v) {
		if text := textOf(item); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func keysOf(o object) []string { return slices.Sorted(maps.Keys(o)) }

var methods = []string{"get", "head", "options", "post", "put", "patch", "delete"}

func describe(root object) (*Document, error) {
	switch major, _, _ := strings.Cut(textOf(root["openapi"])+textOf(root["swagger"]), "."); major {
	case "2", "3":
	case "":
		return nil, errors.New(`not an OpenAPI document: it has no "openapi" or "swagger" key`)
	default:
		return nil, errors.New("only OpenAPI 2.0, 3.0 and 3.1 can be read")
	}
	info := objectOf(root["info"])
	d := &Document{
		Title: textOf(info["title"]), Version: textOf(info["version"]),
		Tags: []string{}, Operations: []Operation{}, root: root,
	}
	d.Servers = d.serversOf(root)
	d.Security = d.schemes()
	paths := objectOf(root["paths"])
	for _, path := range keysOf(paths) {
		if !strings.HasPrefix(path, "x-") {
			d.addOperations(path, paths[path])
		}
	}
	slices.Sort(d.Tags)
	d.Tags = slices.Compact(d.Tags)
	nameOperations(d.Operations)
	return d, nil
}

func (d *Document) addOperations(path string, node any) {
	item, err := d.resolve(node)
	if err != nil {
		d.unreadable = append(d.unreadable, Skipped{Route: "* " + path, Reason: err.Error()})
	}
	for _, key := range keysOf(item) {
		method := strings.ToUpper(key)
		if method == "TRACE" {
			d.unreadable = append(d.unreadable, Skipped{
				Route: "TRACE " + path, Reason: "it would send the credentials back",
			})
		} else if slices.Contains(methods, strings.ToLower(key)) {
			node, err := d.resolve(item[key])
			if err != nil {
				d.unreadable = append(d.unreadable, Skipped{Route: method + " " + path, Reason: err.Error()})
				continue
			}
			tags := textsOf(node["tags"])
			d.Tags = append(d.Tags, tags...)
			d.Operations = append(d.Operations, Operation{
				ID: textOf(node["operationId"]), Method: method, Path: path,
				Summary: strings.TrimSpace(textOf(node["summary"])),
				Tags:    tags, Deprecated: isTrue(node["deprecated"]), node: node, item: item,
			})
		}
	}
}

func (d *Document) schemes() []Scheme {
	declared := objectOf(objectOf(d.root["components"])["securitySchemes"])
	if declared == nil {
		declared = objectOf(d.root["securityDefinitions"])
	}
	schemes := []Scheme{}
	for _, name := range keysOf(declared) {
		node, _ := d.resolve(declared[name])
		var auth Auth
		kind := strings.ToLower(textOf(node["type"]))
		scheme := strings.ToLower(textOf(node["scheme"]))
		switch {
		case kind == "basic" || scheme == "basic":
			auth.Type = "basic"
		case kind == "oauth2" || kind == "openidconnect" || scheme == "bearer":
			auth.Type = "bearer"
		case node["in"] == "header" || node["in"] == "query":
			auth = Auth{Type: textOf(node["in"]), Name: textOf(node["name"])}
		case node["in"] == "cookie":
			auth = Auth{Type: "header", Name: "Cookie"}
		}
		schemes = append(schemes, Scheme{name, auth})
	}
	return schemes
}

const maxHops = 32

// resolve follows a node's references to an object.
func (d *Document) resolve(node any) (_ object, err error) {
	for range maxHops {
		ref, isRef := objectOf(node)["$ref"].(string)
		if !isRef {
			if objectOf(node) == nil {
				return nil, errors.New("a part of it is not an object")
			}
			return objectOf(node), nil
		}
		if node, err = d.follow(ref); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("its references go in a circle")
}

// follow looks only in the document, which has taken in the files that it may use.
func (d *Document) follow(ref string) (any, error) {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil, fmt.Errorf("the reference %q is not to a readable JSON or YAML file in the document's folder", ref)
	}
	var node any = d.root
	for step := range strings.SplitSeq(pointer, "/") {
		step = strings.ReplaceAll(strings.ReplaceAll(unescape(step), "~1", "/"), "~0", "~")
		if i, err := strconv.ParseUint(step, 10, 31); err == nil && int(i) < len(listOf(node)) {
			node = listOf(node)[i]
			continue
		}
		node = objectOf(node)[step]
		if node == nil {
			return nil, fmt.Errorf("the reference %q leads nowhere", ref)
		}
	}
	return node, nil
}
