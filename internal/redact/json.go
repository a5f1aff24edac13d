package redact

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON redacts the strings of a valid JSON document and keeps every other byte,
// so key order and large numbers survive. A string's context is its key, or in an
// array the string before it.
func (r *Redactor) JSON(doc json.RawMessage) json.RawMessage { return r.document(doc, replace) }

// CommandJSON is JSON with the rules of [Redactor.Command].
func (r *Redactor) CommandJSON(doc json.RawMessage) json.RawMessage {
	return r.document(doc, replaceInert)
}

func (r *Redactor) document(doc []byte, rewrite func(string, []span) string) []byte {
	if len(doc) == 0 {
		return nil
	}
	out := make([]byte, 0, len(doc))
	// name is the string before, if it may say what this one is.
	name := ""
	scan := new(scanner)
	for {
		start, end := nextString(doc)
		if start < 0 {
			return append(out, doc...)
		}
		literal := doc[start:end]
		text := unquote(literal)
		isKey := bytes.HasPrefix(bytes.TrimLeft(doc[end:], " \t\r\n"), []byte(":"))
		if isKey && !strings.EqualFold(text, "value") || bytes.ContainsAny(doc[:start], "{}]") {
			name = ""
		}
		masked := r.masked(text)
		spans := scan.all(r.rules, masked)
		if !isKey {
			spans = append(spans, r.findNamed(scan, name, masked)...)
		}
		out = append(out, doc[:start]...)
		if clean := rewrite(masked, spans); clean != text {
			out, _ = jsontext.AppendQuote(out, clean) // Bytes that are not UTF-8 are replaced.
		} else {
			out = append(out, literal...)
		}
		doc = doc[end:]
		switch {
		case isKey && name != "": // In {"name": "TOKEN", "value": …} the name holds for the value.
		case isKey || strings.HasPrefix(text, "--") || allIn(text, variableBytes):
			name = text
		default:
			name = ""
		}
	}
}

// findNamed returns the secrets that show only when a value is read with its name.
func (r *Redactor) findNamed(scan *scanner, name, text string) []span {
	const maxName = 80
	if !r.guesses || name == "" || len(name) > maxName || len(text) < minRandom || len(text) > maxToken {
		return nil
	}
	if !r.mayName(name) {
		return nil
	}
	label := name + `: "`
	if strings.EqualFold(name, "cookie") || strings.EqualFold(name, "set-cookie") {
		label = name + ": "
	} else if allIn(name, variableBytes) {
		label = name + `="`
	}
	var spans []span
	for _, found := range scan.all(r.rules, label+text+`"`) {
		if found.start >= len(label) && found.end <= len(label)+len(text) {
			found.start -= len(label)
			found.end -= len(label)
			found.named = kindOf(name) != harmless
			spans = append(spans, found)
		}
	}
	return spans
}

// mayName is a quick test that most keys fail.
func (r *Redactor) mayName(name string) bool {
	_, groups := r.rules.next(name, 0)
	return groups != 0
}

// nextString returns the place of the first string in doc, with its quotes, or -1.
func nextString(doc []byte) (start, end int) {
	start = bytes.IndexByte(doc, '"')
	end = start + 1
	for start >= 0 && end < len(doc) && doc[end] != '"' {
		if doc[end] == '\\' {
			end++
		}
		end++
	}
	return start, min(end+1, len(doc))
}

func unquote(literal []byte) string {
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(bytes.Trim(literal, `"`))
	}
	var text string
	if json.Unmarshal(literal, &text) != nil {
		return string(bytes.Trim(literal, `"`)) // A document that was cut short.
	}
	return text
}
