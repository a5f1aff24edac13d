package history

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/paddock-app/paddock/store"
)

// machinesEvery is how often a follower asks the machines for news.
const machinesEvery = 30 * time.Second

// machineFollowers has one for each machine, so that a machine that hangs delays no other.
type machineFollowers struct {
	mu     sync.Mutex
	byName map[string]*machineFollower
	// wanted wakes the loop that starts the syncs.
	wanted chan struct{}
}

type machineFollower struct{ isWanted, isSyncing bool }

// SyncMachine has a saved machine's history taken in now, as after a turn there. It does not wait.
func (f *Follower) SyncMachine(name string) {
	m := &f.machines
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byName[name] == nil {
		m.byName[name] = &machineFollower{}
	}
	m.byName[name].isWanted = true
	m.wake()
}

func (m *machineFollowers) wake() {
	select {
	case m.wanted <- struct{}{}:
	default:
	}
}

// followMachines returns once ctx has ended, and the syncs with it.
func (f *Follower) followMachines(ctx context.Context) {
	var syncs sync.WaitGroup
	defer syncs.Wait()
	poll := time.NewTimer(0)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
			names, _ := f.history.machines.Names(ctx) // The import reports a store that can't be read.
			for _, name := range names {
				f.SyncMachine(name)
			}
			f.keepProblemsOf(names)
			poll.Reset(machinesEvery)
		case <-f.machines.wanted:
			f.startSyncs(ctx, &syncs)
		}
	}
}

func (f *Follower) startSyncs(ctx context.Context, syncs *sync.WaitGroup) {
	m := &f.machines
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, one := range m.byName {
		if !one.isWanted || one.isSyncing {
			continue
		}
		*one = machineFollower{isSyncing: true}
		syncs.Go(func() {
			f.syncMachine(ctx, name)
			m.mu.Lock()
			defer m.mu.Unlock()
			one.isSyncing = false
			m.wake()
		})
	}
}

// syncMachine says nothing of a machine that is out of reach, which the machine's own state shows.
func (f *Follower) syncMachine(ctx context.Context, name string) {
	update, err := f.history.SyncMachine(ctx, name, f.noteProgress)
	if update.Changed > 0 {
		f.change(func(s *SyncState) { s.Version++ })
		err = errors.Join(err, f.history.store.Index(ctx, nil))
	}
	problem := update.Warning
	if err != nil && ctx.Err() == nil && !f.history.machines.IsUnreachable(err) && !errors.Is(err, store.ErrReadOnly) {
		problem = err.Error()
	}
	f.change(func(s *SyncState) {
		if s.Progress != nil && s.Progress.Machine == name {
			s.Progress = nil
		}
		f.problems[name] = problem
	})
}

// keepProblemsOf drops those of the machines that have been removed.
func (f *Follower) keepProblemsOf(names []string) {
	f.change(func(*SyncState) {
		for name := range f.problems {
			if name != "" && !slices.Contains(names, name) {
				delete(f.problems, name)
			}
		}
	})
}
