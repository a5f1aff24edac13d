// Package sshtest runs a real sshd on loopback for one test, behind a connection that the
// test can cut or hang. Neither side reads the user's own SSH files.
package sshtest

import (
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
)

const sshd = "/usr/sbin/sshd"

// A Server is one SSH host.
type Server struct {
	// Host is its name in Config, which is a file for "ssh -F".
	Host, Config string
	// Key is the client's private key, and KnownHosts the file that has the host's.
	Key, KnownHosts string
	Port            int

	dir      string
	listener net.Listener
	serving  sync.WaitGroup

	mu          sync.Mutex
	mode        mode
	open        map[*connection]struct{}
	connections int
}

// Start starts a server whose commands get env, which must have HOME. They run in its
// SHELL, or else in sh. Without sshd the test is skipped, except under "make test".
func Start(t testing.TB, env []string) *Server {
	if _, err := os.Stat(sshd); err != nil && (os.Getenv("PADDOCK_TEST_ALL") == "" || runtime.GOOS != "linux") {
		t.Skip(`it needs sshd: run "build/setup.sh ssh"`)
	}
	require.FileExists(t, sshd, `run "build/setup.sh ssh"`)
	if os.Geteuid() == 0 {
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755)) //nolint:gosec // As the system's service makes it.
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dir := t.TempDir()
	s := &Server{
		Host:       "far",
		Config:     filepath.Join(dir, "config"),
		Key:        filepath.Join(dir, "key"),
		KnownHosts: filepath.Join(dir, "known_hosts"),
		Port:       listener.Addr().(*net.TCPAddr).Port,
		dir:        dir,
		listener:   listener,
		open:       map[*connection]struct{}{},
	}
	t.Cleanup(s.close)
	keygen(t, "-t", "ed25519", "-N", "", "-f", s.Key)
	s.write(t, "known_hosts", fmt.Sprintf("[127.0.0.1]:%d %s", s.Port, s.ChangeHostKey(t)))
	s.write(t, "config", s.Entry(t, s.Host))
	s.write(t, "sshd_config", fmt.Sprintf(serverConfig, dir))
	s.SetEnv(t, env)
	s.serving.Go(s.accept)
	return s
}

// serverConfig keeps the account's own shell away from its real home.
const serverConfig = `HostKey "%[1]s/host_key"
AuthorizedKeysFile "%[1]s/key.pub"
StrictModes no
UsePAM no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
LoginGraceTime 0
AcceptEnv *
SetEnv "HOME=%[1]s"
ForceCommand exec /bin/sh '%[1]s/login'
`

const clientConfig = `Host %s
  HostName 127.0.0.1
  Port %d
  User %s
  IdentityFile "%s"
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile "%s"
  GlobalKnownHostsFile /dev/null
  KexAlgorithms curve25519-sha256
`

// Entry returns a client config's entry that reaches the server by a name.
func (s *Server) Entry(t testing.TB, host string) string {
	account, err := user.Current()
	require.NoError(t, err)
	return fmt.Sprintf(clientConfig, host, s.Port, account.Username, s.Key, s.KnownHosts)
}

// SetEnv sets the environment of later connections.
func (s *Server) SetEnv(t testing.TB, env []string) {
	require.NotEmpty(t, proc.Getenv(env, "HOME"))
	script := "export SHELL=/bin/sh\n"
	for _, entry := range env {
		script += "export '" + strings.ReplaceAll(entry, "'", `'\''`) + "'\n"
	}
	s.write(t, "login", script+`cd && exec "$SHELL" -c "$SSH_ORIGINAL_COMMAND"`+"\n")
}

// ChangeHostKey gives the server a new key, which the client does not know, and returns it.
func (s *Server) ChangeHostKey(t testing.TB) string {
	path := filepath.Join(s.dir, "host_key")
	require.NoError(t, os.RemoveAll(path))
	keygen(t, "-t", "ed25519", "-N", "", "-f", path)
	public, err := os.ReadFile(path + ".pub")
	require.NoError(t, err)
	return string(public)
}

// ForgetHostKey makes the server new to the client.
func (s *Server) ForgetHostKey(t testing.TB) { s.write(t, "known_hosts", "") }

// SetPassphrase encrypts the client's key.
func (s *Server) SetPassphrase(t testing.TB, passphrase string) {
	keygen(t, "-p", "-a", "1", "-P", "", "-N", passphrase, "-f", s.Key)
}

func (s *Server) write(t testing.TB, name, content string) {
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

func keygen(t testing.TB, args ...string) {
	out, err := proc.Capture(t.Context(), proc.Spec{Path: "ssh-keygen", Args: append([]string{"-q"}, args...)})
	require.NoError(t, err)
	require.True(t, out.Exit.Success(), out.Stderr)
}
