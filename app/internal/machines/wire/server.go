package wire

import (
	"bufio"
	"context"
	"io"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
)

// A Server runs the calls of one near process, over one connection after another.
type Server struct {
	methods Methods
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu     sync.Mutex
	out    *outbox
	heard  time.Time
	ledger ledger
	calls  map[int64]*served
}

type served struct {
	cancel context.CancelFunc
	// reply is nil while the call runs.
	reply *reply
}

// NewServer returns a server that has no connection yet.
func NewServer(ctx context.Context, methods Methods) *Server {
	s := &Server{methods: methods, heard: time.Now(), calls: map[int64]*served{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// Serve takes a connection in place of the last, after its greetings, and returns when it
// ends. The calls go on. After a goodbye it is left open until [Server.HangUp].
func (s *Server) Serve(in *bufio.Reader, stream io.WriteCloser) {
	out := newOutbox(stream, func() any { return reply{} })
	s.mu.Lock()
	if s.out != nil {
		s.out.close()
	}
	s.out = out
	s.mu.Unlock()
	for {
		var r request
		if readLine(in, 2*MaxMessageBytes, &r) != nil {
			out.close()
			return
		}
		if r.Method == methodBye {
			s.cancel()
			return
		}
		s.take(r)
	}
}

func (s *Server) take(r request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = time.Now()
	if r.Last >= s.ledger.Last {
		s.ledger = r.ledger
	}
	for id, call := range s.calls {
		if r.isOver(id) {
			call.cancel()
			delete(s.calls, id)
		}
	}
	isBeat := r.ID == 0
	if isBeat || s.ledger.isOver(r.ID) || s.ctx.Err() != nil {
		return
	}
	call := s.calls[r.ID]
	if call == nil {
		s.start(r)
	} else if call.reply != nil { // The near side has sent the call again, so it lacks the reply.
		s.out.send(call.reply)
	}
}

func (s *Server) start(r request) {
	ctx, cancel := context.WithCancel(saved.WithBrought(s.ctx, r.Brought))
	call := &served{cancel: cancel}
	s.calls[r.ID] = call
	id, method, params := r.ID, r.Method, r.Params
	s.working.Go(func() {
		result, err := s.methods.Call(ctx, method, params)
		cancel()
		if isTooLarge(result, envelopeBytes) {
			result, err = nil, errTooLarge
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		call.cancel = func() {} // This lets go of the context, which holds the call's keys.
		call.reply = &reply{ID: id, Result: result, Error: runs.ForRemote(err)}
		s.out.send(call.reply)
	})
}

// Done is closed when the near side has said goodbye, or the server's context has ended.
func (s *Server) Done() <-chan struct{} { return s.ctx.Done() }

// Silence is how long the near side has not been heard.
func (s *Server) Silence() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.heard)
}

// Stop cancels the calls, and waits for them.
func (s *Server) Stop() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.working.Wait()
}

// HangUp closes the connection.
func (s *Server) HangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out != nil {
		s.out.close()
	}
}
