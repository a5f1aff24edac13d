package apis

import (
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// need returns the path of a program that only "make test-apis" sets up.
func need(t testing.TB, program string) string {
	if os.Getenv("PADDOCK_TEST_APIS") == "" {
		t.Skip(`run "make test-apis"`)
	}
	path, err := exec.LookPath(program)
	require.NoError(t, err)
	return path
}

// listening starts a server whose arguments end in a port, and returns its address.
func listening(t *testing.T, program string, args ...string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())
	_, port, _ := net.SplitHostPort(address)
	server := exec.Command(program, append(args, "--port="+port)...)
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, 2*time.Minute, 50*time.Millisecond)
	return "http://" + address
}
