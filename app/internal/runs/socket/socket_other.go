//go:build !linux && !windows

package socket

import (
	"context"
	"errors"
	"net"
)

// Paddock does not support these systems. A run stays with the process that started it.

func (Dir) listen(string) (net.Listener, error) { return nil, errors.ErrUnsupported }

// Dial finds no listener.
func (d Dir) Dial(_ context.Context, name string) (net.Conn, error) { return nil, d.gone(name) }

// Peer knows no peer.
func Peer(net.Conn) (int, error) { return 0, errors.ErrUnsupported }
