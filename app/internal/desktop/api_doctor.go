package desktop

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Examine checks one runtime, or Paddock itself.
func (a *API) Examine(ctx context.Context, p struct {
	ID string `json:"id"`
	health.Exam
}) (doctor.Report, error) {
	reports, err := a.services.Doctor.Examine(ctx, p.Exam, p.ID)
	if a.isFar { // Keys come along with each run, so a server needs no keyring.
		reports[0].Checks = slices.DeleteFunc(slices.Clone(reports[0].Checks), func(check doctor.Check) bool {
			return check.Reason == doctor.KeyringMissing || check.Reason == doctor.KeyringLocked
		})
	}
	return reports[0], err
}

// Subjects lists what the doctor reports on.
func (a *API) Subjects(ctx context.Context, _ None) ([]health.Subject, error) {
	return a.services.Doctor.Subjects(ctx), nil
}

// Activity says how much an account of an agent has been used.
func (a *API) Activity(ctx context.Context, p AgentAccount) (health.Activity, error) {
	return health.ActivityOf(ctx, a.services.History, p.ID, p.Account)
}

// BugReport words the reports that are on screen for sharing.
func (a *API) BugReport(_ context.Context, reports []doctor.Report) (string, error) {
	return health.BugReport(a.program.Version, reports), nil
}

// Pin makes runs use one install, or the newest if the path is empty.
func (a *API) Pin(ctx context.Context, p struct {
	Runtime string `json:"runtime"`
	Path    string `json:"path"`
}) (None, error) {
	return None{}, a.services.Settings.Set(ctx, saved.ProgramSetting(p.Runtime), p.Path)
}

// Pinned returns the install that is pinned, or "".
func (a *API) Pinned(ctx context.Context, runtime string) (string, error) {
	setting, err := a.services.Settings.Get(ctx, saved.ProgramSetting(runtime))
	return setting.Value, err
}

// LiveRuns lists the live runs of every Paddock.
func (a *API) LiveRuns(ctx context.Context, _ None) ([]runs.LiveRun, error) {
	return a.services.Live.List(ctx)
}

// StopRun cancels a run, or ends what it left running.
func (a *API) StopRun(ctx context.Context, runID string) (None, error) {
	return None{}, a.services.Live.Stop(ctx, runID)
}
