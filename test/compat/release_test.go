//go:build linux

package compat

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// firstRelease is the commit of 0.1.0.
const firstRelease = "cc7acd4"

// A release is the source tree of an earlier Paddock.
type release struct{ dir string }

// develop runs a program as the developer, with more variables.
func develop(t *testing.T, dir string, variables []string, program string, args ...string) string {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), variables...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s %s: %s", program, strings.Join(args, " "), out)
	return string(out)
}

func checkOut(t *testing.T, commit string) release {
	r := release{dir: t.TempDir()}
	archive := filepath.Join(t.TempDir(), "source.tar")
	develop(t, machine.Checkout(), nil, "git", "archive", "--output", archive, commit) // A shallow clone lacks it.
	develop(t, r.dir, nil, "tar", "--extract", "--file", archive)
	return r
}

func TestTheFirstRelease(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	first := checkOut(t, firstRelease)
	t.Run("its store opens whole", first.testUpgrade)
	t.Run("its manual still works", first.testManual)
}

// testManual runs the release's own tests of its manual, on today's command and library.
func (r release) testManual(t *testing.T) {
	require.NoError(t, os.Mkdir(filepath.Join(r.dir, "build", "bin"), 0o700))
	require.NoError(t, os.Symlink(built.Worker(t), filepath.Join(r.dir, "build", "bin", "paddock")))
	for _, shared := range []string{"test/agents/node_modules", "build/tools"} {
		require.NoError(t, os.Symlink(filepath.Join(machine.Checkout(), shared), filepath.Join(r.dir, shared)))
	}
	workspace := t.TempDir()
	develop(t, workspace, nil, "go", "work", "init", machine.Checkout())
	today := []string{"GOWORK=" + filepath.Join(workspace, "go.work"), "PADDOCK_TEST_COMMAND=" + machine.Paddock, "PADDOCK_TEST_ALL=1"}

	passes := func(folder, test string, flags ...string) {
		dir := filepath.Join(r.dir, folder)
		develop(t, dir, nil, "go", "test", "-c", "-trimpath=false", "-o", "tests") // They find their files by their source's path.
		out := develop(t, dir, today, "./tests", append(flags, "-test.v", "-test.run="+test)...)
		require.Contains(t, out, "--- PASS: "+test)
		require.NotContains(t, out, "--- SKIP")
	}
	passes("test/e2e", "TestTheManualsExamplesRun")
	passes("test/e2e", "TestTheManualsGoCompiles")
	passes("test/compat", "TestCommandsJSONOnlyGrows", "-update") // With that flag, it fails only for what is gone.

	examples := develop(t, machine.Checkout(), nil, "go", "test", "-v", "-count=1", filepath.Join(r.dir, "runtimes", "example_test.go"))
	require.Contains(t, examples, "--- PASS: Example")
}
