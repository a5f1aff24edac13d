// Package link reaches another machine through the system's own ssh or wsl.exe, puts
// Paddock there, and gives a byte stream to it.
//
// The only command that it runs there is "sh", which every login shell can parse. That
// reads start.sh from the stream, and the two talk in marked lines until the far Paddock
// has taken over. So no name or path is ever part of a far command line.
package link

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/proc"
)

// Options say how to connect.
type Options struct {
	// Version is this Paddock's, and Command the path of its command.
	Version, Command string
	// Environ is the environment of ssh or wsl.exe. It is this process's if nil.
	Environ []string
	// Prompter answers ssh's questions. Without one, a question fails with [NeedsAnswer].
	Prompter Prompter
	// Memory, if set, answers a question that was answered for an earlier connection.
	Memory *Memory
	// Agree is asked before anything is written on the machine, and its error is Dial's.
	// Without it, a machine that lacks this version fails with [NotInstalled].
	Agree func(context.Context, Plan) error
	// Progress, if set, is told how much of the command has been sent.
	Progress func(sent, total int64)
}

// A Conn is a stream to a far Paddock.
type Conn struct {
	// Warning is a limit of the machine that the user should know of, with its fix, or "".
	Warning string

	input  io.WriteCloser
	output *io.PipeReader
	// rest reads on from where the handshake stopped.
	rest   io.Reader
	stderr *capture.Buffer
	cancel context.CancelFunc
	// ended is closed once stderr is complete and exit is set.
	ended chan struct{}
	exit  proc.Exit
}

// Dial connects to a machine and starts this version of Paddock there. The context bounds
// only that: the connection lasts until it is closed. A failure is an [*Error], unless the
// context ended or Agree refused.
func Dial(ctx context.Context, address Address, options Options) (*Conn, error) {
	if err := address.Validate(); err != nil {
		return nil, err
	}
	if options.Environ == nil {
		options.Environ = os.Environ()
	}
	spec, err := address.command(options.Environ)
	if err != nil {
		return nil, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	h := &handshake{address: address, options: options, watchdog: newWatchdog(func() { fail(errSilent) })}
	defer h.watchdog.pause()
	if address.SSH == "" {
		return h.run(ctx, spec)
	}

	asker, err := startAsker(ctx, h, fail)
	if err != nil {
		return nil, err
	}
	defer asker.close()
	spec.Env = asker.environ(spec.Env)
	if options.Memory == nil {
		return h.run(ctx, spec)
	}
	if options.Memory.wasSilent.Load() {
		// After a laptop's sleep, the user's master connection takes sessions and never serves them.
		spec.Args = append([]string{"-o", "ControlPath=none"}, spec.Args...)
	}
	conn, err := h.run(ctx, spec)
	// An attempt that nobody watches has a deadline, which comes before the watchdog's.
	cause := context.Cause(ctx)
	options.Memory.wasSilent.Store(errors.Is(cause, errSilent) || errors.Is(cause, context.DeadlineExceeded))
	if err == nil {
		options.Memory.keep(ctx, spec, asker.close())
	}
	return conn, err
}

// closeGrace lets ssh deliver the last bytes and exit by itself.
const closeGrace = 250 * time.Millisecond

func start(spec proc.Spec) (*Conn, error) {
	ctx, cancel := context.WithCancel(context.Background())
	conn := &Conn{stderr: capture.New(16 << 10), cancel: cancel, ended: make(chan struct{})}
	spec.Stderr = conn.stderr
	spec.Grace = closeGrace
	process, err := proc.Start(ctx, spec)
	if err != nil {
		cancel()
		return nil, err
	}
	reader, writer := io.Pipe()
	conn.input = process.Stdin
	conn.output = reader
	go func() {
		defer close(conn.ended)
		_, _ = io.Copy(writer, process.Stdout)
		_ = writer.Close()
		conn.exit = process.Wait()
	}()
	return conn, nil
}

func (c *Conn) Read(p []byte) (int, error)  { return c.rest.Read(p) }
func (c *Conn) Write(p []byte) (int, error) { return c.input.Write(p) }

// Close ends the connection, and any Read or Write that waits. It may be called again.
func (c *Conn) Close() error {
	c.cancel()
	_ = c.output.Close()
	_ = c.input.Close()
	<-c.ended
	return nil
}
