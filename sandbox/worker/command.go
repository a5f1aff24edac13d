package worker

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/sys"
)

// A command is the user's own WASI program. Each call gets a new instance.
type command struct {
	// The program that ran last.
	sum     [sha256.Size]byte
	program *program

	instance *instance
}

func (g *command) load(ctx context.Context, compiler compiler, c *call) (err error) {
	sum := sha256.Sum256(c.code)
	if g.program != nil && sum == g.sum {
		return nil
	}
	if g.program != nil {
		g.program.close(ctx)
	}
	g.sum = sum
	g.program, err = compiler.compile(ctx, c.code, c)
	return err
}

func (g *command) run(ctx context.Context, c *call) (err error) {
	config := wazero.NewModuleConfig().WithArgs("transform").
		WithStdin(bytes.NewReader(c.input)).WithStdout(writerFunc(c.value)).WithStderr(writerFunc(c.log))
	if g.instance, err = g.program.instantiate(ctx, c.Memory, config); err != nil {
		return fmt.Errorf("it can't be started as a WASI preview 1 command: %w", err)
	}
	start := g.instance.function("_start")
	if start == nil {
		return errors.New("it is not a WASI command: it exports no _start")
	}
	_, err = start.Call(ctx)
	c.outcome.Memory = int64(g.instance.memory.size)
	if exit, ok := errors.AsType[*sys.ExitError](err); ok && exit.ExitCode() == 0 {
		return nil
	} else if ok {
		return fmt.Errorf("it exited with status %d", exit.ExitCode())
	}
	return err
}

func (g *command) clean(ctx context.Context, _ bool) {
	if g.instance != nil {
		g.instance.close(ctx)
		g.instance = nil
	}
}
