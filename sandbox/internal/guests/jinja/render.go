//go:build wasip1

package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/loaders"
	"github.com/nikolalohinski/gonja/v2/tokens"
	"github.com/tidwall/gjson"

	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// A fault ends the rendering. It travels as a panic, since gonja lets some errors
// pass for values.
type fault struct {
	wire.Outcome
	// undefined is what the filter default and the test defined catch.
	undefined bool
}

func faultAt(token *tokens.Token, format string, args ...any) *fault {
	f := &fault{Outcome: wire.Outcome{Message: fmt.Sprintf(format, args...)}}
	if token != nil {
		f.Line, f.Column = token.Line, token.Col
	}
	return f
}

var environment = &exec.Environment{
	Context: exec.NewContext(map[string]any{"none": nil, hook: runHook}).Update(builtins.GlobalFunctions),
	Filters: correctedFilters(), Tests: builtins.Tests,
	ControlStructures: builtins.ControlStructures, Methods: builtins.Methods,
}

// renderAll renders each string of a JSON value.
func renderAll(template, variables string) (_ string, failure *fault) {
	gjson.SetEscapeHTML(false)
	values, _ := decode(gjson.Parse(variables)).(map[string]any)
	w := &walker{variables: values}
	defer func() {
		if cause := recover(); cause != nil {
			failure, _ = cause.(*fault)
			if failure == nil {
				failure = faultAt(nil, "%v", cause)
			}
			failure.Where = strings.TrimPrefix(w.where, ".")
		}
	}()
	w.walk(gjson.Parse(template), "")
	return string(w.out), nil
}

type walker struct {
	variables map[string]any
	out       []byte
	where     string
}

func (w *walker) walk(node gjson.Result, where string) {
	if node.Type == gjson.String {
		w.where = where
		w.out = gjson.AppendJSONString(w.out, renderText(node.Str, w.variables))
		return
	} else if node.Type != gjson.JSON {
		w.out = append(w.out, node.Raw...)
		return
	}
	brackets := "[]"
	if node.IsObject() {
		brackets = "{}"
	}
	first := true
	w.out = append(w.out, brackets[0])
	for key, member := range node.ForEach {
		if !first {
			w.out = append(w.out, ',')
		}
		first = false
		if node.IsObject() {
			w.out = append(append(w.out, key.Raw...), ':')
			w.walk(member, where+"."+key.Str)
		} else {
			w.walk(member, fmt.Sprintf("%s[%d]", where, key.Int()))
		}
	}
	w.out = append(w.out, brackets[1])
}

func renderText(source string, variables map[string]any) string {
	const name = "/template"
	settings := config.New()
	settings.StrictUndefined = true
	loader, _ := loaders.NewMemoryLoader(map[string]string{name: source}) // The name is valid.
	template, err := exec.NewTemplate(name, settings, loader, environment)
	if err != nil {
		panic(faultIn(strings.TrimPrefix(err.Error(), "failed to parse template '"+source+"': ")))
	}
	rewrite(template.Root())
	text, err := template.ExecuteToString(exec.NewContext(variables))
	if err != nil {
		panic(faultIn(err.Error()))
	}
	return text
}

// faultIn reads the place out of gonja's message, which is the only way to have it.
func faultIn(message string) *fault {
	f := faultAt(nil, "%s", message)
	place := regexp.MustCompile(` \(Line: (\d+) Col: (\d+), near "(?s:.*?)"\)|at line (\d+)`)
	if found := place.FindStringSubmatch(message); found != nil {
		f.Line, _ = strconv.Atoi(cmp.Or(found[1], found[3]))
		f.Column, _ = strconv.Atoi(found[2])
		if found[1] != "" {
			f.Message = place.ReplaceAllString(message, "")
		}
	}
	return f
}
