// Package rules owns permission rules such as Bash(git fetch *): how they are
// written, what they cover, and which one to offer for a request. Whatever it can't
// be sure of is not covered, so that the user is asked.
package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxLength bounds the text of a list of rules.
const MaxLength = 4096

// The tools that have the same name for every agent.
const (
	Shell = "Bash"
	Edit  = "Edit"
	Read  = "Read"
	Fetch = "WebFetch"
)

const powerShell = "PowerShell"

// otherNames maps an agent's own name for a tool, in lower case, to the common one.
var otherNames = map[string]string{
	"bash": Shell, "powershell": Shell,
	"edit": Edit, "write": Edit, "multiedit": Edit, "notebookedit": Edit,
	"read": Read, "glob": Read, "grep": Read,
	"webfetch": Fetch, "web_fetch": Fetch,
}

// Family returns the name under which rules know a tool.
func Family(tool string) string {
	if name, ok := otherNames[strings.ToLower(tool)]; ok {
		return name
	}
	return tool
}

// A Rule allows a whole tool or, with a Pattern, some uses of it.
type Rule struct {
	Tool    string
	Pattern string
}

func (r Rule) String() string {
	if r.Pattern == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Pattern + ")"
}

// Join writes rules as [Parse] reads them.
func Join(rules []Rule) string {
	texts := make([]string, len(rules))
	for i, rule := range rules {
		texts[i] = rule.String()
	}
	return strings.Join(texts, ", ")
}

// Parse reads one rule, or several with commas between them.
func Parse(text string) ([]Rule, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("a rule is longer than the limit of %d characters", MaxLength)
	}
	var rules []Rule
	for rest := text; ; {
		rule, after, err := cutRule(rest)
		if err == nil {
			err = rule.check()
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not a rule such as Edit or Bash(git fetch *): %w", text, err)
		}
		if !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
		rest = strings.TrimPrefix(strings.TrimSpace(after), ",")
		if strings.TrimSpace(rest) == "" {
			return rules, nil
		}
	}
}

// ParseAll reads the texts that are rules, and passes over the others.
func ParseAll(texts []string) (rules []Rule) {
	for _, text := range texts {
		list, _ := Parse(text)
		rules = append(rules, list...)
	}
	return rules
}

func cutRule(text string) (_ Rule, rest string, _ error) {
	end := strings.IndexAny(text, "(,")
	if end < 0 {
		end = len(text)
	}
	rule := Rule{Tool: strings.TrimSpace(text[:end])}
	rest, hasPattern := strings.CutPrefix(text[end:], "(")
	if !hasPattern {
		return rule, rest, nil
	}
	end = closingBracket(rest, Family(rule.Tool) == Shell)
	if end < 0 {
		return rule, "", errors.New("a bracket or a quote is not closed")
	}
	rule.Pattern = strings.TrimSpace(rest[:end])
	if rule.Pattern == "" {
		return rule, "", errors.New("its brackets are empty")
	}
	// Without the space that it escaped, it would escape the bracket when the rule is read again.
	if closingBracket(rule.Pattern+")", Family(rule.Tool) == Shell) < 0 {
		return rule, "", errors.New("it ends in a backslash: put that word in quotes")
	}
	return rule, rest[end+1:], nil
}

// closingBracket returns where a pattern ends, or -1. A command may quote brackets.
func closingBracket(text string, isCommand bool) int {
	var depth int
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isCommand && c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case isCommand && (c == '\'' || c == '"'):
			quote = c
		case c == '(':
			depth++
		case c == ')' && depth == 0:
			return i
		case c == ')':
			depth--
		}
	}
	return -1
}

func (r Rule) check() error {
	switch {
	case r.Tool == "":
		return errors.New("it names no tool")
	case strings.ContainsAny(r.Tool, ")\n"):
		return errors.New("a tool's name has no bracket or line break")
	case isListOfTools(r.Tool):
		return errors.New("put a comma between tools")
	case r.Pattern == "":
		return nil
	}
	switch Family(r.Tool) {
	case Shell:
		return checkCommandPattern(r.Pattern)
	case Edit, Read:
		return checkPathPattern(r.Pattern)
	default:
		return nil
	}
}

// isListOfTools knows "Read Edit", as Claude Code's flag takes it. One tool's name may have spaces too.
func isListOfTools(name string) bool {
	words := strings.Fields(name)
	isTool := func(word string) bool {
		return otherNames[strings.ToLower(word)] != "" || strings.HasPrefix(word, "mcp__")
	}
	return len(words) > 1 && all(words, isTool)
}

// names reports whether the rule is about a tool. mcp__SERVER and mcp__SERVER__*
// stand for all tools of that server.
func (r Rule) names(tool string) bool {
	if strings.EqualFold(Family(r.Tool), Family(tool)) {
		return true
	}
	server, isMCP := strings.CutPrefix(strings.TrimSuffix(r.Tool, "__*"), "mcp__")
	return isMCP && !strings.Contains(server, "__") && strings.HasPrefix(tool, "mcp__"+server+"__")
}
