package runs

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"
	"github.com/creachadair/jrpc2/handler"

	"github.com/paddock-app/paddock/app/internal/runs/socket"
	"github.com/paddock-app/paddock/internal/proc"
)

// mostCalls bounds one client's calls at a time, of which some wait for a change.
const mostCalls = 256

// A caller is a client, as its keeper sees it.
type caller struct {
	keeper *keeper
	conn   net.Conn
	// pid is 0 for a process that the keeper can't see.
	pid     int
	process proc.Owner
	// The keeper's mu guards these.
	watches, holds, insideRun bool
}

// listen makes the keeper reachable under its session's id, and returns the socket's
// name. The caller holds mu.
func (k *keeper) listen() (string, error) {
	listener, err := k.launcher.sockets().Listen(k.id)
	if err != nil {
		return "", err
	}
	if k.listener != nil {
		_ = k.listener.Close()
	}
	k.listener = listener
	go socket.Serve(listener, k.serve)
	return listener.Name, nil
}

// connect returns a connection for a client in the keeper's own process.
func (k *keeper) connect() net.Conn {
	near, far := net.Pipe()
	k.serve(far, os.Getpid())
	return near
}

func (k *keeper) serve(conn net.Conn, pid int) {
	c := &caller{keeper: k, conn: conn, pid: pid, process: proc.OwnerOf(pid)}
	k.mu.Lock()
	k.callers[c] = true
	k.mu.Unlock()
	options := &jrpc2.ServerOptions{Concurrency: mostCalls, DisableBuiltin: true}
	server := jrpc2.NewServer(c.methods(), options).Start(channel.Line(conn, conn))
	go func() {
		_ = server.Wait() // However a client goes, the run goes on.
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.callers, c)
		if c.holds && k.idleSince.IsZero() && !k.busy() {
			k.cancel() // No first message will come.
		}
		k.wake()
	}()
}

func (c *caller) methods() handler.Map {
	k := c.keeper
	return handler.Map{
		methodHello:   handler.New(c.hello),
		methodLog:     handler.New(c.read),
		methodSend:    handler.New(c.send),
		methodRelease: handler.New(c.release),
		methodStatus: handler.New(func(ctx context.Context, p statusRequest) (status, error) {
			return k.statusAfter(ctx, p.After)
		}),
		methodConfigure: instruction(c, func(settings Settings) error {
			k.configure(settings)
			return nil
		}),
		methodAnswer:  instruction(c, func(p answer) error { return k.answer(p.RequestID, p.Decision) }),
		methodUnqueue: instruction(c, func(p unqueueing) error { return k.unqueue(p.InputID) }),
		methodWait:    instruction(c, k.waitForReset),
		methodStop:    command(k.stop),
		methodRest:    command(k.rest),
	}
}

// instruction makes a method that only the user may call.
func instruction[P any](c *caller, do func(P) error) jrpc2.Handler {
	return handler.New(func(ctx context.Context, params P) error {
		if err := c.checkOutsideRuns(ctx); err != nil {
			return encodeError(err)
		}
		return encodeError(do(params))
	})
}

func command(do func()) jrpc2.Handler {
	return handler.New(func(context.Context) error {
		do()
		return nil
	})
}

// checkOutsideRuns keeps an agent from approving its own requests, or another agent's.
func (c *caller) checkOutsideRuns(ctx context.Context) error {
	if c.pid != 0 && (c.pid == os.Getpid() || c.pid == c.keeper.starter) {
		return nil
	}
	inside, err := c.keeper.launcher.InsideRun(ctx, c.pid)
	if err != nil {
		return err
	}
	c.keeper.mu.Lock()
	defer c.keeper.mu.Unlock()
	// A process that has exited is in no tree, and may have left the connection to its parent.
	if inside || c.insideRun || !c.process.Alive() {
		return errInsideRun
	}
	return nil
}

// InsideRun reports whether a run started the process.
func (l Launcher) InsideRun(ctx context.Context, pid int) (bool, error) {
	trees, err := l.store.Trees(ctx)
	return slices.ContainsFunc(trees, func(tree proc.Tree) bool { return tree.Has(pid) }), err
}

func (c *caller) hello(_ context.Context, hello greeting) greeting {
	c.keeper.mu.Lock()
	defer c.keeper.mu.Unlock()
	c.watches, c.holds = hello.Watches, hello.Holds
	c.insideRun = hello.InsideRun
	return greeting{Protocol: protocolVersion, Version: c.keeper.launcher.program.Version}
}

func (c *caller) read(ctx context.Context, p logRequest) (logLines, error) {
	lines, err := c.keeper.log.Read(ctx, p.From)
	if errors.Is(err, io.EOF) {
		return logLines{}, nil
	}
	return logLines{Lines: string(lines)}, encodeError(err)
}

func (c *caller) send(ctx context.Context, m message) (Receipt, error) {
	if err := c.checkOutsideRuns(ctx); err != nil {
		return Receipt{}, encodeError(err)
	}
	c.keeper.mu.Lock()
	c.holds = true
	c.keeper.mu.Unlock()
	receipt, err := c.keeper.send(m)
	return receipt, encodeError(err)
}

// release returns once the keeper's processes are gone, unless it has a reason to stay.
func (c *caller) release(ctx context.Context, p release) error {
	k := c.keeper
	k.mu.Lock()
	c.holds, c.watches = false, false
	stays := k.busy() || k.hasCaller(func(other *caller) bool { return other.holds })
	stays = stays && !p.Stop
	if !stays {
		k.closing = true
		k.cancel()
	}
	k.mu.Unlock()
	if !stays {
		select {
		case <-k.closed:
		case <-ctx.Done():
		}
	}
	return nil
}
