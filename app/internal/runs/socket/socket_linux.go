package socket

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// withShortPath gives use a path to a file of the folder that fits the 108 bytes of a
// socket's address, however long the folder's own is.
func (d Dir) withShortPath(name string, use func(path string) error) error {
	folder, err := os.Open(string(d))
	if err != nil {
		return err
	}
	defer folder.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), name))
}

// listen gives the socket its name only once it listens, or a client would take it for dead.
func (d Dir) listen(name string) (net.Listener, error) {
	hidden := "." + name
	var listener *net.UnixListener
	err := d.withShortPath(hidden, func(path string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := errors.Join(os.Chmod(d.path(hidden), 0o600), os.Rename(d.path(hidden), d.path(name))); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Dial connects to a listener. It fails with [ErrGone] if that has ended.
func (d Dir) Dial(ctx context.Context, name string) (conn net.Conn, err error) {
	err = d.withShortPath(name, func(path string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	if errors.Is(err, unix.ECONNREFUSED) || errors.Is(err, os.ErrNotExist) {
		return nil, d.gone(name)
	}
	return conn, err
}

// Peer returns the id of the process that made an accepted connection. It is 0 for a
// process that this one can't see. It fails for another user's.
func Peer(conn net.Conn) (pid int, _ error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var peer *unix.Ucred
	var readErr error
	err = raw.Control(func(fd uintptr) {
		peer, readErr = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := errors.Join(err, readErr); err != nil {
		return 0, err
	}
	if int(peer.Uid) != os.Geteuid() {
		return 0, errors.New("the caller is another user")
	}
	return int(peer.Pid), nil
}
