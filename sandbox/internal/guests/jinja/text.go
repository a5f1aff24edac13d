//go:build wasip1

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/nikolalohinski/gonja/v2/exec"
)

// Values as Python writes them.

func printed(value *exec.Value) *exec.Value {
	if value.IsString() {
		return value // It may be marked as safe.
	}
	return exec.AsValue(str(value))
}

func str(value *exec.Value) string {
	if value.IsString() {
		return value.String()
	}
	return repr(value.Interface())
}

func repr(x any) string {
	var parts []string
	switch value := exec.ToValue(x); {
	case value.IsNil():
		return "None"
	case isText(value):
		text := strings.ReplaceAll(strconv.Quote(value.String()), `\"`, `"`)
		text = text[1 : len(text)-1]
		if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
			return `"` + text + `"`
		}
		return "'" + strings.ReplaceAll(text, "'", `\'`) + "'"
	case value.IsDict():
		for _, pair := range pairs(value) {
			parts = append(parts, repr(pair[0])+": "+repr(pair[1]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case value.IsList():
		for _, element := range elements(value) {
			parts = append(parts, repr(element))
		}
		if strings.HasPrefix(value.Val.Type().Name(), "tuple") { // gonja has one too.
			if len(parts) == 1 {
				return "(" + parts[0] + ",)"
			}
			return "(" + strings.Join(parts, ", ") + ")"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		return value.String()
	}
}

// isText leaves out the integers that are too large for a Go int.
func isText(value *exec.Value) bool {
	_, isNumber := value.Interface().(json.Number)
	return value.IsString() && !isNumber
}

// toJSON is json.dumps as Jinja2 calls it: with sorted keys, in ASCII, and safe in
// HTML. Margin is a new line and its indentation, or "" for one line.
func toJSON(x any, margin, indent string) string {
	var parts []string
	brackets := "[]"
	switch value := exec.ToValue(x); {
	case value.IsNil():
		return "null"
	case value.IsBool():
		return strconv.FormatBool(value.Bool())
	case isText(value):
		return asciiJSON(value.String())
	case value.IsDict():
		items := pairs(value)
		slices.SortFunc(items, func(a, b tuple) int { return strings.Compare(fmt.Sprint(a[0]), fmt.Sprint(b[0])) })
		for _, pair := range items {
			parts = append(parts, asciiJSON(fmt.Sprint(pair[0]))+": "+toJSON(pair[1], margin+indent, indent))
		}
		brackets = "{}"
	case value.IsList():
		for _, element := range elements(value) {
			parts = append(parts, toJSON(element, margin+indent, indent))
		}
	default:
		return value.String()
	}
	if margin == "" || len(parts) == 0 {
		return brackets[:1] + strings.Join(parts, ", ") + brackets[1:]
	}
	return brackets[:1] + margin + indent + strings.Join(parts, ","+margin+indent) + margin + brackets[1:]
}

func asciiJSON(text string) string {
	quoted, _ := json.Marshal(text)
	var out []byte
	for _, unit := range utf16.Encode([]rune(string(quoted))) {
		if unit > '~' || unit == '\'' {
			out = fmt.Appendf(out, `\u%04x`, unit)
		} else {
			out = append(out, byte(unit))
		}
	}
	return string(out)
}

var verbs = regexp.MustCompile(`%[-+ #0]*\d*(\.\d+)?[%a-zA-Z]`)

// format is Python's % on text.
func format(pattern string, values []any) *exec.Value {
	used := 0
	text := verbs.ReplaceAllStringFunc(pattern, func(verb string) string {
		if verb == "%%" {
			return "%"
		}
		used++
		if used > len(values) {
			return ""
		}
		value := exec.ToValue(values[used-1])
		flags := verb[:len(verb)-1]
		switch verb[len(verb)-1] {
		case 's':
			return fmt.Sprintf(verb, str(value))
		case 'r':
			return fmt.Sprintf(flags+"s", repr(value))
		case 'd', 'i':
			return fmt.Sprintf(flags+"d", value.Integer())
		case 'x', 'X', 'o', 'c':
			return fmt.Sprintf(verb, value.Integer())
		default:
			return fmt.Sprintf(verb, value.Float())
		}
	})
	if used != len(values) {
		return exec.AsValue(errors.New("the format needs another number of values"))
	}
	return exec.AsValue(text)
}
