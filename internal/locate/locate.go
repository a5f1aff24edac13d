// Package locate finds the program that a run should start.
package locate

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
)

// Errors that Find wraps.
var (
	ErrNotFound    = errors.New("was not found on PATH")
	ErrBadOverride = errors.New("is not a program that can be run")
)

// A Program is how to start something: Path, with Args before the caller's own.
type Program struct {
	Path string
	Args []string
}

// An Override is a user's choice of program, and where it was made.
type Override struct{ Source, Value string }

// Find returns the program of the first override that is set, else name as the
// PATH of env has it. A bad override is an error, never a reason to look on.
func Find(name string, env []string, overrides ...Override) (Program, error) {
	for _, override := range overrides {
		if override.Value == "" {
			continue
		}
		if path, ok := lookPath(override.Value, env); ok {
			return unwrap(path, env), nil
		}
		return Program{}, fmt.Errorf("%s is %q, which %w", override.Source, override.Value, ErrBadOverride)
	}
	if path, ok := lookPath(name, env); ok {
		return unwrap(path, env), nil
	}
	return Program{}, fmt.Errorf("%s %w", name, ErrNotFound)
}

// lookPath is exec.LookPath for a child's environment. It passes over relative
// entries of PATH, through which an untrusted folder could supply the program.
func lookPath(name string, env []string) (string, bool) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(name), "~/"); ok {
		name = filepath.Join(proc.Home(env), rest)
	}
	if filepath.Base(name) != name {
		path, err := filepath.Abs(name)
		if err == nil {
			path, err = exec.LookPath(path)
		}
		return path, err == nil
	}
	for _, dir := range filepath.SplitList(proc.Getenv(env, "PATH")) {
		if filepath.IsAbs(dir) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path, true
			}
		}
	}
	return "", false
}
