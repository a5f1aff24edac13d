// Package sshd makes a throwaway machine reachable through a real sshd on loopback.
package sshd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/sshtest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// A Server is the SSH host of a machine.
type Server struct{ *sshtest.Server }

// Start serves a machine, with the environment that it has now. As on a real server, a
// command gets the system's bare PATH, and only a login shell has the user's.
func Start(t testing.TB, far *machine.Machine) *Server {
	far.Files(t, map[string]string{".profile": fmt.Sprintf("export PATH='%s'\n", proc.Getenv(far.Env, "PATH"))})
	env := proc.Layer(far.Env, map[string]*string{"PATH": new("/usr/bin:/bin")})
	return &Server{Server: sshtest.Start(t, env)}
}

// Offer adds the server to another machine's ~/.ssh/config, under the name in Host. ssh
// ignores HOME, so that machine also gets an ssh that reads the file.
func (s *Server) Offer(t testing.TB, near *machine.Machine) {
	ssh, err := exec.LookPath("ssh")
	require.NoError(t, err)
	config := filepath.Join(near.Home, ".ssh", "config")
	before, _ := os.ReadFile(config) // The first server finds none.
	near.Files(t, map[string]string{".ssh/config": string(before) + s.Entry(t, s.Host)})
	near.Program(t, "ssh", fmt.Sprintf(`exec '%s' -F '%s' "$@"`, ssh, config))
}
