package userfile

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// Tree reads a JSON or YAML document of any shape into maps, slices and
// json.Numbers. It is for large documents that programs write, so of a key that
// JSON repeats it keeps the last.
func Tree(r io.Reader, limit int) (tree any, _ error) {
	text, err := Text(r, limit)
	if err != nil {
		return nil, err
	}
	if tree, err = decodeTree(text); err != nil {
		doc, err := toJSON(text, false) // It is YAML, or this says what is wrong.
		if err != nil {
			return nil, err
		}
		if tree, err = decodeTree(string(doc)); err != nil {
			return nil, errTooDeep
		}
	}
	if !withinDepth(tree, maxDepth) {
		return nil, errTooDeep
	}
	return tree, nil
}

func decodeTree(text string) (any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	tree, err := decodeInPieces(decoder, text, 3)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the document")
	}
	return tree, nil
}

// decodeInPieces takes the outer levels of objects a member at a time, since a
// decoder keeps its own copy of each value's text, in up to twice the room.
func decodeInPieces(decoder *json.Decoder, text string, levels int) (node any, err error) {
	if levels == 0 || !strings.HasPrefix(strings.TrimLeft(text[decoder.InputOffset():], ": \t\r\n"), "{") {
		err = decoder.Decode(&node)
		return node, err
	}
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	members := map[string]any{}
	for decoder.More() {
		key, err := decoder.Token()
		if name, ok := key.(string); ok {
			members[name], err = decodeInPieces(decoder, text, levels-1)
		}
		if err != nil {
			return nil, err
		}
	}
	_, err = decoder.Token()
	return members, err
}

func withinDepth(node any, levels int) bool {
	switch node := node.(type) {
	case map[string]any:
		for _, child := range node {
			if !withinDepth(child, levels-1) {
				return false
			}
		}
	case []any:
		for _, child := range node {
			if !withinDepth(child, levels-1) {
				return false
			}
		}
	default:
		return true
	}
	return levels > 0
}
