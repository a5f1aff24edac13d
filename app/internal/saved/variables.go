package saved

import (
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/dotenv"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
)

var nameAlone = lazyregexp.New(`(?m)^[ \t]*[A-Za-z_][\w.-]*[ \t]*$`)

// ParseVariables reads a form's variables as a .env file has them. A name alone on
// its line is unset.
func ParseVariables(text string) (runtimes.Env, error) {
	// No variable can hold a NUL, so it marks those lines, also inside a quoted value.
	const unset = "\x00"
	if strings.Contains(text, unset) {
		return nil, problem.Invalidf("a variable can't hold a NUL character")
	}
	variables, err := dotenv.Parse(nameAlone().ReplaceAllString(text, "${0}="+unset))
	if err != nil {
		return nil, problem.Invalid(err)
	}
	env := runtimes.Env{}
	for _, v := range variables {
		switch {
		case v.Refers:
			return nil, problem.Invalidf("line %d: variables and commands are not expanded. "+
				"Give the value itself, or put it in single quotes to keep it as typed", v.Line)
		case v.Value == unset:
			env[v.Name] = nil
		default:
			env[v.Name] = new(strings.ReplaceAll(v.Value, "="+unset, ""))
		}
	}
	return env, nil
}

// checkVariableName never quotes the name, since a value may have been given in its place.
func checkVariableName(place, name string) error {
	if name == "" || strings.ContainsAny(name, "= \t\r\n\x00") {
		return problem.Invalidf(`%s: a variable's name has no spaces or "=", and no "export" before it`, place)
	}
	return nil
}
