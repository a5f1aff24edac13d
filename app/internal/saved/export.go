package saved

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/private"
)

// Export writes a saved thing as the JSON or YAML that imports it again.
func Export(value any, asYAML bool) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil || !asYAML {
		return out.String(), err
	}
	var root yaml.Node // As a node, it keeps the order of keys.
	if err := yaml.Unmarshal(out.Bytes(), &root); err != nil {
		return "", err
	}
	unstyle(&root)
	out.Reset()
	writer := yaml.NewEncoder(&out)
	writer.SetIndent(2)
	err := writer.Encode(&root)
	return out.String(), err
}

// needsQuotes matches text that the YAML library would write as a block that does not read back the same.
var needsQuotes = lazyregexp.New(`^\s|[\x{2028}\x{2029}]`)

func unstyle(node *yaml.Node) {
	node.Style = 0
	if needsQuotes().MatchString(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		unstyle(child)
	}
}

// ExportFile writes it as JSON to a file that ends in .json, and else as YAML.
func ExportFile(path string, value any) error {
	text, err := Export(value, !strings.EqualFold(filepath.Ext(path), ".json"))
	if err != nil {
		return err
	}
	return private.WriteFile(path, []byte(text))
}
