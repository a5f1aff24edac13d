package built

import (
	"os"
	"testing"
)

// ForRelease reports whether "make test-release" runs the tests.
func ForRelease() bool { return os.Getenv("PADDOCK_TEST_RELEASE") != "" }

// ReleaseOnly skips a slow test, except under "make test-release".
func ReleaseOnly(t testing.TB) {
	if !ForRelease() {
		t.Skip(`it is slow: run "make test-slow"`)
	}
}

// Rounds returns how many seeds, kills or the like a test is to try.
func Rounds(usually, forRelease int) int {
	if ForRelease() {
		return forRelease
	}
	return usually
}
