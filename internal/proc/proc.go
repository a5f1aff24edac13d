// Package proc is the only place where Paddock starts processes, and it sees to
// it that none outlives its welcome.
//
// Agents start their tools in new sessions, so a process group does not hold
// them. Each child is instead the root of a Tree, which takes in every
// descendant and can be ended from any process that knows its name.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/paddock-app/paddock/internal/capture"
)

// A Spec says what to start.
type Spec struct {
	Path string
	Args []string
	Dir  string
	// Env is the child's whole environment.
	Env []string
	// Stderr receives the child's standard error. It is complete after Wait.
	Stderr io.Writer
	// Grace is how long the child has to exit by itself once the context ends,
	// which the caller can use to ask it in its own protocol.
	Grace time.Duration
	// SpareDaemons is for a child whose daemons are the user's, and outlive even this
	// process. Only its process group is ended, and on Windows only the child itself.
	SpareDaemons bool
}

// An Exit is how a process ended: by Signal if that is set, else with Code.
type Exit struct {
	Code   int
	Signal string
}

// Success reports whether the process exited with status 0.
func (e Exit) Success() bool { return e == Exit{} }

// A Process is a running child. Read Stdout to its end, then call Wait.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader

	cmd        *exec.Cmd
	scope      atomic.Pointer[Scope]
	tree       *liveTree
	kept       bool // Descendants live on; known once settled.
	moves      chan move
	ending     chan struct{} // It can no longer be moved.
	exited     chan struct{} // The root has exited.
	settled    chan struct{} // Its descendants have been ended, or left to the scope.
	stderrDone chan struct{}
	// helperSessions are those that hold no jobs. See [Process.NoteHelpers].
	helperSessions []int
}

// Start starts a child in a tree of its own. The tree is ended when the child
// exits or the context ends, unless the context's Scope keeps it.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	scope := scopeOf(ctx)
	tree, err := scope.newTree()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(spec.Path, spec.Args...) //nolint:noctx // supervise ends the whole tree.
	cmd.Dir = spec.Dir
	cmd.Env = append([]string{}, spec.Env...)
	startRoot := startSparingDaemons
	if !spec.SpareDaemons {
		cmd.Env = append(cmd.Env, tree.name.variable())
		startRoot = startIn
	}
	p := &Process{
		cmd: cmd, tree: tree, moves: make(chan move), ending: make(chan struct{}),
		exited: make(chan struct{}), settled: make(chan struct{}), stderrDone: make(chan struct{}),
	}
	p.scope.Store(scope)
	stderr, err := p.spawn(startRoot)
	if err != nil {
		scope.release(tree)
		if _, dirErr := os.Stat(spec.Dir); spec.Dir != "" && errors.Is(dirErr, os.ErrNotExist) {
			return nil, fmt.Errorf("the folder %s does not exist", spec.Dir) // The system would blame the program.
		}
		if failed, ok := errors.AsType[*os.PathError](err); ok {
			err = fmt.Errorf("%s: %w", failed.Path, failed.Err) // Without "fork/exec".
		}
		return nil, err
	}
	go func() {
		defer close(p.stderrDone)
		if spec.Stderr == nil {
			spec.Stderr = io.Discard
		}
		_, _ = io.Copy(spec.Stderr, stderr)
	}()
	go func() {
		_ = cmd.Wait() // Wait reads the outcome from ProcessState.
		close(p.exited)
	}()
	go p.supervise(ctx, spec.Grace)
	return p, nil
}

func (p *Process) spawn(startRoot func(Tree, *exec.Cmd) (handle, error)) (stderr io.Reader, err error) {
	outRead, outWrite, outErr := os.Pipe()
	errRead, errWrite, errErr := os.Pipe()
	defer outWrite.Close()
	defer errWrite.Close()
	p.tree.pipes = []*os.File{outRead, errRead}
	if err := errors.Join(outErr, errErr); err != nil {
		return nil, err
	}
	p.cmd.Stdout, p.cmd.Stderr = outWrite, errWrite
	if p.Stdin, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.tree.handle, err = startRoot(p.tree.name, p.cmd); err != nil {
		return nil, err
	}
	p.Stdout = newOutput(outRead, p.settled)
	return newOutput(errRead, p.settled), nil
}

func (p *Process) supervise(ctx context.Context, grace time.Duration) {
	defer close(p.settled)
	ctx = p.follow(ctx)
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	keep := p.scope.Load().Keep && ctx.Err() == nil
	if !keep {
		p.tree.end()
	}
	<-p.exited
	p.kept = keep && len(p.tree.name.PIDs()) > 0
}

// Interrupt sends the child SIGINT. On Windows it does nothing.
func (p *Process) Interrupt() { _ = p.cmd.Process.Signal(os.Interrupt) }

// Kill ends the child with no chance to tidy up. Its descendants fare as after any exit.
func (p *Process) Kill() { _ = p.cmd.Process.Kill() }

// Stop ends a child that has done its work but lingers. In a scope that keeps
// descendants it is killed outright, since a signal would make it end them.
func (p *Process) Stop() {
	if p.scope.Load().Keep {
		p.Kill()
		return
	}
	p.tree.end()
}

// Wait returns once the child has exited and its descendants are dealt with.
// Output that was not read is dropped.
func (p *Process) Wait() Exit {
	_, _ = io.Copy(io.Discard, p.Stdout)
	<-p.settled
	<-p.stderrDone
	scope := p.scope.Load()
	if p.kept {
		go scope.releaseOnceEmpty(p.tree)
	} else {
		scope.release(p.tree)
	}
	return exitOf(p.cmd.ProcessState)
}

// Captured is what a short command printed.
type Captured struct {
	Stdout, Stderr string
	Exit           Exit
}

// Capture runs a command to its end, with no input. It fails if the command
// could not start or the context ended first.
func Capture(ctx context.Context, spec Spec) (Captured, error) {
	stdout := capture.New(capture.Limit)
	stderr := capture.New(capture.Limit)
	spec.Stderr = stderr
	p, err := Start(ctx, spec)
	if err != nil {
		return Captured{}, err
	}
	_ = p.Stdin.Close()
	_, _ = io.Copy(stdout, p.Stdout)
	exit := p.Wait()
	return Captured{
		Stdout: strings.TrimSpace(stdout.String()), Stderr: strings.TrimSpace(stderr.String()), Exit: exit,
	}, context.Cause(ctx)
}
