package machine

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Paddock is the path of the command under test, once Main has built it.
var Paddock string

// Main builds the command with the given flags, and runs a package's tests.
// PADDOCK_TEST_COMMAND names one to test instead, such as a package's.
func Main(m *testing.M, buildFlags ...string) {
	Paddock = os.Getenv("PADDOCK_TEST_COMMAND")
	if Paddock != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "paddock-build-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	linked := filepath.Join(dir, "linked", "paddock")
	build := exec.Command("go", append([]string{"build", "-o", linked}, buildFlags...)...)
	build.Dir, build.Stderr = Checkout(), os.Stderr
	if err := build.Run(); err != nil {
		panic(err)
	}
	if err := Install(dir, linked); err != nil {
		panic(err)
	}
	Paddock = filepath.Join(dir, "paddock")
	m.Run()
}

// Install copies programs into a folder, as "make install" does. Linux may cache a file that
// a linker has just written in pages of 2 MB, and then counts 30 MB more of it as a process's
// memory than it does of an installed copy.
func Install(dir string, programs ...string) error {
	return exec.Command("install", append(programs, dir)...).Run()
}

// Command prepares a program to run as the machine's user, in its project folder.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	return cmd
}

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Pipe runs the command with the given stdin.
func (m *Machine) Pipe(t testing.TB, stdin string, args ...string) Output {
	var stdout, stderr bytes.Buffer
	cmd := m.Command(Paddock, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(t, cmd.Start())
	_ = cmd.Wait()
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// Try runs the command.
func (m *Machine) Try(t testing.TB, args ...string) Output { return m.Pipe(t, "", args...) }

// Run runs a command that must succeed, and returns its stdout.
func (m *Machine) Run(t testing.TB, args ...string) string {
	out := m.Try(t, args...)
	require.Zero(t, out.Status, "paddock %v: %s%s", args, out.Stdout, out.Stderr)
	return out.Stdout
}

// Object is decoded JSON, so that tests see the names that users' scripts see.
type Object = map[string]any

// Decode decodes a command's output.
func Decode[T any](t testing.TB, output string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(output), &value), output)
	return value
}
