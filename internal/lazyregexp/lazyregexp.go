// Package lazyregexp compiles a pattern at its first use. Compiled at start-up, the patterns
// that only some commands need would cost every command milliseconds.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled pattern, and panics if it is not valid.
func New(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
