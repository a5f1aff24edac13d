package desktop

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A Scope is what the filters of History and Usage choose. Times are as the command takes them.
type Scope struct {
	Runtime string `json:"runtime,omitempty"`
	Project string `json:"project,omitempty"`
	Since   string `json:"since,omitempty"`
	Until   string `json:"until,omitempty"`
	Starred bool   `json:"starred,omitempty"`
}

func (s Scope) filter(limit, offset int) (store.Filter, error) {
	since, sinceErr := timeparse.ParseTime(s.Since, time.Now(), false)
	until, untilErr := timeparse.ParseTime(s.Until, time.Now(), true)
	return store.Filter{
		Runtime: s.Runtime, Project: s.Project, Since: since, Until: until, Starred: s.Starred, Limit: limit, Offset: offset,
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
}) ([]store.Session, error) {
	filter, err := p.filter(p.Limit, p.Offset)
	if err != nil {
		return nil, err
	}
	return a.services.History.List(ctx, filter)
}

// SessionFolders lists the folders in which sessions have worked, each in one spelling.
func (a *API) SessionFolders(ctx context.Context, _ None) ([]string, error) {
	folders, err := a.services.History.Folders(ctx)
	seen := map[string]bool{}
	return slices.DeleteFunc(folders, func(folder string) bool {
		key := store.FolderKey(folder)
		repeated := seen[key]
		seen[key] = true
		return repeated
	}), err
}

// Search finds messages.
func (a *API) Search(ctx context.Context, p struct {
	Scope
	Text  string        `json:"text"`
	Role  runtimes.Role `json:"role,omitempty"`
	Limit int           `json:"limit"`
}) (store.Hits, error) {
	filter, err := p.filter(p.Limit, 0)
	if err != nil {
		return store.Hits{}, err
	}
	return a.services.History.Search(ctx, store.Search{Text: p.Text, Role: p.Role, Filter: filter})
}

// Usage adds up tokens and cost.
func (a *API) Usage(ctx context.Context, scope Scope) (history.Overview, error) {
	filter, err := scope.filter(0, 0)
	if err != nil {
		return history.Overview{}, err
	}
	return a.services.History.Overview(ctx, filter)
}

// Spenders are the sessions that used most, out of Count.
type Spenders struct {
	store.UsageReport
	Count int `json:"count"`
}

// Spenders returns the sessions behind one row of Usage.
func (a *API) Spenders(ctx context.Context, p struct {
	Scope
	By  store.Grouping `json:"by"`
	Key string         `json:"key"`
}) (Spenders, error) {
	const mostShown = 100
	filter, err := p.filter(0, 0)
	if err != nil {
		return Spenders{}, err
	}
	query := store.UsageQuery{By: store.BySession, Filter: filter}
	query.Only.By, query.Only.Key = p.By, p.Key
	report, err := a.services.History.Usage(ctx, query)
	count := len(report.Rows)
	report.Rows = report.Rows[:min(count, mostShown)]
	return Spenders{report, count}, err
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
