package runs

import (
	"context"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// StatusWaiting is that of a live run that waits for an answer, or for a usage limit to reset.
const StatusWaiting runtimes.Status = "waiting"

const (
	waitsForAnswer = "answer"
	waitsForLimit  = "limit"

	// listTimeout lists the run of a suspended keeper as the store has it.
	listTimeout = 2 * time.Second
)

// A LiveRun is a run that goes on, or whose background jobs do, with its processes.
type LiveRun struct {
	ID        string          `json:"runId"`
	SessionID string          `json:"sessionId"`
	Title     string          `json:"title"`
	Runtime   string          `json:"runtime"`
	Dir       string          `json:"cwd"`
	Status    runtimes.Status `json:"status"`
	// WaitsFor is "answer" or "limit", with the Pending requests or the time of the reset.
	WaitsFor  string                       `json:"waitsFor,omitempty"`
	Pending   []runtimes.PermissionRequest `json:"pending,omitempty"`
	ResetsAt  *time.Time                   `json:"resetsAt,omitempty"`
	StartedAt time.Time                    `json:"startedAt"`
	Label     string                       `json:"label,omitempty"`
	// Model, Effort and PermissionMode are as they were asked for.
	Model          string                  `json:"model,omitempty"`
	Effort         string                  `json:"effort,omitempty"`
	PermissionMode runtimes.PermissionMode `json:"permissionMode,omitempty"`
	Usage          runtimes.Usage          `json:"usage"`
	Processes      []proc.Stats            `json:"processes"`
	CPUPercent     float64                 `json:"cpuPercent"`
	MemoryBytes    uint64                  `json:"memoryBytes"`

	trees []proc.Tree
}

func (r LiveRun) goesOn() bool { return r.Status == store.StatusRunning || r.Status == StatusWaiting }

// List takes a moment, to measure CPU use.
func (l Live) List(ctx context.Context) ([]LiveRun, error) {
	runs, err := l.liveRuns(ctx)
	var trees []proc.Tree
	for _, run := range runs {
		trees = append(trees, run.trees...)
	}
	stats := proc.Measure(ctx, trees)
	listed := []LiveRun{}
	for _, run := range runs {
		for _, tree := range run.trees {
			run.Processes = append(run.Processes, stats[tree]...)
		}
		for _, p := range run.Processes {
			run.CPUPercent += p.CPUPercent
			run.MemoryBytes += p.MemoryBytes
		}
		if run.goesOn() || len(run.Processes) > 0 {
			listed = append(listed, run)
		}
	}
	return listed, err
}

// liveRuns adds what the keepers know to what the store does.
func (l Live) liveRuns(ctx context.Context) ([]LiveRun, error) {
	stored, err := l.store.LiveRuns(ctx)
	if err != nil {
		return nil, err
	}
	states := map[string]State{}
	for _, s := range l.statuses(ctx) {
		if !s.State.waitsForReset() {
			states[s.RunID] = s.State
			continue
		}
		last, err := l.lastRun(ctx, s.SessionID)
		if err != nil {
			continue // It was deleted meanwhile.
		}
		states[last.ID] = s.State
		if !slices.ContainsFunc(stored, func(run store.Run) bool { return run.ID == last.ID }) {
			stored = append(stored, last)
		}
	}
	var runs []LiveRun
	for _, run := range stored {
		session, _ := l.store.Session(ctx, run.SessionID) // Only for its title.
		runs = append(runs, liveRunOf(run, session.Title, states[run.ID]))
	}
	return runs, nil
}

// statuses returns those of the keepers that are busy.
func (l Live) statuses(ctx context.Context) (statuses []status) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	keepers, _ := l.reach(ctx, "", greeting{})
	for _, k := range keepers {
		k.client.close()
		if k.status.State.Busy() {
			statuses = append(statuses, k.status)
		}
	}
	return statuses
}

func liveRunOf(run store.Run, title string, state State) LiveRun {
	live := LiveRun{
		ID: run.ID, SessionID: run.SessionID, Title: title, Runtime: run.Runtime, Dir: run.Dir, Status: run.Status,
		StartedAt: run.StartedAt, Label: run.Label, Model: run.Model, Effort: run.Effort,
		PermissionMode: run.PermissionMode, Usage: run.Usage, Processes: []proc.Stats{},
	}
	for _, name := range run.Trees {
		live.trees = append(live.trees, proc.Tree(name))
	}
	switch {
	case len(state.Pending) > 0:
		live.Status, live.WaitsFor = StatusWaiting, waitsForAnswer
		live.Pending = state.Pending
	case state.waitsForReset():
		live.Status, live.WaitsFor = StatusWaiting, waitsForLimit
		live.ResetsAt = state.Limit.ResetsAt
	}
	return live
}
