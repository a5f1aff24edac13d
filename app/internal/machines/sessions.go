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
	id, err := m.idHere(ctx, farID)
	if err != nil {
		return "", err
	}
	m.noted[farID] = id
	return id, nil
}

func (m *Machine) idHere(ctx context.Context, farID string) (string, error) {
	stored, err := m.machines.store.ReceivedID(ctx, m.Name, farID)
	if err != nil || stored != "" {
		return stored, err
	}
	isOwn, err := m.claim(ctx, farID)
	if isOwn {
		return farID, err
	}
	return farID + "@" + m.Name, err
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

// FarID returns the id that one of the machine's sessions has there. The name after the "@" is
// the one that the machine had when the session first came, which may not be today's.
func (m *Machine) FarID(id string) string {
	if at := strings.LastIndex(id, "@"); at >= 0 {
		return id[:at]
	}
	return id
}

// Is reports whether a name means this machine, which may have been added under several.
func (m *Machine) Is(ctx context.Context, name string) bool {
	same, _ := m.machines.store.AreOneMachine(ctx, m.Name, name) // At worst only its own name counts.
	return same
}
