// Package worker is the process in which the sandbox's guests run, on wazero. It
// is part of the paddock command, and not a library.
package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/sandbox/internal/guests"
	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// Path returns this program's path if it was built with the guests, and else "".
func Path() string {
	self, _ := os.Executable()
	if guests.QuickJS == "" {
		return ""
	}
	return self
}

// Serve reports whether the arguments ask for a worker, and if so serves calls
// until stdin ends.
func Serve(args []string) bool {
	if len(args) < 2 || args[0] != wire.Command {
		return false
	}
	s := &server{in: bufio.NewReader(os.Stdin), out: bufio.NewWriter(os.Stdout), compiler: compiler{dir: args[1]}}
	s.script, s.jinja = &resident{language: &quickJS{}}, &resident{language: jinja{}}
	for s.serve(context.Background()) == nil { //nolint:revive // The work is in the condition.
	}
	return true
}

type server struct {
	in       io.Reader
	out      *bufio.Writer
	compiler compiler

	script, jinja *resident
	command       command

	size    int64
	weighed time.Time
}

// A guest runs calls.
type guest interface {
	// load gets ready for the call. It runs none of the user's code.
	load(ctx context.Context, compiler compiler, c *call) error
	run(ctx context.Context, c *call) error
	// clean removes every trace of the call, after the caller has its answer.
	clean(ctx context.Context, failed bool)
}

func (s *server) serve(ctx context.Context) error {
	c, err := s.read()
	if err != nil {
		return err
	}
	guests := map[string]guest{
		wire.JavaScript: s.script, wire.JSONPath: s.script, wire.Jinja: s.jinja, wire.WASI: &s.command,
	}
	g := guests[c.Guest]
	if g == nil {
		return c.finish(fmt.Errorf("this paddock has no guest %q: update it", c.Guest))
	}
	if err := g.load(ctx, s.compiler, c); err != nil || c.CompileOnly {
		return c.finish(err)
	}
	c.send(wire.JSON(wire.Started, s.weigh()))
	runErr := g.run(ctx, c)
	err = c.finish(runErr)
	g.clean(ctx, runErr != nil)
	s.weigh()
	return err
}

// weigh returns the worker's size, after giving back what a large call has left.
// Reading that costs a tenth of a small call, so a recent figure will do.
func (s *server) weigh() int64 {
	if time.Since(s.weighed) > 10*time.Millisecond {
		before := s.size
		s.size = proc.Resident(os.Getpid())
		if before > 0 && s.size > before+64<<20 {
			debug.FreeOSMemory()
			s.size = proc.Resident(os.Getpid())
		}
		s.weighed = time.Now()
	}
	return s.size
}

func (s *server) read() (*call, error) {
	header, headerErr := wire.Read(s.in, wire.MaxPayload)
	code, codeErr := wire.Read(s.in, wire.MaxPayload)
	input, inputErr := wire.Read(s.in, wire.MaxPayload)
	c := &call{code: code.Payload, input: input.Payload, out: s.out}
	return c, errors.Join(headerErr, codeErr, inputErr, json.Unmarshal(header.Payload, &c.Header))
}
