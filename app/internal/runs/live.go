package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/store"
)

// Live watches and stops the runs of every Paddock that shares the store.
type Live struct{ store *store.Store }

// NewLive returns the live runs that a store knows.
func NewLive(db *store.Store) Live { return Live{store: db} }

// A LiveRun is a run with the processes that it has now.
type LiveRun struct {
	store.Run
	Processes   []proc.Stats `json:"processes"`
	CPUPercent  float64      `json:"cpuPercent"`
	MemoryBytes uint64       `json:"memoryBytes"`
}

// List takes a moment, to measure CPU use.
func (l Live) List(ctx context.Context) ([]LiveRun, error) {
	runs, err := l.store.LiveRuns(ctx)
	stats := proc.Measure(ctx, treesOf(runs...))
	live := []LiveRun{}
	for _, run := range runs {
		entry := LiveRun{Run: run, Processes: []proc.Stats{}}
		for _, tree := range treesOf(run) {
			entry.Processes = append(entry.Processes, stats[tree]...)
		}
		for _, p := range entry.Processes {
			entry.CPUPercent, entry.MemoryBytes = entry.CPUPercent+p.CPUPercent, entry.MemoryBytes+p.MemoryBytes
		}
		if run.Status == store.StatusRunning || len(entry.Processes) > 0 {
			live = append(live, entry)
		}
	}
	return live, err
}

func treesOf(runs ...store.Run) (trees []proc.Tree) {
	for _, run := range runs {
		for _, name := range run.Trees {
			trees = append(trees, proc.Tree(name))
		}
	}
	return trees
}

// Stop cancels a run, or ends what a finished one left running, and waits for
// that. Ref is a run's id, in which the session's part may be cut short.
func (l Live) Stop(ctx context.Context, ref string) error {
	run, err := l.find(ctx, ref)
	if err != nil {
		return err
	}
	if err := l.store.RequestStop(ctx, run.ID); err != nil {
		return err
	}
	// Whatever its owner does, the processes end here.
	defer func() {
		for _, tree := range treesOf(run) {
			tree.End()
		}
	}()
	for range 100 {
		runs, err := l.store.LiveRuns(ctx)
		if err != nil || !slices.ContainsFunc(runs, func(r store.Run) bool { return r.ID == run.ID && r.Status == store.StatusRunning }) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return fmt.Errorf("the Paddock that owns %s does not answer, so its processes were ended from here", run.ID)
}

func (l Live) find(ctx context.Context, ref string) (store.Run, error) {
	runs, err := l.store.LiveRuns(ctx)
	if err != nil {
		return store.Run{}, err
	}
	session, number, numbered := strings.Cut(ref, ":run")
	runs = slices.DeleteFunc(runs, func(r store.Run) bool {
		return session == "" || !strings.HasPrefix(r.SessionID, session) || numbered && !strings.HasSuffix(r.ID, ":run"+number)
	})
	switch len(runs) {
	case 0:
		return store.Run{}, problem.Invalidf("there is no live run %q: see \"paddock ps\"", ref)
	case 1:
		return runs[0], nil
	default:
		return store.Run{}, problem.Invalidf("%q fits more than one run, such as %s and %s", ref, runs[0].ID, runs[1].ID)
	}
}
