// Package machinetest gives tests a far side inside their own process.
package machinetest

import (
	"bufio"
	"context"
	"crypto/rand"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
)

// A Far is a machine that serves a test's methods.
type Far struct {
	*machines.Machine

	mu       sync.Mutex
	server   *wire.Server
	instance string
	off      bool
}

// Add adds a machine, which is connected. Call it before any machine is in use.
func Add(t testing.TB, all *machines.Machines, name string, methods machines.Methods) *Far {
	far := &Far{}
	far.Restart(methods)
	t.Cleanup(func() { far.SwitchOff(true) })
	dialOthers := all.Dial
	all.Dial = func(ctx context.Context, address link.Address, options link.Options) (io.ReadWriteCloser, error) {
		if address.SSH == name {
			return far.dial()
		}
		return dialOthers(ctx, address, options)
	}
	var err error
	far.Machine, err = all.Add(t.Context(), name, link.Address{SSH: name}, machines.Dialogue{})
	require.NoError(t, err)
	return far
}

func (f *Far) dial() (io.ReadWriteCloser, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.off {
		return nil, &link.Error{Reason: link.Unreachable, Message: "It is off.", Fix: "Switch it on."}
	}
	near, far := net.Pipe()
	server, instance := f.server, f.instance
	go func() {
		defer func() { _ = far.Close() }()
		in := bufio.NewReader(far)
		var opening wire.Opening
		if wire.ReadGreeting(in, &opening) != nil {
			return
		}
		if wire.WriteLine(far, wire.Welcome{Version: opening.Version, Instance: instance, Home: "/home/far"}) == nil {
			server.Serve(in, far)
		}
	}()
	return near, nil
}

// Cut breaks the connection.
func (f *Far) Cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.server.HangUp()
}

// SwitchOff cuts the connection and refuses new ones, or takes them again.
func (f *Far) SwitchOff(off bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.off = off
	if off {
		f.server.HangUp()
	}
}

// Restart ends the far side with its calls, and serves these methods from now on.
func (f *Far) Restart(methods machines.Methods) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.server != nil {
		f.server.HangUp()
		f.server.Stop()
	}
	f.server, f.instance = wire.NewServer(context.Background(), methods), rand.Text()
}
