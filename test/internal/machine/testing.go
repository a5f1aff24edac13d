package machine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// Bare returns a machine with no agents, which lasts as long as the test.
func Bare(t testing.TB, scenes ...map[string][]modelserver.Reply) *Machine {
	if runtime.GOOS != "linux" {
		t.Skip("the throwaway machine is made for Linux")
	}
	model := modelserver.Start(append(scenes, nil)[0])
	t.Cleanup(model.Close)
	// It is shorter than t.TempDir, since agents put sockets in it. Its length is fixed, so
	// that text with a path in it always wraps at the same place.
	root := filepath.Join(os.TempDir(), fmt.Sprintf("paddock-%010d", rand.Uint32()))
	require.NoError(t, os.Mkdir(root, 0o700))
	m, err := Create(root, model)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Remove(root)) })
	m.Env = append(m.Env, m.OwnBus())
	require.NoError(t, m.InstallSandbox())
	return m
}

// New returns a machine with the pinned agents. They are slow, so the test is
// skipped without PADDOCK_TEST_ALL, which "make test" sets.
func New(t testing.TB, scenes ...map[string][]modelserver.Reply) *Machine {
	if os.Getenv("PADDOCK_TEST_ALL") == "" {
		t.Skip(`it runs the real agent CLIs: run "make test", or set PADDOCK_TEST_ALL`)
	}
	m := Bare(t, scenes...)
	require.NoError(t, m.InstallAgents())
	return m
}

// Environ returns the machine's environment.
func (m *Machine) Environ() []string { return m.Env }

// Files writes files, by their paths relative to the home folder.
func (m *Machine) Files(t testing.TB, files map[string]string) {
	for name, content := range files {
		require.NoError(t, m.Write(name, content))
	}
}

// Program puts a shell script on PATH, or at a path relative to there, and returns its path.
func (m *Machine) Program(t testing.TB, name, script string) string {
	path := filepath.Join(m.Bin, name)
	require.NoError(t, errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o700)))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return path
}

// LastRequest returns the body of the latest model call.
func (m *Machine) LastRequest(t testing.TB) string {
	requests := m.Model.Requests()
	require.NotEmpty(t, requests, "the model was never called")
	return requests[len(requests)-1].Body
}
