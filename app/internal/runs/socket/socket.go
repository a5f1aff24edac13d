// Package socket lets the processes of one user find and reach each other's keepers: by a
// Unix socket on Linux, and by a named pipe on Windows. Each listener has a file in a
// private folder, whose name says which session it serves.
package socket

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ErrGone means that the listener has ended.
var ErrGone = errors.New("the keeper has ended")

// A Dir is the folder of the listeners' files.
type Dir string

// A Listener accepts connections from its own user alone.
type Listener struct {
	net.Listener
	// Name is what Dial takes.
	Name string
	dir  Dir
}

// Create makes the folder, for its owner alone.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return os.Chmod(string(d), 0o700) //nolint:gosec // A folder.
}

// Listen starts listening for a session. A session may have several listeners.
func (d Dir) Listen(sessionID string) (*Listener, error) {
	if err := d.Create(); err != nil {
		return nil, err
	}
	name := prefixOf(sessionID) + rand.Text()
	listener, err := d.listen(name)
	if err != nil {
		return nil, fmt.Errorf("listen in %s: %w", d, err)
	}
	return &Listener{Listener: listener, Name: name, dir: d}, nil
}

// Serve gives each connection and its [Peer] to serve, until the listener is closed.
func Serve(listener net.Listener, serve func(conn net.Conn, pid int)) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // Such as too many open files, which passes.
			time.Sleep(100 * time.Millisecond)
			continue
		}
		pid, err := Peer(conn)
		if err != nil {
			_ = conn.Close()
			continue
		}
		serve(conn, pid)
	}
}

// Close stops listening. The connections stay open.
func (l *Listener) Close() error {
	_ = os.Remove(l.dir.path(l.Name))
	return l.Listener.Close()
}

// Listed reports whether the listener's file is still there.
func (l *Listener) Listed() bool {
	_, err := os.Lstat(l.dir.path(l.Name))
	return !errors.Is(err, os.ErrNotExist)
}

// List returns the names of a session's listeners or, given no id, of all.
func (d Dir) List(sessionID string) []string {
	entries, _ := os.ReadDir(string(d)) // Without the folder there are none.
	var names []string
	for _, entry := range entries {
		if IsName(entry.Name()) && (sessionID == "" || Serves(entry.Name(), sessionID)) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// IsName reports whether a file in the folder is a listener's.
func IsName(name string) bool { return !strings.HasPrefix(name, ".") }

// Serves reports whether a name is that of a session's listener.
func Serves(name, sessionID string) bool { return strings.HasPrefix(name, prefixOf(sessionID)) }

// prefixOf is a hash, since an imported session's id can be any text.
func prefixOf(sessionID string) string { return fmt.Sprintf("%.8x-", sha256.Sum256([]byte(sessionID))) }

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

// gone removes the file that a killed listener has left.
func (d Dir) gone(name string) error {
	_ = os.Remove(d.path(name))
	return ErrGone
}
