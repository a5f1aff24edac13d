package saved

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/dotenv"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/userfile"
)

// FoundKeys are the keys in a .env file or, where Path is empty, in the environment.
type FoundKeys struct {
	Path  string   `json:"path"`
	Names []string `json:"names"`
	// Skipped says why each other variable that is named like a key can't be stored.
	Skipped []string `json:"skipped"`
}

// FindKeys names the keys in a .env file, or with no path in the environment.
func FindKeys(path string) (FoundKeys, error) {
	found, skipped, err := findKeys(path)
	return FoundKeys{
		Path:    path,
		Names:   append([]string{}, slices.Sorted(maps.Keys(found))...),
		Skipped: append([]string{}, skipped...),
	}, err
}

// Import stores the named keys from there, as they were typed. It does not change the file.
func (k Keys) Import(ctx context.Context, path string, names []string) error {
	found, _, err := findKeys(path)
	if err != nil {
		return err
	}
	for _, name := range names {
		if found[name] == "" { // It is not quoted, since it may be a value.
			return problem.Invalidf("one of the names is not a key that can be imported, so nothing was stored")
		}
	}
	return k.store.ScrubOnce(ctx, func(ctx context.Context) error {
		for _, name := range names {
			if err := k.Set(ctx, name, found[name]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}

func findKeys(path string) (keys map[string]string, skipped []string, err error) {
	variables, err := readVariables(path)
	if err != nil {
		return nil, nil, err
	}
	latest := map[string]dotenv.Variable{}
	for _, v := range variables {
		latest[v.Name] = v
	}
	keys = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		v := latest[name]
		if !redact.IsSecret(name, v.Value) && !redact.IsLiteral(name, v.Value) {
			continue
		}
		problem := importProblem(v)
		if problem == "" {
			keys[name] = v.Value
			continue
		}
		place := redact.New().String(name)
		if v.Line > 0 {
			place += fmt.Sprintf(" (line %d)", v.Line)
		}
		skipped = append(skipped, place+" "+problem)
	}
	return keys, skipped, nil
}

// importProblem says why a key can't be stored as it was typed, if it can't.
func importProblem(v dotenv.Variable) string {
	switch {
	case !redact.IsName(v.Name):
		return "has a name that a key can't have: use letters, digits and _"
	case strings.TrimSpace(v.Value) == "":
		return "is empty"
	case v.Refers:
		return "refers to a variable or a command: if that text is the key itself, put it in single quotes"
	case len(v.Value) > MaxSecretBytes:
		return fmt.Sprintf("is larger than the limit of %d KiB", MaxSecretBytes>>10)
	case strings.ContainsAny(v.Value, "\x00\x01\x1b"):
		return "holds control characters"
	case strings.Trim(v.Value, " \t") != v.Value:
		return "starts or ends with a space, which a stored key loses"
	}
	return ""
}

func readVariables(path string) ([]dotenv.Variable, error) {
	if path == "" {
		var variables []dotenv.Variable
		for _, entry := range os.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			variables = append(variables, dotenv.Variable{Name: name, Value: value})
		}
		return variables, nil
	}
	text, err := userfile.Read(path, userfile.Text, 16<<20)
	if err != nil {
		return nil, problem.Invalid(err)
	}
	variables, err := dotenv.Parse(text)
	if err != nil {
		return nil, problem.Invalidf("%s is not a .env file: %v", path, err)
	}
	return variables, nil
}
