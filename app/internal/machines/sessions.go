package machines

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/store"
)

// These bound what a far side can have recorded by naming sessions.
const (
	mostNoted = 10_000
	longestID = 256
)

// NoteSession records that the far side has a session, and returns the id that it has here.
// That ends in "@" and the machine's name if the id is short or another machine has it too, so a
// far side can't speak for any session but its own.
func (m *Machine) NoteSession(ctx context.Context, farID string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if id, ok := m.noted[farID]; ok {
		return id, nil
	}
	isID := farID != "" && len(farID) <= longestID && !strings.ContainsFunc(farID, unicode.IsControl)
	if !isID || len(m.noted) >= mostNoted {
		return "", fmt.Errorf("%s has named a session that Paddock does not accept", m.Name)
	}
	isOwn, err := m.claim(ctx, farID)
	if err != nil {
		return "", err
	}
	id := farID
	if !isOwn {
		id += "@" + m.Name
	}
	m.noted[farID] = id
	return id, nil
}

// claim reports whether the id now leads to this machine.
func (m *Machine) claim(ctx context.Context, farID string) (bool, error) {
	if !store.IsGlobalID(farID) {
		return false, nil
	}
	db := m.machines.store
	if err := db.NoteMachine(ctx, farID, m.Name); err != nil {
		return false, err
	}
	location, err := db.MachineOf(ctx, farID)
	if err != nil {
		return false, err
	}
	return db.AreOneMachine(ctx, location.Machine, m.Name)
}

// LiveRunsMethod is the far side's [runs.Live.List].
const LiveRunsMethod = "live.list"

// DescribeLiveRuns returns a phrase for each of the machine's live runs, for one who is about to
// remove it. It waits only a moment for the answer.
func (m *Machine) DescribeLiveRuns(ctx context.Context) ([]string, error) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	live, err := Ask[[]runs.LiveRun](ctx, m, LiveRunsMethod)
	phrases := []string{}
	for _, run := range live {
		phrases = append(phrases, fmt.Sprintf("the live run %.80q", run.Title))
	}
	return phrases, err
}

// FarID returns the id that one of the machine's sessions has there.
func (m *Machine) FarID(id string) string { return strings.TrimSuffix(id, "@"+m.Name) }

// Is reports whether a name means this machine, which may have been added under several.
func (m *Machine) Is(ctx context.Context, name string) bool {
	same, _ := m.machines.store.AreOneMachine(ctx, m.Name, name) // At worst only its own name counts.
	return same
}
