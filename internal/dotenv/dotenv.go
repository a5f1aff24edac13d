// Package dotenv reads NAME=value lines as people write them in a .env file or a
// shell profile. It expands nothing: the common libraries replace $NAME and drop
// backslashes, which silently changes a password.
package dotenv

import (
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A Variable is one assignment.
type Variable struct {
	Name, Value string
	// Line counts from 1.
	Line int
	// Refers is set if the value is plainly meant to be filled in by a shell, as
	// $OTHER, ${OTHER} and $(command) are outside single quotes.
	Refers bool
}

var (
	assignment = lazyregexp.New(`^(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=`)
	// bareExport marks a variable that is set elsewhere.
	bareExport = lazyregexp.New(`^export([ \t]+[A-Za-z_]\w*)+[ \t]*$`)
	comment    = lazyregexp.New(`[ \t]#`)
	afterQuote = lazyregexp.New(`^[ \t]*;?[ \t]*(#.*)?$`)
	reference  = lazyregexp.New(`^\$[A-Z_][A-Z0-9_]*$|(^|[^\\])\$(\{[A-Za-z_][^}]*\}|\(.+\))` + "|^`.+`$")
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Parse returns the assignments in order, so a name may come twice.
//
// A line may start with "export", and a # after a space starts a comment. A value
// without quotes, or in single quotes, is taken as typed. In double quotes, \n and
// \r are line ends, and \", \\, \$ and \` are those characters. A quoted value may
// span lines. An error names the line and never quotes a value.
func Parse(text string) ([]Variable, error) {
	text = lineEnds.Replace(text)
	var variables []Variable
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' || bareExport().MatchString(trimmed) {
			text = rest
			continue
		}
		found := assignment().FindStringSubmatch(trimmed)
		if found == nil {
			return nil, fmt.Errorf("line %d is not NAME=value", number)
		}
		_, source, _ := strings.Cut(text, "=")
		variable, rest, err := readValue(source)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		variable.Name = found[1]
		variable.Line = number
		variables = append(variables, variable)
		number += strings.Count(source[:len(source)-len(rest)], "\n") - 1
		text = rest
	}
	return variables, nil
}

// readValue reads what follows the equals sign, and returns the lines after it.
func readValue(source string) (v Variable, rest string, err error) {
	line, rest, _ := strings.Cut(source, "\n")
	trimmed := strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(trimmed, "'"):
		_, source, _ = strings.Cut(source, "'")
		v.Value, rest, err = singleQuoted(source)
	case strings.HasPrefix(trimmed, `"`):
		_, source, _ = strings.Cut(source, `"`)
		v.Value, rest, err = doubleQuoted(source)
		v.Refers = err == nil && reference().MatchString(source[:len(source)-len(rest)-1])
	case strings.HasPrefix(trimmed, "“"), strings.HasPrefix(trimmed, "‘"):
		return v, "", errors.New("the value is in curly quotes: use straight ones")
	default:
		if at := comment().FindStringIndex(line); at != nil {
			line = line[:at[0]]
		}
		v.Value = strings.TrimSpace(line)
		v.Refers = reference().MatchString(v.Value)
		return v, rest, nil
	}
	if err != nil {
		return v, "", err
	}
	line, rest, _ = strings.Cut(rest, "\n")
	if !afterQuote().MatchString(strings.TrimSpace(line)) {
		return v, "", errors.New("text follows the closing quote: put the whole value in the other kind of quotes")
	}
	return v, rest, nil
}

var errUnclosed = errors.New("the quote is not closed")

// singleQuoted also takes the two ways in which a shell writes a quote inside.
func singleQuoted(source string) (value, rest string, err error) {
	var out strings.Builder
	for {
		part, rest, closed := strings.Cut(source, "'")
		if !closed {
			return "", "", errUnclosed
		}
		out.WriteString(part)
		source = strings.TrimPrefix(rest, `\''`)
		if source == rest {
			source = strings.TrimPrefix(rest, `"'"'`)
		}
		if source == rest {
			return out.String(), rest, nil
		}
		out.WriteByte('\'')
	}
}

var escapes = map[byte]byte{'n': '\n', 'r': '\r', '"': '"', '\\': '\\', '$': '$', '`': '`'}

func doubleQuoted(source string) (value, rest string, err error) {
	var out strings.Builder
	var hasLineEnd, hasBackslash bool
	for i := 0; i < len(source); i++ {
		c := source[i]
		if c == '"' {
			if hasLineEnd && hasBackslash { // As in "C:\new\dir".
				return "", "", errors.New(`\n or \r may or may not mean a line end here: use single quotes`)
			}
			return out.String(), source[i+1:], nil
		}
		if c == '\\' && i+1 < len(source) {
			if meant, ok := escapes[source[i+1]]; ok {
				c = meant
				i++
				hasLineEnd = hasLineEnd || c == '\n' || c == '\r'
			} else {
				hasBackslash = true
			}
		}
		out.WriteByte(c)
	}
	return "", "", errUnclosed
}
