package termchat

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

const (
	mostSessions = 1000
	// Up recalls the prompts among the last messages of the last sessions.
	recalledSessions = 20
	recalledMessages = 300
	longestRecalled  = 20 << 10
)

// Stored is the [Library] of the user's store.
type Stored struct{ Services *service.Services }

// Sessions lists the conversations of a folder's repository, newest first. An empty runtimeID means any.
func (s Stored) Sessions(ctx context.Context, runtimeID, dir string) ([]history.Session, error) {
	return s.recent(ctx, runtimeID, dir, mostSessions)
}

func (s Stored) recent(ctx context.Context, runtimeID, dir string, limit int) ([]history.Session, error) {
	filter := store.Filter{Runtime: runtimeID, Root: store.WorkspaceAt(dir).Root, Limit: limit}
	sessions, err := s.Services.History.List(ctx, filter)
	// A scripted shell command, or a run that never reached its agent, has nothing to continue.
	return slices.DeleteFunc(sessions, func(s history.Session) bool {
		return s.Scripted && s.NativeID == "" && s.Usage.Tokens() == 0
	}), err
}

// Find takes a session's id, or its start.
func (s Stored) Find(ctx context.Context, ref string) (history.Session, error) {
	return s.Services.History.Find(ctx, ref)
}

// Prompts reads the history, and keeps no copy: a session that is deleted takes its prompts along.
func (s Stored) Prompts(ctx context.Context, dir string) (prompts []string, _ error) {
	sessions, err := s.recent(ctx, "", dir, recalledSessions)
	if err != nil {
		return nil, err
	}
	for _, session := range sessions {
		if session.Scripted { // What a program passed must not come back as something typed.
			continue
		}
		transcript, err := s.Services.History.Show(ctx, session.ID, store.Page{Limit: recalledMessages})
		if err != nil {
			return nil, err
		}
		for _, m := range slices.Backward(transcript.Messages) {
			isPrompt := m.Role == runtimes.RoleUser && m.Subagent == "" && m.Text != ""
			if isPrompt && len(m.Text) <= longestRecalled && !slices.Contains(prompts, m.Text) {
				prompts = append(prompts, m.Text)
			}
		}
	}
	slices.Reverse(prompts)
	return prompts, nil
}

// MarkRead keeps the window from showing as unread what was seen here.
func (s Stored) MarkRead(ctx context.Context, id string) error {
	return s.Services.History.MarkRead(ctx, id)
}

// Quota returns the windows that were last heard of, and have not reset since.
func (s Stored) Quota(ctx context.Context, runtimeID, account string) (quota runtimes.Quota, _ error) {
	quotas, err := s.Services.History.Quotas(ctx, runtimeID)
	i := slices.IndexFunc(quotas, func(quota history.Quota) bool { return quota.Account == account })
	if err != nil || i < 0 {
		return quota, err
	}
	for _, w := range quotas[i].Windows {
		if w.UsedPercent != nil {
			window := runtimes.QuotaWindow{Minutes: w.Minutes, UsedPercent: *w.UsedPercent, ResetsAt: w.ResetsAt}
			quota.Windows = append(quota.Windows, window)
		}
	}
	return quota, nil
}

// Targets lists the coding agents that are ready, and then the saved agents.
func (s Stored) Targets(ctx context.Context) (targets []Target, _ error) {
	var ids []string
	for _, info := range s.Services.Catalog.List(ctx, s.Services.RuntimesInUse(ctx)...) {
		if info.Capabilities.ModelSelection && !info.NeedsConfig {
			ids = append(ids, info.ID)
		}
	}
	reports, err := s.Services.Doctor.Examine(ctx, health.Exam{}, ids...)
	if err != nil {
		return nil, err
	}
	for _, report := range reports {
		if !report.Available {
			continue
		}
		target := Target{Name: report.ID, Detail: report.Name}
		if report.Inspection != nil && len(report.Inspection.Auth.Items) > 0 {
			target.Detail += " · " + report.Inspection.Auth.Items[0].Payer.Describe()
		}
		targets = append(targets, target)
	}
	agents, err := s.Services.Agents.List(ctx)
	for _, agent := range agents {
		targets = append(targets, savedTarget(agent))
	}
	return targets, err
}

func savedTarget(agent saved.Definition) Target {
	return Target{Name: agent.Name, Detail: "Saved agent, on " + agent.RuntimeID}
}
