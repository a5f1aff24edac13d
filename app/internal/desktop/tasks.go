package desktop

import (
	"context"
	"sync"
)

// A task is a call that takes long, and that the page watches and may cancel. The page
// names it, since its other calls may arrive before the one that starts it.
type task struct {
	stop     func()
	stopped  <-chan struct{}
	codes    chan string
	mu       sync.Mutex
	progress TaskState
	asked    int
}

// A TaskState is what a task has shown so far.
type TaskState struct {
	// Lines are the latest that it printed.
	Lines []string `json:"lines"`
	// Address is the page on which to sign in, once that is known.
	Address string `json:"address"`
	// Question waits for an answer.
	Question *MachineQuestion `json:"question,omitempty"`
}

const keptLines = 200

// tasks are kept until the window closes: a user starts few, and each holds little.
type tasks struct {
	mu     sync.Mutex
	byName map[string]*task
}

func (ts *tasks) named(name string) *task {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.byName == nil {
		ts.byName = map[string]*task{}
	}
	if ts.byName[name] == nil {
		stopped := make(chan struct{})
		stop := sync.OnceFunc(func() { close(stopped) })
		ts.byName[name] = &task{stop: stop, stopped: stopped, codes: make(chan string)}
	}
	return ts.byName[name]
}

// within returns a context that ends when the task is stopped. Stop it when it is over.
func (t *task) within(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		<-t.stopped
		cancel()
	}()
	return ctx
}

func (t *task) addLine(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := t.progress.Lines
	t.progress.Lines = lines[max(0, len(lines)+1-keptLines):]
	t.progress.Lines = append(t.progress.Lines, line)
}

func (t *task) setAddress(address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress.Address = address
}

func (t *task) state() TaskState {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.progress
	state.Lines = append([]string{}, state.Lines...)
	return state
}

// TaskProgress is asked again and again while a task runs.
func (a *API) TaskProgress(_ context.Context, name string) (TaskState, error) {
	return a.tasks.named(name).state(), nil
}

// CancelTask stops one. Its own call then returns.
func (a *API) CancelTask(_ context.Context, name string) (None, error) {
	a.tasks.named(name).stop()
	return None{}, nil
}
