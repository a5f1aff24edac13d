package transcript

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// CallText is what stands for a tool call in a search: its command, else the
// values in its input, a line each and without JSON's escapes.
func CallText(input []byte, command string) string {
	if command != "" {
		return command
	}
	return strings.Join(valuesIn(input), "\n")
}

// ResultText is for a tool's output that is JSON. It has a line for each value, after that value's
// name, which may be all that shows it to be a secret.
func ResultText(output []byte) string {
	var lines []string
	eachValue(output, func(name, value string) {
		if name != "" {
			value = name + ": " + value
		}
		lines = append(lines, value)
	})
	return strings.Join(lines, "\n")
}

func valuesIn(doc []byte) (values []string) {
	eachValue(doc, func(_, value string) { values = append(values, value) })
	return values
}

// eachValue visits the strings and numbers in JSON, as far as it is valid. Only an object's have a name.
func eachValue(doc []byte, visit func(name, value string)) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(doc), lenient)
	var name string
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return
		}
		parent, length := decoder.StackIndex(decoder.StackDepth())
		switch {
		case token.Kind() != '"' && token.Kind() != '0':
		case parent != '{':
			visit("", token.String())
		case length%2 == 1:
			name = token.String()
		default:
			visit(name, token.String())
		}
	}
}
