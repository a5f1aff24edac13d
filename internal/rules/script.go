package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A script longer or more deeply nested than this is not parsed, and so is asked about.
const (
	maxScript   = 256 << 10
	maxBrackets = 500
)

// A script is all that a command line would run, and all files that its redirects open.
type script struct {
	commands [][]word
	files    []redirect
}

// A redirect needs a rule for its tool, which is Edit or Read.
type redirect struct {
	tool string
	path word
}

func parse(text string) (*syntax.File, bool) {
	// A shell takes a carriage return as part of a word, and the parser as a space.
	if len(text) > maxScript || strings.ContainsAny(text, "\x00\r") {
		return nil, false
	}
	if strings.Count(text, "(")+strings.Count(text, "{") > maxBrackets {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	return file, err == nil
}

// parseScript fails for whatever could run or change something that is not a plain
// command: functions, loops over a variable, arithmetic, exports and the like.
func parseScript(text string) (s script, ok bool) {
	file, ok := parse(text)
	if !ok {
		return s, false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		ok = ok && s.add(node)
		return ok
	})
	return s, ok && len(s.commands) > 0
}

func (s *script) add(node syntax.Node) (understood bool) {
	switch node := node.(type) {
	case *syntax.CallExpr:
		s.commands = append(s.commands, wordsOf(node))
		return true
	case *syntax.Redirect:
		return s.addRedirect(node)
	case *syntax.Assign:
		return node.Index == nil && node.Array == nil && !node.Append
	case *syntax.ParamExp:
		return isPlainVariable(node)
	case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause,
		*syntax.WhileClause, *syntax.TimeClause, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted,
		*syntax.CmdSubst, *syntax.ProcSubst:
		return true
	default:
		return false
	}
}

// isPlainVariable accepts $name and ${name}. Other forms can assign, or run code, and
// $_ holds an argument of the command before.
func isPlainVariable(node *syntax.ParamExp) bool {
	if node.Param == nil || node.Param.Value == "_" {
		return false
	}
	source := sourceOf(node)
	return source == "$"+node.Param.Value || source == "${"+node.Param.Value+"}"
}

func sourceOf(node syntax.Node) string {
	var source strings.Builder
	_ = syntax.NewPrinter().Print(&source, node)
	return source.String()
}

var descriptor = lazyregexp.New(`^(\d+|-)$`)

func (s *script) addRedirect(node *syntax.Redirect) (understood bool) {
	if node.N != nil && !descriptor().MatchString(node.N.Value) {
		return false // {name}>file sets a variable.
	}
	target := wordOf(node.Word)
	switch {
	case node.Op == syntax.Hdoc, node.Op == syntax.DashHdoc, node.Op == syntax.WordHdoc:
	case (node.Op == syntax.DplIn || node.Op == syntax.DplOut) && target.fixed() &&
		descriptor().MatchString(target.text):
	case target.fixed() && target.text == "/dev/null":
	case node.Op == syntax.RdrIn:
		s.files = append(s.files, redirect{tool: Read, path: target})
	default:
		s.files = append(s.files, redirect{tool: Edit, path: target})
	}
	return true
}

// pathOf returns the file that a redirect opens, or nothing if that can't be told.
func (s script) pathOf(file redirect, dir string) []string {
	mayMove := slices.ContainsFunc(s.commands, func(command []word) bool {
		return slices.ContainsFunc(command, func(w word) bool {
			return slices.Contains([]string{"cd", "pushd", "popd", "source", ".", "eval"}, w.text)
		})
	})
	switch {
	case !file.path.fixed():
		return nil
	case filepath.IsAbs(file.path.text):
		return []string{file.path.text}
	case dir == "" || mayMove:
		return nil
	default:
		return []string{dir + string(filepath.Separator) + file.path.text} // Join would hide a "..".
	}
}

// onlyCall returns the command of a text that is one plain command, else nil.
func onlyCall(text string) *syntax.CallExpr {
	file, ok := parse(text)
	if !ok || len(file.Stmts) != 1 {
		return nil
	}
	stmt := file.Stmts[0]
	if len(stmt.Redirs) > 0 || stmt.Background || stmt.Negated {
		return nil
	}
	call, _ := stmt.Cmd.(*syntax.CallExpr)
	return call
}
