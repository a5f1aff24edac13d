package proc

import (
	"maps"
	"runtime"
	"slices"
	"strings"
)

// Layer returns base, a list of NAME=value, with each layer applied in turn.
// A nil value unsets its variable.
func Layer(base []string, layers ...map[string]*string) []string {
	env := slices.Clone(base)
	for _, layer := range layers {
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			env = slices.DeleteFunc(env, func(entry string) bool { return sets(entry, name) })
			if value := layer[name]; value != nil {
				env = append(env, name+"="+*value)
			}
		}
	}
	return env
}

// Getenv returns the value that a child with this environment would see.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if sets(entry, name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// Home returns the home folder of a child with this environment, or "".
func Home(env []string) string {
	if runtime.GOOS == "windows" {
		return Getenv(env, "USERPROFILE")
	}
	return Getenv(env, "HOME")
}

func sets(entry, name string) bool {
	if len(entry) <= len(name) || entry[len(name)] != '=' {
		return false
	}
	if runtime.GOOS == "windows" {
		return strings.EqualFold(entry[:len(name)], name)
	}
	return entry[:len(name)] == name
}
