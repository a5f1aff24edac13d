package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
)

// What a run can do at a usage limit, besides handing over to a target.
const (
	LimitFail = saved.LimitFail
	LimitWait = saved.LimitWait
)

// afterLimit is what follows a run that has spent its quota. The zero value is nothing.
type afterLimit struct {
	waits bool
	// budget is what is left of the run's, for the work that goes on. It is 0 if there was none.
	budget float64
	// handover is the spec of a new session, whose prompt is digest.
	handover *Spec
	digest   string
	// sentence tells the user which of those it is, and refusal why it is neither.
	sentence, refusal string
}

// OnLimitWithoutHandover returns the user's setting, for a run that must stay with its agent.
func (l Launcher) OnLimitWithoutHandover(ctx context.Context) (string, error) {
	setting, err := l.settings.OnLimit(ctx)
	if setting.Choice == LimitWait {
		return LimitWait, err
	}
	return LimitFail, err
}

func (l Launcher) afterLimit(
	ctx context.Context, t *turn, widest runtimes.PermissionMode, result runtimes.Result,
) afterLimit {
	if result.Error == nil || !result.Error.QuotaSpent || ctx.Err() != nil {
		return afterLimit{}
	}
	setting, err := l.settings.OnLimit(ctx)
	choice := cmp.Or(t.spec.OnLimit, setting.Choice, LimitFail)
	budget, spent := BudgetLeft(t.spec.Options.BudgetUSD, result.Usage)
	switch {
	case err != nil:
		return afterLimit{refusal: problem.Advise(err).Error()}
	case choice == LimitFail:
		return afterLimit{}
	case spent:
		return afterLimit{refusal: "The budget is spent, so the work does not go on."}
	case choice == LimitWait:
		until := retryTime(result.Error.ResetsAt).Local().Format("Mon 15:04")
		sentence := "Waiting for the usage limit to reset, until " + until + "."
		return afterLimit{waits: true, budget: budget, sentence: sentence}
	}
	// To name a target for this very run is to choose its bill. A setting may be months old.
	next, err := l.handOver(ctx, t, widest, choice, t.spec.OnLimit != "" || setting.Billed)
	if err != nil {
		return afterLimit{refusal: "The work was not handed over: " + problem.Advise(err).Error() + "."}
	}
	next.handover.Options.BudgetUSD = budget
	return next
}

// BudgetLeft takes what has been used from a budget, where 0 is no budget.
func BudgetLeft(budget float64, used runtimes.Usage) (left float64, spent bool) {
	if budget == 0 || used.CostUSD == nil {
		return budget, false
	}
	left = budget - *used.CostUSD
	return left, left <= 0
}

func (l Launcher) handOver(
	ctx context.Context, t *turn, widest runtimes.PermissionMode, target string, mayBill bool,
) (afterLimit, error) {
	from, given := t.spec, t.spec.Options
	handoff, err := l.history.Handoff(ctx, given.ID)
	if err != nil {
		return afterLimit{}, err
	}
	// A model, a persona, a config and keys are the first agent's own.
	spec, err := l.Identify(ctx, Spec{
		Target: target, APIs: from.APIs, History: from.History,
		Origin:       Origin{SessionID: given.ID, Kind: store.Handoff, Unattended: true},
		OnPermission: from.OnPermission, OnLimit: LimitFail, Chat: from.Chat,
		Options: runtimes.Options{
			Label: given.Label, Interactive: given.Interactive, Dir: given.Dir, ExtraDirs: given.ExtraDirs,
			Env: given.Env, ProjectEnv: given.ProjectEnv, MCPServers: given.MCPServers,
			SystemPrompt: t.options.SystemPrompt, Schema: given.Schema,
			AllowedTools: given.AllowedTools, OnlyTools: given.OnlyTools,
			Timeout: given.Timeout, BudgetUSD: given.BudgetUSD, MaxTurns: given.MaxTurns,
		},
	})
	if err != nil {
		return afterLimit{}, err
	}
	if spec.Runtime == from.Runtime && spec.Agent == from.Agent {
		return afterLimit{}, fmt.Errorf("%s is the agent that has reached its limit", target)
	}
	plan, err := l.Prepare(ctx, spec)
	if err != nil {
		return afterLimit{}, err
	}
	spec.Options.PermissionMode, err = noWiderMode(widest, plan)
	if err != nil {
		return afterLimit{}, fmt.Errorf("%s %w", target, err)
	}
	payer := l.payerOf(ctx, plan.RuntimeID, plan.Options)
	if !mayBill && payer != doctor.Subscription && !isBilled(l.payerOf(ctx, from.Runtime, t.options)) {
		return afterLimit{}, fmt.Errorf(`%s is not on a subscription. To allow that, run "paddock config set %s true"`,
			target, saved.SettingOnLimitBilled)
	}
	return afterLimit{
		handover: &spec, digest: handoff.Digest + "\n\n" + handoff.Instruction,
		sentence: fmt.Sprintf("Handing over to %s. %s.", target, payer.Describe()),
	}, nil
}

// byWidth orders the permission modes from the narrowest.
var byWidth = []runtimes.PermissionMode{
	runtimes.ModePlan, runtimes.ModeAsk, runtimes.ModeAcceptEdits, runtimes.ModeBypass,
}

// noWiderMode returns the widest of a target's modes that allows no more than the mode in
// force, nor than one that the target has as a saved agent.
func noWiderMode(inForce runtimes.PermissionMode, target Plan) (runtimes.PermissionMode, error) {
	if len(target.can.PermissionModes) == 0 {
		if target.can.Workspace && inForce != runtimes.ModeBypass {
			return "", errors.New("acts without asking")
		}
		return "", nil
	}
	widest := slices.Index(byWidth, cmp.Or(inForce, runtimes.ModeAsk))
	if own := slices.Index(byWidth, target.ownMode); own >= 0 {
		widest = min(widest, own)
	}
	for _, mode := range slices.Backward(byWidth[:widest+1]) {
		if slices.Contains(target.can.PermissionModes, mode) {
			return mode, nil
		}
	}
	return "", fmt.Errorf("has no permission mode as narrow as %s", byWidth[widest])
}

func (l Launcher) payerOf(ctx context.Context, runtimeID string, opts runtimes.Options) doctor.Payer {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	opts.Dir = ""
	report, err := doctor.Examine(ctx, l.registry, runtimeID, doctor.Options{Run: opts})
	if err != nil || report.Inspection == nil || len(report.Inspection.Auth.Items) == 0 {
		return doctor.UnknownPayer
	}
	return report.Inspection.Auth.Items[0].Payer
}

func isBilled(payer doctor.Payer) bool {
	return payer != doctor.Subscription && payer != doctor.UnknownPayer
}
