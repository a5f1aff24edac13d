// Package locate finds the program that a run should start, wherever it is
// installed and however Paddock itself was started.
package locate

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
)

// Errors that Find and Choose wrap.
var (
	ErrNotFound    = errors.New("was not found")
	ErrBadOverride = errors.New("is not a program that can be run")
)

// A Program is how to start something: Path, with Args before the caller's own.
type Program struct {
	Path string
	Args []string
	// NodeDir holds the node that it needs, where PATH has none.
	NodeDir string
}

// Spec returns what starts the program with these arguments.
func (p Program) Spec(dir string, env []string, args ...string) proc.Spec {
	if p.NodeDir != "" {
		searchPath := proc.Getenv(env, "PATH") + string(os.PathListSeparator) + p.NodeDir
		env = proc.Layer(env, map[string]*string{"PATH": new(searchPath)})
	}
	return proc.Spec{Path: p.Path, Args: slices.Concat(p.Args, args), Dir: dir, Env: env}
}

// Target returns the file that the program really is, past shims and links.
func (p Program) Target() string {
	path := p.Path
	if len(p.Args) > 0 {
		path = p.Args[len(p.Args)-1]
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// An Override is a user's choice of program, and where it was made.
type Override struct{ Source, Value string }

// Find returns the program of the first override that is set, else name as the
// PATH of env has it. A bad override is an error, never a reason to look on.
func Find(name string, env []string, overrides ...Override) (Program, error) {
	path, err := overridden(env, overrides)
	if err != nil {
		return Program{}, err
	}
	if path == "" {
		path = lookPath(name, env)
	}
	if path == "" {
		return Program{}, fmt.Errorf("%s %w on PATH", name, ErrNotFound)
	}
	return resolve(path, env), nil
}

func overridden(env []string, overrides []Override) (string, error) {
	for _, override := range overrides {
		if override.Value == "" {
			continue
		}
		if path := lookPath(override.Value, env); path != "" {
			return path, nil
		}
		return "", fmt.Errorf("%s is %q, which %w", override.Source, override.Value, ErrBadOverride)
	}
	return "", nil
}

// lookPath is exec.LookPath for a child's environment. It returns "" for nothing.
func lookPath(name string, env []string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(name), "~/"); ok {
		name = filepath.Join(proc.Home(env), rest)
	}
	if filepath.Base(name) == name {
		return lookIn(pathDirs(env), name)
	}
	path, _ := filepath.Abs(name)
	return lookIn([]string{filepath.Dir(path)}, filepath.Base(path))
}

func lookIn(dirs []string, name string) string {
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// pathDirs passes over relative entries, through which an untrusted folder could
// supply the program.
func pathDirs(env []string) []string {
	dirs := filepath.SplitList(proc.Getenv(env, "PATH"))
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}
