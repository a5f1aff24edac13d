package codex

import (
	"context"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// openThread starts, resumes or forks the run's thread, unless it is still loaded.
func (s *server) openThread(ctx context.Context, rpc *agentcli.RPC, request runtimes.Request) error {
	if s.loaded {
		return nil
	}
	if !s.greeted {
		if err := greet(rpc, request.Setup); err != nil {
			return err
		}
		s.greeted = true
	}
	var read struct{ Config settings }
	if err := rpc.Call("config/read", agentcli.Object{"cwd": request.Dir}, &read); err != nil {
		return err
	}
	s.inForce = read.Config
	params, err := threadParams(request, &s.inForce, s.rulesDir)
	if err != nil {
		return err
	}

	s.thread = threadInfo{}
	switch {
	case request.Fork:
		err = s.fork(rpc, params, request)
	case request.NativeID != "":
		err = s.resume(ctx, rpc, params)
	default:
		err = rpc.Call("thread/start", params, &s.thread)
	}
	s.loaded = err == nil
	return err
}

var heldElsewhere = lazyregexp.New(`has an active writer|is closing`)

// resume waits for as long as another Paddock's waiting process may hold the thread.
func (s *server) resume(ctx context.Context, rpc *agentcli.RPC, params agentcli.Object) error {
	deadline := time.Now().Add(holdThread + time.Second)
	for {
		err := rpc.Call("thread/resume", params, &s.thread)
		if err == nil || !heldElsewhere().MatchString(err.Error()) {
			return err
		}
		if time.Now().After(deadline) {
			return &runtimes.Error{
				Code:    runtimes.CodeTurnFailed,
				Message: "This session is open in another Codex.",
				Fix:     "Close it there, or fork the session.",
			}
		}
		if !wait.Sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
}
