// Package built tells tests where make has put what they can't build quickly, and how
// thorough it wants them to be.
package built

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns a path under the checkout's build folder.
func Path(names ...string) string {
	_, file, _, _ := runtime.Caller(0)
	dir, _ := filepath.Abs(filepath.Dir(file)) // Under Wine it lacks a drive.
	return filepath.Join(append([]string{dir, "..", "..", "build"}, names...)...)
}

// GuestCache is shared by all tests of a system, so that each guest is compiled once.
func GuestCache() string { return Path("tools", "guests", runtime.GOOS) }

// Command returns the paddock that has the sandbox's guests, or "".
func Command() string {
	path := Path("bin", "paddock")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// Worker returns Command. Without one the test is skipped, except under "make test".
func Worker(t testing.TB) string {
	const missing = `the sandbox's worker is not built: run "make cli"`
	path := Command()
	if path == "" && os.Getenv("PADDOCK_TEST_ALL") == "" {
		t.Skip(missing)
	} else if path == "" {
		t.Fatal(missing)
	}
	return path
}
