package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/link"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
)

// placeTargets gives the targets on other machines their folders, and what the flags say of trust.
func placeTargets(r *compare.Request, farDirs []string) error {
	for i := range r.Targets {
		r.Targets[i].Trust, r.Targets[i].AskTrust = r.Spec.Trust, r.Spec.AskTrust
	}
	for _, given := range farDirs {
		machine, dir, _ := strings.Cut(given, "=")
		used := false
		for i, target := range r.Targets {
			if target.Machine != "" && strings.EqualFold(target.Machine, machine) {
				r.Targets[i].Dir = dir
				used = true
			}
		}
		if !used || dir == "" {
			return problem.Invalidf("--machine-cwd takes NAME=PATH, for a machine that a target names as TARGET@NAME")
		}
	}
	return nil
}

// prepareAsking asks about each machine's folder by itself, and notes the answers in the request's targets.
func prepareAsking(ctx context.Context, s *service.Services, p *person, r compare.Request) (compare.Plan, error) {
	for {
		plan, err := s.Comparisons.Prepare(ctx, r)
		untrusted, ok := errors.AsType[*compare.FarTrustError](err)
		if !ok {
			return plan, err
		}
		p.screen.line(printable(untrusted.Error()))
		trusts := p.confirms(ctx, "Trust this folder?")
		for i, target := range r.Targets {
			if target.Machine == untrusted.Target.Machine {
				r.Targets[i].Trust, r.Targets[i].AskTrust = trusts, false
			}
		}
	}
}

// connectAsking lets ssh ask its questions, if there is a terminal. The first call to the
// machine reports a failure.
func (c *cli) connectAsking(ctx context.Context, s *service.Services, name string) {
	if name == "" || !c.err.terminal {
		return
	}
	machine, err := s.Machines.Get(ctx, name)
	if err != nil {
		return
	}
	connecting, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	if c.needsAnswer(machine.Connect(connecting, machines.Dialogue{})) {
		_ = machine.Connect(ctx, machines.Dialogue{Prompter: link.Terminal})
	}
}

// connectEntries is connectAsking for the machines of a comparison.
func (c *cli) connectEntries(ctx context.Context, s *service.Services, ref string) {
	names, _ := s.Comparisons.MachinesOf(ctx, ref) // The command looks it up next.
	for _, name := range names {
		c.connectAsking(ctx, s, name)
	}
}

// syncEntries brings the entries' sessions here, as far as that is quick.
func syncEntries(ctx context.Context, s *service.Services, comparison compare.Comparison) {
	ctx, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	names, _ := s.Comparisons.MachinesOf(ctx, comparison.ID)
	for _, name := range names {
		_, _ = s.History.SyncMachine(ctx, name, nil) // The next sync goes on from there.
	}
}
