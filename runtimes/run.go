package runtimes

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/paddock-app/paddock/sandbox"
)

// A Run is one turn of a session. It is safe for concurrent use.
type Run struct {
	id      string
	number  int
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
	// noted is set if the prompt carries the observer's note.
	noted bool

	// These belong to the goroutine that executes the run.
	warm        *warmEntry
	offeredWarm bool

	accept     func(Input) bool
	acceptOnce sync.Once
	accepting  chan struct{}

	// mu puts events in order, and guards what follows from them.
	mu sync.Mutex
	// startsBy is set while the agent is starting. See [Turn.Starting].
	startsBy time.Time
	stream   *stream
	log      RunLog
	state    SessionState
	pending  map[string]*pendingRequest
	gate     toolGate
	held     heldAnswer
	tally    tally
	closing  bool
	// follow is the observer's, or nil.
	follow func(Event)
	// planMode is the mode that the user chose when they accepted a plan.
	planMode PermissionMode
	// modelAnswer is kept only where there is a schema to check.
	modelAnswer answer
	// unread holds what Send has passed on, until the agent reads it.
	unread       []preparedInput
	promptUnread bool

	ended  chan struct{}
	result Result
}

func (s *Session) newRun(ctx context.Context, cancel context.CancelCauseFunc, log RunLog, request Request) *Run {
	state := log.State()
	request.NativeID = state.NativeID
	request.LastDir = state.LastDir
	if s.options.Fork && state.NativeID == s.options.NativeID {
		request.Fork = true
		request.ForkBefore = s.options.ForkBefore
	}
	r := &Run{
		id: fmt.Sprintf("%s:run%d", s.ID(), state.Runs), number: state.Runs, session: s, request: request,
		ctx: ctx, cancel: cancel, log: log, state: state,
		queue: newQueue(), pending: map[string]*pendingRequest{},
		accepting: make(chan struct{}), ended: make(chan struct{}),
	}
	start := SessionStarted{SessionID: s.ID(), NativeID: state.NativeID, Model: request.Model}
	r.stream = newStream(start, s.redactor, r.publish)
	r.clock = startClock(s.options.Timeout, func() {
		message := fmt.Sprintf("The run passed its time-out of %s.", s.options.Timeout)
		cancel(&Error{Code: CodeTimeout, Message: message, Fix: "Give it a longer time-out."})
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

func (r *Run) emitAll(notices []Notice) {
	for _, notice := range notices {
		r.emit(notice)
	}
}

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
	if r.follow != nil {
		r.follow(event)
	}
	r.queue.push(event)
	if notice, _ := body.(Notice); notice.Code != NoticeSilent && event.Type() != "session_started" {
		r.silence.Reset(longSilence)
	}
	budget := r.request.BudgetUSD
	if cost := r.tally.usage.CostUSD; cost != nil && budget > 0 && *cost > budget {
		message := fmt.Sprintf("The run passed its budget of $%g.", budget)
		r.cancel(&Error{Code: CodeBudget, Message: message, Fix: "Give it a larger budget."})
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
	case time.Now().Before(r.startsBy):
		r.silence.Reset(longSilence)
	default:
		const format = "%s has been silent for %s. It may be waiting for a model or a command."
		r.stream.add(Notice{Code: NoticeSilent, Message: fmt.Sprintf(format, r.session.runtime.Name, longSilence)})
	}
}
