package proc

import (
	"context"
	"slices"
)

// A move asks the goroutine that supervises a child to follow another context.
type move struct {
	ctx  context.Context
	done chan bool
}

// Move takes the child out of its context and scope, and into those of ctx, as if it had
// been started there. It reports false if the child has exited or is being ended.
func (p *Process) Move(ctx context.Context) bool {
	request := move{ctx: ctx, done: make(chan bool)}
	select {
	case p.moves <- request:
		return <-request.done
	case <-p.ending:
		return false
	}
}

// follow returns the child's context, once that ends or the child exits.
func (p *Process) follow(ctx context.Context) context.Context {
	defer close(p.ending)
	for {
		select {
		case <-p.exited:
			return ctx
		case <-ctx.Done():
			return ctx
		case request := <-p.moves:
			moved := ctx.Err() == nil
			if moved {
				ctx = request.ctx
				next := scopeOf(ctx)
				p.scope.Swap(next).handOver(p.tree, next)
			}
			request.done <- moved
		}
	}
}

// NoteHelpers says that whatever runs in the tree now is part of the child, even in a
// session of its own. Call it before the child has been given any work.
func (p *Process) NoteHelpers() {
	for _, pid := range p.tree.name.PIDs() {
		if _, session, alive := lineage(pid); alive {
			p.helperSessions = append(p.helperSessions, session)
		}
	}
}

// HasJobs reports whether the tree holds a background job: a process that has lost its
// parent or, as an agent's tools do, has started a session of its own. The child's
// helpers, such as MCP servers, do neither.
func (p *Process) HasJobs() bool {
	root := p.cmd.Process.Pid
	members := p.tree.name.PIDs()
	return slices.ContainsFunc(members, func(pid int) bool {
		parent, session, alive := lineage(pid)
		orphan := !slices.Contains(members, parent)
		detached := session != 0 && session != root && !slices.Contains(p.helperSessions, session)
		return alive && pid != root && (orphan || detached)
	})
}
