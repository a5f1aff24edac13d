package httpapi

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// maxSessions bounds the table. Past it, the session that has been idle longest goes.
const maxSessions = 1000

// sessions holds what callers have started. Nothing else can be reached by its id.
type sessions struct {
	maxRuns  int
	finished sync.WaitGroup

	mu      sync.Mutex
	byID    map[string]*session
	running int
	closed  bool
}

type session struct {
	*runtimes.Session
	agent, user string

	// The table's mu guards these.
	run  *runtimes.Run
	busy bool
	used time.Time
}

func (t *sessions) find(id, user string) (*session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.byID[id]; s != nil && s.user == user {
		return s, nil
	}
	return nil, notFound("session")
}

// findRun knows each session's latest run.
func (t *sessions) findRun(id, user string) (*runtimes.Run, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	sessionID, _, _ := strings.Cut(id, ":run")
	if s := t.byID[sessionID]; s != nil && s.user == user && s.run.ID() == id {
		return s.run, nil
	}
	return nil, notFound("run")
}

// start keeps the session from its first run on. Call finish when the run has ended.
// The table is not locked meanwhile, so a slow transform or keyring keeps no cancel waiting.
func (t *sessions) start(ctx context.Context, s *session, input runtimes.Input) (*runtimes.Run, error) {
	if err := t.reserve(s); err != nil {
		return nil, err
	}
	run, err := s.Run(ctx, input)
	if err != nil {
		t.finish(s)
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.run, t.byID[s.ID()] = run, s
	if t.closed {
		run.Cancel()
	}
	return run, nil
}

func (t *sessions) reserve(s *session) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.closed:
		return runtimes.ErrClosed
	case s.busy:
		return runtimes.ErrBusy
	case t.running >= t.maxRuns:
		message := fmt.Sprintf("The server is at its limit of %d runs at once.", t.maxRuns)
		return &refusal{status: http.StatusTooManyRequests, code: codeRateLimited, message: message}
	}
	s.busy = true
	t.running++
	t.finished.Add(1)
	return nil
}

func (t *sessions) finish(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.finished.Done()
	s.busy, s.used = false, time.Now()
	t.running--
	if len(t.byID) > maxSessions {
		idle := slices.DeleteFunc(slices.Collect(maps.Values(t.byID)), func(s *session) bool { return s.busy })
		oldest := slices.MinFunc(idle, func(a, b *session) int { return a.used.Compare(b.used) })
		delete(t.byID, oldest.ID())
		oldest.Close()
	}
}

// close cancels the runs and not their sessions, so that each caller still reads "done".
func (t *sessions) close() {
	t.mu.Lock()
	t.closed = true
	for _, s := range t.byID {
		s.run.Cancel()
	}
	t.mu.Unlock()
	t.finished.Wait()
}
