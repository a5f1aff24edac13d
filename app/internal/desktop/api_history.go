package desktop

import (
	"context"
	"errors"
	"time"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// A Scope is what the filters of History and Usage choose. Times are as the command takes them.
type Scope struct {
	Runtime string `json:"runtime,omitempty"`
	// Machine is a machine's name, or "local".
	Machine string `json:"machine,omitempty"`
	Project string `json:"project,omitempty"`
	Since   string `json:"since,omitempty"`
	Until   string `json:"until,omitempty"`
	Starred bool   `json:"starred,omitempty"`
}

func (s Scope) filter(limit, offset int) (store.Filter, error) {
	since, sinceErr := timeparse.ParseTime(s.Since, time.Now(), false)
	until, untilErr := timeparse.ParseTime(s.Until, time.Now(), true)
	return store.Filter{
		Runtime: s.Runtime, Project: s.Project, Since: since, Until: until, Starred: s.Starred,
		Machine: s.Machine, Limit: limit, Offset: offset,
	}, errors.Join(sinceErr, untilErr)
}

// ParsePeriod reads what was typed in the time picker.
func (a *API) ParsePeriod(_ context.Context, text string) (timeparse.Period, error) {
	return timeparse.ParsePeriod(text, time.Now())
}

// SyncState says what the import is doing. Changes to it are pushed.
func (a *API) SyncState(context.Context, None) (history.SyncState, error) {
	return a.follower.State(), nil
}

// CountSessions returns how many there are in a scope.
func (a *API) CountSessions(ctx context.Context, scope Scope) (int, error) {
	filter, err := scope.filter(0, 0)
	if err != nil {
		return 0, err
	}
	return a.services.History.Count(ctx, filter)
}

// ListSessions returns a page of those in a scope, the latest first.
func (a *API) ListSessions(ctx context.Context, p struct {
	Scope
	Limit  int `json:"limit"`
	Offset int `json:"offset"`
}) ([]history.Session, error) {
	filter, err := p.filter(p.Limit, p.Offset)
	if err != nil {
		return nil, err
	}
	return a.services.History.List(ctx, filter)
}

// SessionFolders lists the roots in which sessions have worked.
func (a *API) SessionFolders(ctx context.Context, _ None) ([]string, error) {
	return a.services.History.Roots(ctx)
}

// HistoryMachines lists the other machines that are saved, or that sessions have come from.
func (a *API) HistoryMachines(ctx context.Context, _ None) ([]string, error) {
	return a.services.History.Machines(ctx)
}

// Search finds messages.
func (a *API) Search(ctx context.Context, p struct {
	Scope
	Text        string        `json:"text"`
	Role        runtimes.Role `json:"role,omitempty"`
	Limit       int           `json:"limit"`
	ByRelevance bool          `json:"byRelevance,omitempty"`
	PerSession  int           `json:"perSession,omitempty"`
}) (history.Hits, error) {
	filter, err := p.filter(p.Limit, 0)
	if err != nil {
		return history.Hits{}, err
	}
	return a.services.History.Search(ctx, store.Search{
		Text: p.Text, Role: p.Role, Filter: filter, ByRelevance: p.ByRelevance, PerSession: p.PerSession,
	})
}

// FindInSession returns the ids of a session's messages that match, in order.
func (a *API) FindInSession(ctx context.Context, p struct {
	SessionID string `json:"sessionId"`
	Text      string `json:"text"`
}) ([]string, error) {
	found, err := a.services.History.Search(ctx, store.Search{Text: p.Text, Session: p.SessionID})
	ids := make([]string, len(found.Hits))
	for i, hit := range found.Hits {
		ids[i] = hit.MessageID
	}
	return ids, err
}

// Usage adds up tokens and cost.
func (a *API) Usage(ctx context.Context, scope Scope) (history.Overview, error) {
	filter, err := scope.filter(0, 0)
	if err != nil {
		return history.Overview{}, err
	}
	return a.services.History.Overview(ctx, filter)
}

// ToolUses counts the tool calls in a scope, and their failures.
func (a *API) ToolUses(ctx context.Context, scope Scope) ([]history.ToolUse, error) {
	filter, err := scope.filter(0, 0)
	if err != nil {
		return nil, err
	}
	return a.services.History.Tools(ctx, filter)
}

// Budget returns nil if no monthly budget is set.
func (a *API) Budget(ctx context.Context, _ None) (*history.Budget, error) {
	return a.services.History.Budget(ctx)
}

// TopSessions returns the sessions behind one row of Usage.
func (a *API) TopSessions(ctx context.Context, p struct {
	Scope
	By  usage.Grouping `json:"by"`
	Key string         `json:"key"`
}) (history.TopSessions, error) {
	filter, err := p.filter(0, 0)
	if err != nil {
		return history.TopSessions{}, err
	}
	return a.services.History.TopSessions(ctx, filter, usage.Slice{By: p.By, Key: p.Key})
}

// Quotas returns what is known of the subscriptions' usage limits.
func (a *API) Quotas(ctx context.Context, _ None) ([]history.Quota, error) {
	return a.services.History.Quotas(ctx, "")
}

// HistorySources reports on where history comes from.
func (a *API) HistorySources(ctx context.Context, _ None) (history.SourceReport, error) {
	return a.services.History.Sources(ctx)
}

// AddHome reads another home folder too.
func (a *API) AddHome(ctx context.Context, dir string) (None, error) {
	defer a.follower.Restart()
	return None{}, a.services.History.AddHome(ctx, dir)
}

// RemoveHome stops reading one.
func (a *API) RemoveHome(ctx context.Context, dir string) (None, error) {
	defer a.follower.Restart()
	return None{}, a.services.History.RemoveHome(ctx, dir)
}

// ExcludeSource stops imports from a runtime or a folder, and says what is stored from there.
func (a *API) ExcludeSource(ctx context.Context, what string) (history.Exclusion, error) {
	a.follower.Close() // An import that is under way knows nothing of this.
	defer a.follower.Restart()
	return a.services.History.Exclude(ctx, what)
}

// DeleteExcluded removes the sessions that ExcludeSource has counted.
func (a *API) DeleteExcluded(ctx context.Context, what string) (None, error) {
	a.follower.Close()
	defer a.follower.Restart()
	return None{}, a.services.History.DeleteExcluded(ctx, what)
}

// IncludeSource takes an exclusion back.
func (a *API) IncludeSource(ctx context.Context, what string) (None, error) {
	defer a.follower.Restart()
	return None{}, a.services.History.Include(ctx, what)
}
