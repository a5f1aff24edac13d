package runtimes

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/sandbox"
)

func (r *Run) execute() {
	started := time.Now()
	observeEnd := r.observeStart()
	scope := r.newScope()
	ctx := sandbox.OnCompile(scope.Context(r.ctx), r.noteCompiling)
	outcome, err := r.runTurn(ctx)
	if err == nil && ctx.Err() == nil {
		err = r.checkAnswer()
	}
	if err == nil && ctx.Err() == nil && r.session.options.OutputTransform != "" {
		err = r.transformAnswer(ctx)
	}
	r.clock.stop()
	status, failure := verdict(context.Cause(r.ctx), err)
	r.settleWarm(status)
	if !scope.Keep || r.ctx.Err() != nil {
		scope.Close()
	}
	observeEnd(status, &outcome)
	r.finish(status, failure, outcome, started)
	r.cancel(nil)

	// By the time that Done is read, the session takes its next run.
	r.session.release(r.state.NativeID, scope)
	r.queue.push(r.done(status, outcome))
	r.queue.close()
	close(r.ended)
	r.session.forget(r)
}

func (r *Run) done(status Status, outcome Outcome) Event {
	done := Done{Status: status, ExitCode: outcome.ExitCode, Signal: outcome.Signal}
	return Event{RunID: r.id, Body: done}
}

func (r *Run) newScope() *proc.Scope {
	scope := &proc.Scope{Keep: r.session.options.KeepProcesses}
	if ledger := r.session.host.Ledger; ledger != nil {
		scope.Adding = func(tree proc.Tree) error {
			err := ledger.AddTree(r.id, string(tree))
			if err != nil { // Left to itself, the adapter would blame its program.
				r.cancel(&Error{
					Code:    CodeProcessError,
					Message: "The run could not be recorded, so it did not start: " + err.Error() + ".",
					Fix:     "Check Paddock's database: its disk may be full, or its file damaged.",
				})
			}
			return err
		}
	}
	listIn(r.session.host.Ledger, scope, r.id, false)
	return scope
}

func (r *Run) runTurn(ctx context.Context) (_ Outcome, err error) {
	runtime := r.session.runtime
	defer func() {
		if cause := recover(); cause != nil {
			message := fmt.Sprintf("The adapter for %s crashed: %v", runtime.Name, cause)
			err = &Error{Code: CodeProcessError, Message: message}
			r.cancel(err)
		}
	}()
	turn := &Turn{Request: r.request, run: r}
	turn.History = nil
	if turn.NativeID == "" && r.session.can.HistorySeed {
		if turn.History, err = turn.Earlier(ctx); err != nil {
			return Outcome{}, fmt.Errorf("read the earlier messages: %w", err)
		}
	}
	if reader, ok := runtime.Runtime.(ProjectReader); ok && !turn.Trusted {
		project := reader.Project(turn.Setup)
		turn.Trusted = project.Trusted && !r.session.options.Distrusted
		if !turn.Trusted && len(project.Files) > 0 {
			message := "This folder is not trusted, so the run skips " + strings.Join(project.Files, ", ") + "."
			turn.Emit(Notice{Code: NoticeProjectSkipped, Message: message})
		}
	}
	r.warm = r.claimWarm(turn.Request)
	if tools := r.session.options.Tools; tools != nil && !r.session.can.CallsTools {
		if r.warm.tools == nil {
			r.warm.tools, err = serveTools(ctx, tools)
		}
		if err != nil {
			return Outcome{}, fmt.Errorf("serve the attached tools: %w", err)
		}
		defer r.warm.tools.lend(ctx, r)()
		turn.MCPServers = turn.withServer(r.warm.tools.address)
	}
	return runtime.Turn(ctx, turn)
}

// verdict puts why the run was stopped before what the adapter made of that.
func verdict(stopped, err error) (Status, *Error) {
	failure, typed := errors.AsType[*Error](stopped)
	switch {
	case typed && failure.Code == CodeTimeout:
		return StatusTimeout, failure
	case typed:
		return StatusFailed, failure
	case errors.Is(stopped, context.DeadlineExceeded):
		return StatusTimeout, &Error{Code: CodeTimeout, Message: "The run passed its deadline."}
	case stopped != nil:
		return StatusCancelled, nil
	case err == nil:
		return StatusCompleted, nil
	case isSandboxFailure(err):
		return StatusFailed, &Error{Code: CodeSandbox, Message: err.Error()}
	}
	failure, typed = errors.AsType[*Error](err)
	if !typed {
		failure = &Error{Code: CodeTurnFailed, Message: err.Error()}
	}
	return StatusFailed, failure
}

// finish emits what is still owed, and closes the log.
func (r *Run) finish(status Status, failure *Error, outcome Outcome, started time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closing = true
	for _, pending := range r.pending {
		r.settle(pending, withdrawn)
	}
	r.held.release(r.stream.add)
	r.stream.close()
	if outcome.Unresumable {
		r.state.NativeID = r.request.NativeID
		r.log.Save(r.state)
	}
	if failure != nil {
		r.stream.add(Failure{*failure})
	}
	r.silence.Stop()
	r.log.Record(r.done(status, outcome))
	if err := r.log.Close(); err != nil {
		message := r.session.Redact("This run could not be saved in full: " + err.Error())
		r.queue.push(Event{RunID: r.id, Body: Notice{Code: "not_recorded", Message: message}})
	}
	r.result = r.fold(status, outcome, time.Since(started))
}
