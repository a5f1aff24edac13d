package service

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/userfile"
)

// Importable lists the names of the keys in a .env file, or with no path in the
// environment.
func (k Keys) Importable(path string) ([]string, error) {
	found, err := findKeys(path)
	return append([]string{}, slices.Sorted(maps.Keys(found))...), err
}

// Import stores the named keys from there. It does not change the file.
func (k Keys) Import(ctx context.Context, path string, names []string) error {
	found, err := findKeys(path)
	for _, name := range names {
		if err == nil {
			err = k.Set(ctx, name, found[name])
		}
	}
	return err
}

func findKeys(path string) (map[string]string, error) {
	variables := map[string]string{}
	if path == "" {
		for _, entry := range os.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			variables[name] = value
		}
	} else {
		text, err := userfile.Read(path, userfile.Text, 16<<20)
		if err != nil {
			return nil, Invalid(err)
		}
		if variables, err = godotenv.Unmarshal(strings.ReplaceAll(text, "\r", "\n")); err != nil {
			// The parser's own error would quote the file.
			return nil, Invalidf("%s is not a .env file: each line must be NAME=value, with any quotes closed", path)
		}
	}
	maps.DeleteFunc(variables, func(name, value string) bool { return !redact.IsName(name) || !redact.IsLiteral(name, value) })
	return variables, nil
}
