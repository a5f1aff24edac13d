package socket

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAListenerIsFoundByItsSessionAndKnowsItsCaller(t *testing.T) {
	dir := Dir(filepath.Join(t.TempDir(), strings.Repeat("long", 30)))
	listener, err := dir.Listen("claude:a/b")
	require.NoError(t, err)
	require.Equal(t, []string{listener.Name}, dir.List("claude:a/b"))
	require.Equal(t, []string{listener.Name}, dir.List(""))
	require.Empty(t, dir.List("another"))

	served := make(chan struct{})
	go func() {
		defer close(served)
		conn, err := listener.Accept()
		if assert.NoError(t, err) {
			defer conn.Close()
			pid, err := Peer(conn)
			assert.NoError(t, err)
			assert.Equal(t, os.Getpid(), pid)
			_, _ = io.Copy(conn, conn)
		}
	}()
	conn, err := dir.Dial(t.Context(), listener.Name)
	require.NoError(t, err)
	_, err = conn.Write([]byte("echo"))
	require.NoError(t, err)
	echo := make([]byte, 4)
	_, err = io.ReadFull(conn, echo)
	require.NoError(t, err)
	require.Equal(t, "echo", string(echo))
	require.NoError(t, conn.Close())
	<-served

	require.True(t, listener.Listed())
	require.NoError(t, listener.Close())
	require.False(t, listener.Listed())
	_, err = dir.Dial(t.Context(), listener.Name)
	require.ErrorIs(t, err, ErrGone)
}

func TestTheFileOfAKilledListenerIsClearedAway(t *testing.T) {
	dir := Dir(t.TempDir())
	listener, err := dir.Listen("session")
	require.NoError(t, err)
	require.NoError(t, listener.Listener.Close())
	require.Len(t, dir.List(""), 1)
	_, err = dir.Dial(t.Context(), listener.Name)
	require.ErrorIs(t, err, ErrGone)
	require.Empty(t, dir.List(""))
}

func TestTheFolderIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the pipe has an access list of its own")
	}
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o777))
	listener, err := Dir(dir).Listen("session")
	require.NoError(t, err)
	defer listener.Close()
	info, err := os.Stat(dir)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
}
