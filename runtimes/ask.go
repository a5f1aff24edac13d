package runtimes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/suggest"
)

var withdrawn = Decision{Kind: RejectOnce, Reason: "The request ended before it was answered."}

// A pendingRequest stays in the run's table once settled, to keep its id taken.
type pendingRequest struct {
	PermissionRequest
	decision Decision
	settled  chan struct{}
}

func (p *pendingRequest) open() bool { return p.decision.Kind == "" }

// Answer decides the [PermissionRequest] with this id. The first decision wins,
// whether it comes from here or from [Options.OnPermission].
func (r *Run) Answer(id string, decision Decision) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	pending := r.pending[id]
	if pending == nil || !pending.open() {
		return ErrTooLate
	}
	var offered []OptionKind
	for _, option := range pending.Options {
		offered = append(offered, option.Kind)
	}
	if err := suggest.Check("option", cmp.Or(decision.Kind, RejectOnce), offered); err != nil {
		return invalid(err)
	}
	r.settle(pending, decision)
	return nil
}

func (r *Run) ask(ctx context.Context, request PermissionRequest) Decision {
	pending, asked := r.raise(request)
	if !asked {
		return pending.decision
	}
	r.clock.pause()
	defer r.clock.resume()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	decided := make(chan Decision, 1)
	if decide := r.session.options.OnPermission; decide != nil {
		// The run does not wait for this goroutine, so the callback may close the session.
		go func() { decided <- decide(ctx, pending.PermissionRequest) }()
	} else {
		decided <- Decision{Reason: "Nobody is there to ask for permission."}
	}
	decision := withdrawn
	select {
	case decision = <-decided:
	case <-pending.settled:
	case <-ctx.Done():
	case <-r.ctx.Done():
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.settle(pending, decision)
	return pending.decision
}

// raise emits the request, unless an earlier decision covers it.
func (r *Run) raise(request PermissionRequest) (_ *pendingRequest, asked bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing {
		return &pendingRequest{decision: withdrawn}, false
	}
	request.ID = cmp.Or(request.ToolID, "request")
	for n := 2; r.pending[request.ID] != nil; n++ {
		request.ID = fmt.Sprintf("%s#%d", cmp.Or(request.ToolID, "request"), n)
	}
	request.Options = optionsFor(request)
	request.Prompt = cmp.Or(request.Prompt, "Allow "+request.ToolName+"?")
	pending := &pendingRequest{PermissionRequest: r.stream.redactedRequest(request), settled: make(chan struct{})}
	r.pending[request.ID] = pending
	if decision, ok := r.standing(request); ok {
		r.settle(pending, decision)
		return pending, false
	}
	r.stream.add(pending.PermissionRequest)
	return pending, true
}

func optionsFor(request PermissionRequest) []PermissionOption {
	option := func(kind OptionKind, label string) PermissionOption {
		return PermissionOption{string(kind), kind, label}
	}
	if len(request.Questions) > 0 {
		return []PermissionOption{option(AllowOnce, "Answer"), option(RejectOnce, "Skip")}
	}
	return []PermissionOption{
		option(AllowOnce, "Allow once"), option(AllowAlways, "Allow always"),
		option(RejectOnce, "Deny"), option(RejectAlways, "Deny always"),
	}
}

// standing returns the decision that already holds for the request's tool.
func (r *Run) standing(request PermissionRequest) (Decision, bool) {
	names := func(tool string) bool { return strings.EqualFold(tool, request.ToolName) }
	switch kind := r.state.Standing[request.ToolName]; {
	case len(request.Questions) > 0:
		return Decision{}, false
	case kind == RejectAlways:
		return Decision{Kind: RejectOnce, Reason: "The user has denied this tool for the session."}, true
	default:
		return Decision{Kind: AllowOnce}, kind == AllowAlways || slices.ContainsFunc(r.request.AllowedTools, names)
	}
}

// settle does nothing to a request that is settled already. The caller holds mu.
func (r *Run) settle(pending *pendingRequest, decision Decision) {
	if !pending.open() {
		return
	}
	isQuestion := len(pending.Questions) > 0
	if isQuestion && decision.Allowed() && len(decision.Answers) == 0 {
		decision = Decision{Reason: "Nobody is there to answer."}
	}
	if !decision.Allowed() {
		if decision.Kind != RejectAlways {
			decision.Kind = RejectOnce
		}
		decision.Reason = cmp.Or(decision.Reason, "The user denied it.")
		r.stream.add(PermissionDenied{pending.ID, pending.ToolName, decision.Reason})
	}
	pending.decision = decision
	close(pending.settled)
	if !isQuestion && (decision.Kind == AllowAlways || decision.Kind == RejectAlways) {
		r.remember(pending.ToolName, decision.Kind)
	}
}

// remember also settles what the same tool is asking at this moment.
func (r *Run) remember(tool string, kind OptionKind) {
	standing := map[string]OptionKind{}
	maps.Copy(standing, r.state.Standing)
	standing[tool] = kind
	r.state.Standing = standing
	r.log.Save(r.state)
	for _, other := range r.pending {
		if decision, ok := r.standing(other.PermissionRequest); ok {
			r.settle(other, decision)
		}
	}
}
