package locate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
)

// A Query describes a program that may be installed in many ways.
type Query struct {
	// Names are its command, and then its aliases.
	Names []string
	// Places are the folders below the home folder that its own installer uses.
	Places    []string
	Overrides []Override
	// Shortcut, if set, finds a quicker way to start what was found.
	Shortcut func(Program) Program
}

// An Install is one copy of a program.
type Install struct {
	Program Program
	Path    string
	Manager string
	// Version is empty until the program has been started.
	Version string
	// Problem is why it can't be used. Broken says that it never got to run, and Slow
	// that it only took too long.
	Problem      string
	Broken, Slow bool
	// Selected is the one to use. First is the one that a terminal would run.
	Selected, First bool

	target string
}

// A Survey is every install, and the folders that were looked in.
type Survey struct {
	Installs []Install
	Searched []string
	// Pinned is set where an override made the choice.
	Pinned bool
}

// Choose returns the program for a run: the override, else the newest install
// that starts. Nothing is started unless there is a choice to make.
func Choose(ctx context.Context, q Query, env []string) (Program, error) {
	if path, err := overridden(env, q.Overrides); err != nil || path != "" {
		return q.install(path, env).Program, err
	}
	installs, _ := q.search(ctx, env)
	usable := slices.DeleteFunc(slices.Clone(installs), func(i Install) bool { return i.Broken })
	if len(usable) > 1 {
		probeAll(ctx, usable, env, false)
	}
	switch {
	case len(usable) > 0:
		return usable[max(0, newest(usable))].Program, nil // If none starts, the run shows why.
	case len(installs) > 0:
		return Program{}, fmt.Errorf("%s can't be started: %s", installs[0].Path, installs[0].Problem)
	default:
		return Program{}, fmt.Errorf("%s %w on PATH, or in any usual place", q.Names[0], ErrNotFound)
	}
}

// Look starts every install, and marks the one that Choose picks. It returns what
// it found even with a bad override.
func Look(ctx context.Context, q Query, env []string) (Survey, error) {
	var s Survey
	s.Installs, s.Searched = q.search(ctx, env)
	path, err := overridden(env, q.Overrides)
	s.Pinned = path != ""
	if s.Pinned {
		pinned := q.install(path, env)
		if i := slices.IndexFunc(s.Installs, pinned.same); i >= 0 {
			pinned.First = s.Installs[i].First
			s.Installs = slices.Delete(s.Installs, i, i+1)
		}
		s.Installs = slices.Insert(s.Installs, 0, pinned)
	}
	probeAll(ctx, s.Installs, env, true)
	if i := newest(s.Installs); s.Pinned {
		s.Installs[0].Selected = true
	} else if i >= 0 && err == nil {
		s.Installs[i].Selected = true
	}
	s.Installs = mergeShims(s.Installs)
	return s, err
}

func (q Query) install(path string, env []string) Install {
	program := resolve(path, env)
	i := Install{Program: program, Path: path, target: program.Target(), Problem: inspectFile(path, program, env)}
	i.Manager, i.Broken = managerOf(path, i.target, q.Places), i.Problem != ""
	if q.Shortcut != nil {
		i.Program = q.Shortcut(program)
	}
	return i
}

func (i Install) same(other Install) bool { return i.target == other.target }

// search asks the login shell, which is slow, only if all else has failed.
func (q Query) search(ctx context.Context, env []string) (installs []Install, dirs []string) {
	onPath := pathDirs(env)
	dirs = slices.Concat(onPath, knownPlaces(env, q.Places...))
	installs = q.scan(dirs, len(onPath), env)
	if !slices.ContainsFunc(installs, func(i Install) bool { return !i.Broken }) {
		login := loginPath(ctx, env)
		dirs = append(dirs, login...)
		searchPath := strings.Join(slices.Concat(onPath, login), string(os.PathListSeparator))
		withLogin := proc.Layer(env, map[string]*string{"PATH": new(searchPath)})
		installs = q.scan(dirs, len(onPath), withLogin)
		if node := nodeIn(login); node != "" && lookPath("node", env) == "" {
			for i := range installs {
				installs[i].Program.NodeDir = filepath.Dir(node)
			}
		}
	}
	return installs, dirs
}

// scan lists each install once, under the first of its names that is met.
func (q Query) scan(dirs []string, onPath int, env []string) (installs []Install) {
	extensions := []string{""}
	if runtime.GOOS == "windows" {
		extensions = []string{".exe", ".cmd", ".bat"}
	}
	for n, dir := range dirs {
		for _, name := range q.Names {
			for _, extension := range extensions {
				path := filepath.Join(dir, name+extension)
				if info, err := os.Lstat(path); err != nil || info.IsDir() {
					continue
				}
				if install := q.install(path, env); !slices.ContainsFunc(installs, install.same) {
					install.First = n < onPath && name == q.Names[0] && lookPath(name, env) == path
					installs = append(installs, install)
				}
			}
		}
	}
	return installs
}

// mergeShims folds a version manager's shim into the install that it runs.
func mergeShims(installs []Install) (merged []Install) {
	for _, install := range installs {
		i := slices.IndexFunc(merged, func(other Install) bool {
			return isShim(other.Path) != isShim(install.Path) && other.Manager == install.Manager &&
				other.Version == install.Version && install.Version != ""
		})
		if i < 0 {
			merged = append(merged, install)
		} else {
			merged[i].Selected = merged[i].Selected || install.Selected
			merged[i].First = merged[i].First || install.First
		}
	}
	return merged
}

// Files lists what an update of the install, or damage to it, would change.
func (i Install) Files() []string {
	return []string{i.Path, i.Program.Path, i.target, filepath.Dir(i.target)}
}
