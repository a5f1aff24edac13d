package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/history/blame"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/store"
)

// mostSessionsOfFile is how many are listed beside a file.
const mostSessionsOfFile = 200

// A BlamedFile is a file with the turns that wrote it, and the sessions that changed it.
type BlamedFile struct {
	Lines     []string        `json:"lines"`
	Stretches []blame.Stretch `json:"stretches"`
	// Problem says why it has no lines, as when it has been deleted.
	Problem string `json:"problem,omitempty"`
	// Sessions are the latest of SessionCount.
	Sessions     []history.Session `json:"sessions"`
	SessionCount int               `json:"sessionCount"`
}

// BlameFile reads a file as it is now.
func (a *API) BlameFile(ctx context.Context, path string) (BlamedFile, error) {
	path = workspace.ExpandHome(path)
	ids, err := a.services.Blame.Sessions(ctx, path)
	if err != nil {
		return BlamedFile{}, err
	}
	file := BlamedFile{Lines: []string{}, Stretches: []blame.Stretch{}, SessionCount: len(ids)}
	file.Sessions, err = a.services.History.List(ctx, store.Filter{IDs: ids, Limit: mostSessionsOfFile})
	if err != nil {
		return BlamedFile{}, err
	}
	report, err := a.services.Blame.File(ctx, path, store.Filter{})
	if problem.IsInvalid(err) {
		file.Problem = err.Error()
		return file, nil
	}
	file.Lines = report.Text
	file.Stretches = report.Stretches()
	return file, err
}

// SessionFiles lists the files that a session changed.
func (a *API) SessionFiles(ctx context.Context, sessionID string) ([]blame.SessionFile, error) {
	return a.services.Blame.Files(ctx, sessionID)
}
