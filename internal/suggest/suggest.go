// Package suggest words the error for a name that is not among the known ones.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns an error that names the nearest known name, or lists them all
// where none is near. What says what kind of name it is.
func Unknown[S ~string](what string, name S, known []S) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q", what, name)
	}
	if nearest, ok := Nearest(name, known); ok {
		return fmt.Errorf("unknown %s %q: did you mean %q?", what, name, nearest)
	}
	names := make([]string, len(known))
	for i, s := range known {
		names[i] = string(s)
	}
	return fmt.Errorf("unknown %s %.200q: use one of %s", what, name, strings.Join(names, ", "))
}

// Nearest returns the known name that the given one may be a slip for.
func Nearest[S ~string](name S, known []S) (nearest S, ok bool) {
	if len(known) == 0 || len(name) >= 200 {
		return "", false
	}
	distance := func(s S) int { return levenshtein.ComputeDistance(fold(name), fold(s)) }
	nearest = slices.MinFunc(known, func(a, b S) int { return distance(a) - distance(b) })
	isPrefix := len(name) > 2 && strings.HasPrefix(fold(nearest), fold(name))
	return nearest, isPrefix || distance(nearest) <= max(2, len(name)/3)
}

// Check returns nil if name is known, and else Unknown's error.
func Check[S ~string](what string, name S, known []S) error {
	if slices.Contains(known, name) {
		return nil
	}
	return Unknown(what, name, known)
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold[S ~string](s S) string { return separators.Replace(strings.ToLower(string(s))) }
