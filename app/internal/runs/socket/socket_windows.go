package socket

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

func pipeOf(name string) string { return `\\.\pipe\paddock-` + name }

func currentUser() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, fmt.Errorf("find the current user: %w", err)
	}
	return user.User.Sid, nil
}

// listen makes a pipe whose access list has the user alone. go-winio refuses other machines.
func (d Dir) listen(name string) (net.Listener, error) {
	user, err := currentUser()
	if err != nil {
		return nil, err
	}
	const buffer = 64 << 10
	listener, err := winio.ListenPipe(pipeOf(name), &winio.PipeConfig{
		SecurityDescriptor: "D:P(A;;GA;;;" + user.String() + ")",
		InputBufferSize:    buffer,
		OutputBufferSize:   buffer,
	})
	if err != nil {
		return nil, err
	}
	useUpPlaceholder(name)
	if err := os.WriteFile(d.path(name), nil, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// useUpPlaceholder is for Wine 8. go-winio holds a pipe's name with an instance that nobody
// serves. Windows lets no client connect to that, so there this call fails at once.
func useUpPlaceholder(name string) {
	const access = windows.GENERIC_READ | windows.GENERIC_WRITE
	path := windows.StringToUTF16Ptr(pipeOf(name))
	if pipe, err := windows.CreateFile(path, access, 0, nil, windows.OPEN_EXISTING, 0, 0); err == nil {
		_ = windows.CloseHandle(pipe)
	}
}

// connect gives up once the listener's file is gone. A pipe that no longer listens is
// "busy" for as long as it has connections.
func (d Dir) connect(ctx context.Context, name string) (net.Conn, error) {
	for {
		attempt, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		conn, err := winio.DialPipeContext(attempt, pipeOf(name))
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return conn, err
		}
		if _, err := os.Stat(d.path(name)); err != nil {
			return nil, err
		}
	}
}

// Dial connects to a listener. It fails with [ErrGone] if that has ended.
func (d Dir) Dial(ctx context.Context, name string) (net.Conn, error) {
	conn, err := d.connect(ctx, name)
	if errors.Is(err, os.ErrNotExist) {
		return nil, d.gone(name)
	}
	if err != nil {
		return nil, err
	}
	// Any user can list pipes, and take the name of one whose keeper was killed.
	if err := checkServer(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func handleOf(conn net.Conn) windows.Handle {
	return windows.Handle(conn.(interface{ Fd() uintptr }).Fd())
}

func checkServer(conn net.Conn) error {
	var pid uint32
	if err := windows.GetNamedPipeServerProcessId(handleOf(conn), &pid); err != nil {
		return fmt.Errorf("find the keeper's process: %w", err)
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return fmt.Errorf("open the keeper's process: %w", err)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var token windows.Token
	if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
		return fmt.Errorf("find the keeper's user: %w", err)
	}
	defer func() { _ = token.Close() }()
	owner, ownerErr := token.GetTokenUser()
	user, userErr := currentUser()
	if err := errors.Join(ownerErr, userErr); err != nil {
		return err
	}
	if !user.Equals(owner.User.Sid) {
		return errors.New("the keeper's pipe belongs to another user")
	}
	return nil
}

// Peer returns the id of the process that made an accepted connection.
func Peer(conn net.Conn) (int, error) {
	var pid uint32
	err := windows.GetNamedPipeClientProcessId(handleOf(conn), &pid)
	return int(pid), err
}
