package httpapi

import (
	"encoding/json"
	"iter"
	"net/http"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// Started is a run that a caller has started.
type Started struct {
	Agent   string
	Session *runtimes.Session
	Run     *runtimes.Run
	Input   runtimes.Input
}

func (h *Handler) turn(w http.ResponseWriter, r *http.Request, user string) error {
	var request struct {
		Agent     string          `json:"agent"`
		SessionID string          `json:"sessionId"`
		Input     json.RawMessage `json:"input"`
	}
	if err := h.decode(w, r, &request); err != nil {
		return err
	}
	input, err := inputOf(request.Input)
	if err != nil {
		return err
	}
	var s *session
	if request.SessionID == "" {
		s, err = h.open(r.Context(), request.Agent, user)
	} else {
		s, err = h.sessions.find(request.SessionID, user)
		if err == nil && request.Agent != "" && request.Agent != s.agent {
			err = notFound("session")
		}
	}
	if err != nil {
		return err
	}
	run, err := h.sessions.start(r.Context(), s, input) // The context ends when the caller goes.
	if err != nil {
		return err
	}
	finish := sync.OnceFunc(func() {
		run.Cancel()
		run.Wait()
		h.sessions.finish(s)
	})
	defer finish()
	events := run.Events()
	if h.options.Follow != nil {
		events = h.options.Follow(Started{Agent: s.agent, Session: s.Session, Run: run, Input: input})
	}
	stream(w, events, finish)
	return nil
}

// stream calls finish before it sends "done", so the caller's next turn finds room.
func stream(w http.ResponseWriter, events iter.Seq[runtimes.Event], finish func()) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	encoder := json.NewEncoder(w)
	for event := range events {
		if _, last := event.Body.(runtimes.Done); last {
			finish()
		}
		_ = control.SetWriteDeadline(time.Now().Add(callerTimeout))
		if encoder.Encode(event) != nil {
			return
		}
		_ = control.Flush()
		_ = control.SetWriteDeadline(time.Time{}) // HTTP/2 would end a stream that is silent past it.
	}
}

// onRun decodes a request, and acts on the caller's run whose id it holds.
func (h *Handler) onRun(
	w http.ResponseWriter, r *http.Request, user string, request any, id *string, act func(*runtimes.Run) error,
) error {
	if err := h.decode(w, r, request); err != nil {
		return err
	}
	run, err := h.sessions.findRun(*id, user)
	if err == nil {
		err = act(run)
	}
	if err != nil {
		return err
	}
	return answer(w, http.StatusOK, tools.Response{OK: true})
}

func (h *Handler) cancel(w http.ResponseWriter, r *http.Request, user string) error {
	var request struct {
		RunID string `json:"runId"`
	}
	return h.onRun(w, r, user, &request, &request.RunID, func(run *runtimes.Run) error {
		run.Cancel()
		return nil
	})
}

func (h *Handler) permission(w http.ResponseWriter, r *http.Request, user string) error {
	if !h.options.RemoteApprovals {
		return refuse(http.StatusForbidden, tools.CodeUnauthorized,
			"The server was started without remote approvals.")
	}
	var request struct {
		RunID    string              `json:"runId"`
		ID       string              `json:"id"`
		OptionID runtimes.OptionKind `json:"optionId"`
		Reason   string              `json:"reason"`
		Answers  map[string][]string `json:"answers"`
	}
	return h.onRun(w, r, user, &request, &request.RunID, func(run *runtimes.Run) error {
		decision := runtimes.Decision{Kind: request.OptionID, Reason: request.Reason, Answers: request.Answers}
		return run.Answer(request.ID, decision)
	})
}

func (h *Handler) send(w http.ResponseWriter, r *http.Request, user string) error {
	var request struct {
		RunID string          `json:"runId"`
		Input json.RawMessage `json:"input"`
	}
	return h.onRun(w, r, user, &request, &request.RunID, func(run *runtimes.Run) error {
		input, err := inputOf(request.Input)
		if err != nil {
			return err
		}
		return run.Send(r.Context(), input)
	})
}
