package userfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

func fromYAML(text string) ([]byte, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root yaml.Node
	var value, next any
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil && (strings.Contains(text, "\n\t") || strings.Contains(text, "\u00a0")) {
		return nil, fmt.Errorf("%w (YAML takes plain spaces, not tabs or no-break spaces)", notYAML(err))
	} else if err != nil {
		return nil, notYAML(err)
	}
	keepAsText(&root)
	if err := root.Decode(&value); err != nil {
		return nil, notYAML(err)
	}
	if err := decoder.Decode(&next); next != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one YAML document")
	}
	return appendJSON(nil, &root, value)
}

func notYAML(err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		problem = several.Errors[0]
	}
	// These messages continue in Go's syntax.
	if strings.HasPrefix(problem, "invalid map key") || strings.Contains(problem, "cannot unmarshal") {
		problem = "a key must be text, and not a list or an object"
	}
	return errors.New("not valid YAML: " + problem)
}

// appendJSON writes what a node was decoded to, with keys in the node's order.
func appendJSON(doc []byte, node *yaml.Node, value any) (_ []byte, err error) {
	for node.Kind == yaml.DocumentNode || node.Kind == yaml.AliasNode {
		node = cmp.Or(node.Alias, append(node.Content, &yaml.Node{})[0])
	}
	list, isList := value.([]any)
	object, isObject := value.(map[string]any)
	switch {
	case isList && len(list) > 0 && len(list) == len(node.Content):
		for i := 0; i < len(list) && err == nil; i++ {
			doc, err = appendJSON(append(doc, "[,"[min(i, 1)]), node.Content[i], list[i])
		}
		return append(doc, ']'), err
	case isObject && len(object) > 0 && !slices.ContainsFunc(node.Content, isIndirect):
		for i := 0; i < len(node.Content) && err == nil; i += 2 {
			key, _ := json.Marshal(node.Content[i].Value)
			doc = append(doc, "{,"[min(i, 1)])
			doc = append(doc, key...)
			doc = append(doc, ':')
			doc, err = appendJSON(doc, node.Content[i+1], object[node.Content[i].Value])
		}
		return append(doc, '}'), err
	}
	_, isFloat := value.(float64)
	if isFloat && longNumber().MatchString(node.Value) && json.Valid([]byte(node.Value)) {
		return append(doc, node.Value...), nil
	}
	plain, err := json.Marshal(value)
	return append(doc, plain...), err
}

// longNumber matches a number with more digits than a float64 is sure to keep.
var longNumber = lazyregexp.New(`^-?[0-9.]{16}`)

// isIndirect finds the members of a mapping that leave its keys to be looked up.
func isIndirect(node *yaml.Node) bool { return node.Tag == "!!merge" || node.Kind == yaml.AliasNode }

// keepAsText stops YAML from making what JSON lacks: dates, .inf and .nan, and
// keys that are not strings.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		endless := child.Tag == "!!float" && strings.ContainsAny(child.Value, "nN")
		if child.Kind == yaml.ScalarNode && (child.Tag == "!!timestamp" || endless || isKey && child.Tag != "!!merge") {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}
