package rules

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/repo"
)

// An Action is one use of a tool that needs permission.
type Action struct {
	Tool string
	// Command is what a shell would run, and CommandDir is where, if that is known.
	Command    string
	CommandDir string
	// Paths are the absolute paths that it would edit or read.
	Paths []string
	// Target is what any other tool acts on, such as "domain:example.com".
	Target string

	Folders Folders
}

// Folders are those of the run, resolved.
type Folders struct {
	// Dir is what a relative path in a rule starts from.
	Dir   string
	Extra []string
	Home  string
}

// Holding returns the working folder that a resolved path is in, or "".
func (f Folders) Holding(path string) string {
	for _, dir := range append([]string{f.Dir}, f.Extra...) {
		if repo.Holds(dir, path) {
			return dir
		}
	}
	return ""
}

// Cover reports whether the rules allow all of an action.
func Cover(rules []Rule, action Action) bool {
	patterns, whole := patternsFor(rules, action.Tool)
	if whole {
		return true
	}
	switch Family(action.Tool) {
	case Shell:
		return coverCommand(rules, patterns, action)
	case Edit, Read:
		return len(action.Paths) > 0 && all(action.Paths, func(path string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool {
				return matchPath(pattern, path, Family(action.Tool), action.Folders)
			})
		})
	default:
		return action.Target != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(action.Target))
			return matched
		})
	}
}

// Mention reports whether any of the rules may be about any part of a command. It is for
// rules that restrict, so a command that can't be parsed counts as mentioned.
func Mention(rules []Rule, command string) bool {
	patterns, whole := patternsFor(rules, Shell)
	if whole || len(patterns) == 0 {
		return whole
	}
	command = Unwrap(command)
	script, ok := parseScript(command)
	if !ok || slices.Contains(patterns, command) {
		return true
	}
	return slices.ContainsFunc(script.commands, func(words []word) bool {
		bare := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.assigns })
		return possibly.matchAny(patterns, words) || possibly.matchAny(patterns, bare)
	})
}

// patternsFor also reports whether a rule allows the whole tool.
func patternsFor(rules []Rule, tool string) (patterns []string, whole bool) {
	for _, rule := range rules {
		if !rule.names(tool) {
			continue
		}
		if rule.Pattern == "" || rule.Pattern == "*" && Family(tool) == Shell {
			return nil, true
		}
		patterns = append(patterns, rule.Pattern)
	}
	return patterns, false
}

func coverCommand(rules []Rule, patterns []string, action Action) bool {
	if !action.staysInFolders() {
		return false
	}
	// A * by itself is a wildcard in a rule, but the names of files in a command.
	if whole := Unwrap(action.Command); slices.Contains(patterns, whole) && !strings.HasSuffix(whole, " *") {
		return true
	}
	script, ok := action.script()
	if !ok {
		return false
	}
	commandsCovered := all(script.commands, func(command []word) bool {
		return surely.matchAny(patterns, command)
	})
	return commandsCovered && all(script.files, func(file redirect) bool {
		paths := script.pathOf(file, action.CommandDir)
		return Cover(rules, Action{Tool: file.tool, Paths: paths, Folders: action.Folders})
	})
}

// staysInFolders is false for a command that starts elsewhere, where the same words
// mean something else.
func (a Action) staysInFolders() bool {
	return a.CommandDir == "" || a.Folders.Holding(Resolve(a.CommandDir)) != ""
}

// script parses the action's command. On Windows the shell may be any of three.
func (a Action) script() (script, bool) {
	text := Unwrap(a.Command)
	if (runtime.GOOS == "windows" || a.Tool == powerShell) && !readsAlikeEverywhere(text) {
		return script{}, false
	}
	return parseScript(text)
}

func all[T any](values []T, test func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !test(value) })
}
