package runtimes

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/sandbox"
)

// A Run is one turn of a session. It is safe for concurrent use.
type Run struct {
	id      string
	session *Session
	request Request
	// prompt is the input as the caller gave it.
	prompt  Input
	ctx     context.Context
	cancel  context.CancelCauseFunc
	queue   *queue
	clock   *clock
	silence *time.Timer
	// transforms holds those that the session names, as they were when the run began.
	transforms map[string]sandbox.Code

	accept     func(Input) bool
	acceptOnce sync.Once
	accepting  chan struct{}

	// mu puts events in order, and guards what follows from them.
	mu      sync.Mutex
	stream  *stream
	log     RunLog
	state   SessionState
	pending map[string]*pendingRequest
	gate    toolGate
	held    heldAnswer
	tally   tally
	closing bool
	// planMode is the mode that the user chose when they accepted a plan.
	planMode PermissionMode
	// modelAnswer is kept only where there is a schema to check.
	modelAnswer answer
	// unread holds what Send has passed on, until the agent reads it.
	unread       []sentInput
	promptUnread bool

	ended  chan struct{}
	result Result
}

func newRun(ctx context.Context, cancel context.CancelCauseFunc, s *Session, id string, log RunLog, state SessionState, request Request) *Run {
	r := &Run{
		id: id, session: s, request: request, ctx: ctx, cancel: cancel, log: log, state: state,
		queue: newQueue(), pending: map[string]*pendingRequest{},
		accepting: make(chan struct{}), ended: make(chan struct{}),
	}
	r.stream = newStream(SessionStarted{SessionID: s.ID(), NativeID: state.NativeID, Model: request.Model}, s.redactor, r.publish)
	r.clock = startClock(s.options.Timeout, func() {
		cancel(&Error{Code: CodeTimeout, Message: fmt.Sprintf("The run passed its time-out of %s.", s.options.Timeout), Fix: "Give it a longer time-out."})
	})
	r.silence = time.AfterFunc(longSilence, r.noteSilence)
	return r
}

// ID returns "<session id>:run<N>", counting from 1.
func (r *Run) ID() string { return r.id }

// Events yields the run's events as they happen. Each is yielded once: a loop
// that breaks off leaves the rest for the next loop, or for Wait.
func (r *Run) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for {
			if event, ok := r.queue.pop(); !ok || !yield(event) {
				return
			}
		}
	}
}

// Wait drops the events that are still unread and returns the run's result.
func (r *Run) Wait() Result {
	r.queue.discard()
	<-r.ended
	return r.result
}

// Cancel asks the run to stop and returns at once. The run ends with [Done].
func (r *Run) Cancel() { r.cancel(nil) }

func (r *Run) emit(body Body) { r.emitUnder("", body) }

func (r *Run) emitUnder(parentID string, body Body) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing {
		return
	}
	r.gate.observe(body)
	if parentID != "" {
		r.stream.addUnder(parentID, body)
		return
	}
	if started, ok := body.(SessionStarted); ok && started.NativeID != "" && started.NativeID != r.state.NativeID {
		r.state.NativeID = started.NativeID
		r.log.Save(r.state)
	}
	if delta, ok := body.(TextDelta); ok && delta.Text != "" && len(r.request.Schema) > 0 {
		r.modelAnswer.add(delta)
	}
	if r.session.options.OutputTransform != "" && r.held.takes(body, r.stream.add) {
		r.stream.begin(SessionStarted{})
		r.silence.Reset(longSilence)
		return
	}
	r.stream.add(body)
}

// publish takes the events that the stream lets through. The caller holds mu.
func (r *Run) publish(parentID string, body Body) {
	event := Event{RunID: r.id, ParentID: parentID, Body: body}
	r.log.Record(event)
	r.tally.add(event)
	r.queue.push(event)
	if notice, _ := body.(Notice); notice.Code != NoticeSilent && event.Type() != "session_started" {
		r.silence.Reset(longSilence)
	}
	if budget, cost := r.request.BudgetUSD, r.tally.usage.CostUSD; budget > 0 && cost != nil && *cost > budget {
		r.cancel(&Error{Code: CodeBudget, Message: fmt.Sprintf("The run passed its budget of $%g.", budget), Fix: "Give it a larger budget."})
	}
}

// longSilence is when a run says that it is silent. Some agents retry a failing
// model call for minutes without a word.
const longSilence = 30 * time.Second

func (r *Run) noteSilence() {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closing:
	case r.clock.paused() || r.queue.full(): // It is the run that waits for the user.
		r.silence.Reset(longSilence)
	default:
		r.stream.add(Notice{NoticeSilent, fmt.Sprintf("%s has been silent for %s. It may be waiting for a model or a command.", r.session.runtime.Name, longSilence)})
	}
}

func (r *Run) execute() {
	started := time.Now()
	scope := r.newScope()
	ctx := sandbox.OnCompile(scope.Context(r.ctx), r.noteCompiling)
	outcome, err := r.carryOut(ctx)
	if err == nil && ctx.Err() == nil {
		err = r.checkAnswer()
	}
	if err == nil && ctx.Err() == nil && r.session.options.OutputTransform != "" {
		err = r.transformAnswer(ctx)
	}
	r.clock.stop()
	status, failure := verdict(context.Cause(r.ctx), err)
	if !scope.Keep || r.ctx.Err() != nil {
		scope.Close()
	}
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
				r.cancel(&Error{Code: CodeProcessError, Message: "The run could not be recorded, so it did not start: " + err.Error() + ".", Fix: "Check Paddock's database: its disk may be full, or its file damaged."})
			}
			return err
		}
		scope.Removed = func(tree proc.Tree) { ledger.RemoveTree(string(tree)) }
	}
	return scope
}

func (r *Run) carryOut(ctx context.Context) (_ Outcome, err error) {
	runtime := r.session.runtime
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{Code: CodeProcessError, Message: fmt.Sprintf("The adapter for %s crashed: %v", runtime.Name, cause)}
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
			turn.Emit(Notice{NoticeProjectSkipped, "This folder is not trusted, so the run skips " + strings.Join(project.Files, ", ") + "."})
		}
	}
	if r.session.options.Tools != nil && !r.session.can.CallsTools {
		server, stop, err := r.serveTools(ctx)
		if err != nil {
			return Outcome{}, fmt.Errorf("serve the attached tools: %w", err)
		}
		defer stop()
		turn.MCPServers = turn.withServer(server)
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
	if failure, typed = errors.AsType[*Error](err); !typed {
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
		r.queue.push(Event{RunID: r.id, Body: Notice{"not_recorded", r.session.redactor.String("This run could not be saved in full: " + err.Error())}})
	}
	r.result = r.fold(status, outcome, time.Since(started))
}
