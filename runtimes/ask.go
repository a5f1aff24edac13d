package runtimes

import (
	"cmp"
	"context"
	"fmt"

	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/internal/suggest"
)

var withdrawn = Decision{Kind: RejectOnce, Reason: "The request ended before it was answered.", Automatic: true}

// A pendingRequest stays in the run's table once settled, to keep its id taken.
type pendingRequest struct {
	PermissionRequest
	// action is the request before redaction.
	action rules.Action
	// shown is set if the request became an event.
	shown    bool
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
	if err := r.checkGrant(decision); err != nil {
		return invalid(err)
	}
	if pending.Plan != "" {
		if err := checkChoice("mode", decision.Mode, []PermissionMode{ModeAcceptEdits, ModeAsk}); err != nil {
			return invalid(err)
		}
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
		decided <- Decision{Reason: "Nobody is there to ask for permission.", Automatic: true}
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
	request.AlwaysAsk = request.AlwaysAsk || request.Plan != ""
	standing := r.rulesFor(request)
	action := r.action(request)
	request.Options = optionsFor(request, r.offer(request, standing, action))
	request.Prompt = cmp.Or(request.Prompt, "Allow "+request.ToolName+"?")
	pending := &pendingRequest{
		PermissionRequest: r.stream.redactedRequest(request), action: action, settled: make(chan struct{}),
	}
	r.pending[request.ID] = pending
	r.tally.describe(request.ID, pending.Preview)
	if decision, ok := standing.decide(request, action); ok {
		r.settle(pending, decision)
		return pending, false
	}
	pending.shown = true
	r.stream.add(pending.PermissionRequest)
	return pending, true
}

// optionsFor offers "always" only with a rule.
func optionsFor(request PermissionRequest, rule string) []PermissionOption {
	option := func(kind OptionKind, label string) PermissionOption {
		return PermissionOption{OptionID: string(kind), Kind: kind, Label: label}
	}
	if len(request.Questions) > 0 {
		return []PermissionOption{option(AllowOnce, "Answer"), option(RejectOnce, "Skip")}
	}
	if request.Plan != "" {
		return []PermissionOption{option(AllowOnce, "Accept"), option(RejectOnce, "Keep planning")}
	}
	options := []PermissionOption{option(AllowOnce, "Allow once")}
	if rule != "" {
		always := option(AllowAlways, "Allow always: "+rule)
		always.Rule = rule
		options = append(options, always)
	}
	return append(options, option(RejectOnce, "Deny"), option(RejectAlways, "Deny always"))
}

// settle does nothing to a request that is settled already. The caller holds mu.
func (r *Run) settle(pending *pendingRequest, decision Decision) {
	if !pending.open() {
		return
	}
	decision = pending.complete(decision)
	decision.Mode = r.modeAfter(pending, decision)
	if pending.shown {
		r.stream.add(pending.resolution(decision))
	}
	r.planMode = cmp.Or(decision.Mode, r.planMode)
	if !decision.Allowed() && !decision.isWithdrawal() {
		// A reason that is sent as a message leads to a new try, so each is sent only once.
		for _, other := range r.pending {
			decision.Automatic = decision.Automatic || other.decision.Reason == decision.Reason
		}
		r.stream.add(PermissionDenied{ID: pending.ID, ToolName: pending.ToolName, Reason: decision.Reason})
	}
	pending.decision = decision
	close(pending.settled)
	if len(pending.Questions) == 0 && (decision.Kind == AllowAlways || decision.Kind == RejectAlways) {
		r.remember(pending, decision)
	}
}

// modeAfter returns the mode in which a plan is carried out, or "" if none was accepted.
// The caller holds mu.
func (r *Run) modeAfter(pending *pendingRequest, decision Decision) PermissionMode {
	if pending.Plan == "" || !decision.Allowed() {
		return ""
	}
	if decision.Mode == ModeAsk || decision.Mode == ModeAcceptEdits {
		return decision.Mode
	}
	if mode := r.mode(); mode == ModeAcceptEdits || mode == ModeBypass { // The agent chose to plan.
		return mode
	}
	return ModeAsk
}

func (d Decision) isWithdrawal() bool { return !d.Allowed() && d.Reason == withdrawn.Reason }

// resolution returns the event for a completed decision.
func (p *pendingRequest) resolution(decision Decision) PermissionResolved {
	resolved := PermissionResolved{ID: p.ID, Mode: decision.Mode}
	if !decision.isWithdrawal() {
		resolved.OptionID = string(decision.Kind)
	}
	if decision.Allowed() && len(p.Questions) > 0 {
		resolved.Answers = decision.Answers
	}
	return resolved
}

// complete fills in what a decision leaves out.
func (p *pendingRequest) complete(decision Decision) Decision {
	if len(p.Questions) > 0 && decision.Allowed() && len(decision.Answers) == 0 {
		decision = Decision{Reason: "Nobody is there to answer.", Automatic: true}
	}
	if decision.Kind == AllowAlways {
		decision.Rule = cmp.Or(decision.Rule, p.Rule())
		if decision.Rule == "" {
			decision.Kind = AllowOnce
		}
	}
	if decision.Allowed() {
		return decision
	}
	if decision.Kind != RejectAlways || p.Plan != "" {
		decision.Kind = RejectOnce
	}
	if decision.Reason == "" {
		decision.Automatic = true
		decision.Reason = "The user denied it."
		if len(p.Questions) > 0 {
			decision.Reason = "The user skipped the question."
		} else if p.Plan != "" {
			decision.Reason = "The user did not accept the plan yet. Keep planning."
		}
	}
	return decision
}
