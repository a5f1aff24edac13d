package rules

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A word is one argument of a command, or an assignment in front of it.
type word struct {
	// text has its quotes and escapes removed.
	text string
	// stars holds the offsets in text of each * that is not quoted.
	stars []int
	// globs is set where the shell makes file names or several words of it.
	globs bool
	// unknown is set where its value depends on a variable or another command.
	unknown bool
	// gaps holds the offsets in text at which such a value is left out.
	gaps []int
	// anyOption is set where a file's name or a command's output can make any option of it.
	anyOption bool
	assigns   bool
}

// fixed reports whether the program gets exactly text.
func (w word) fixed() bool { return !w.globs && !w.unknown }

func wordsOf(call *syntax.CallExpr) []word {
	var words []word
	for _, assign := range call.Assigns {
		w := word{text: assign.Name.Value + "=", assigns: true}
		if assign.Value != nil {
			w.addParts(assign.Value.Parts, false)
		}
		words = append(words, w)
	}
	for _, arg := range call.Args {
		words = append(words, wordOf(arg))
	}
	if !hasOptionsThatRun(words) {
		for i := range words {
			words[i].anyOption = false // None of its options is worth a question.
		}
	}
	return words
}

func wordOf(node *syntax.Word) (w word) {
	w.addParts(node.Parts, false)
	return w
}

func (w *word) addParts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			w.addLiteral(part.Value, quoted)
		case *syntax.SglQuoted:
			w.text += part.Value
			w.unknown = w.unknown || part.Dollar
		case *syntax.DblQuoted:
			w.addParts(part.Parts, true)
			w.unknown = w.unknown || part.Dollar
		default:
			if _, isOutput := part.(*syntax.CmdSubst); isOutput && (!quoted || optionStart().MatchString(w.text)) {
				w.anyOption = true
			}
			w.unknown = true
			w.gaps = append(w.gaps, len(w.text))
		}
	}
}

func (w *word) addLiteral(literal string, quoted bool) {
	text := []byte(w.text)
	for i := 0; i < len(literal); i++ {
		c := literal[i]
		switch {
		case c == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("$`\"\\", literal[i+1]) >= 0):
			i++
			c = literal[i]
		case quoted:
		case c == '*', c == '?', c == '[':
			if c == '*' {
				w.stars = append(w.stars, len(text))
			}
			w.anyOption = w.anyOption || optionStart().Match(text)
			w.globs = true
		case c == '{', c == '~' && (len(text) == 0 || w.assigns):
			w.globs = true
		}
		text = append(text, c)
	}
	w.text = string(text)
}

func textOf(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}
