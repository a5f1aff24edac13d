package changes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
)

const stepPrefix = "step-"

// A step is an undo, a revert or a redo. Its record has its changes, and is busy until they
// have all been written.
type step struct {
	Number int `json:"number"`
	// Label says what an undo or revert takes back, and a redo brings back.
	Label string `json:"label"`
	Top   string `json:"top"`
	// Runs are those that it takes back whole, and From those that it takes anything from.
	Runs []string `json:"runs,omitzero"`
	From []string `json:"from,omitzero"`
	// Redoes is the number of the step that it takes back, or 0.
	Redoes int `json:"redoes,omitzero"`
	// Told is set once the agent knows of it.
	Told bool `json:"told,omitzero"`
	// Aside is set if what it takes back was no part of the session's runs.
	Aside bool `json:"aside,omitzero"`

	record snapshots.Record
}

func (s step) withData() snapshots.Record {
	s.record.Data, _ = json.Marshal(s)
	return s.record
}

// steps are those of a session, oldest first.
type steps []step

func (c Changes) steps(sessionID string) (steps, error) {
	records, err := c.snapshots.Records(ownerOf(sessionID), stepPrefix)
	all := make(steps, len(records))
	for i, record := range records {
		_ = json.Unmarshal(record.Data, &all[i]) // The record was valid JSON.
		all[i].record = record
	}
	return all, err
}

func (all steps) next(sessionID string) step {
	s := step{Number: 1}
	if len(all) > 0 {
		s.Number = all[len(all)-1].Number + 1
	}
	s.record = snapshots.Record{Owner: ownerOf(sessionID), Name: fmt.Sprintf("%s%06d", stepPrefix, s.Number)}
	return s
}

// unfinished returns the last step, if a kill has stopped it half-way.
func (all steps) unfinished() (step, bool) {
	if len(all) == 0 {
		return step{}, false
	}
	last := all[len(all)-1]
	return last, last.record.Busy
}

// standing returns the undos and reverts that have not been redone.
func (all steps) standing() (standing steps) {
	for _, s := range all {
		if s.Redoes == 0 {
			standing = append(standing, s)
		} else if !s.record.Busy {
			standing = slices.DeleteFunc(standing, func(undo step) bool { return undo.Number == s.Redoes })
		}
	}
	return standing
}

func (all steps) undoneRuns() map[string]bool {
	undone := map[string]bool{}
	for _, s := range all.standing() {
		for _, id := range s.Runs {
			undone[id] = true
		}
	}
	return undone
}

// effective returns the steps that count toward the sum of some runs. One that was stopped
// half-way and then redone counts as little as its redo.
func (all steps) effective(runIDs []string) (kept steps) {
	standing := all.standing()
	has := func(among steps, number int) bool {
		return slices.ContainsFunc(among, func(s step) bool { return s.Number == number })
	}
	isCounted := func(id string) bool { return slices.Contains(runIDs, id) }
	for _, s := range all {
		counts := !s.record.Busy && has(kept, s.Redoes)
		if s.Redoes == 0 {
			concernsRuns := len(s.From) == 0 || slices.ContainsFunc(s.From, isCounted)
			counts = concernsRuns && !s.Aside && (!s.record.Busy || has(standing, s.Number))
		}
		if counts {
			kept = append(kept, s)
		}
	}
	return kept
}

// note tells the agent of the steps that it does not know, or is "".
func (all steps) note() string {
	var untold steps
	for _, s := range all {
		i := slices.IndexFunc(untold, func(undo step) bool { return undo.Number == s.Redoes })
		if i >= 0 && !s.record.Busy {
			untold = slices.Delete(untold, i, i+1)
		} else if !s.Told && !s.Aside {
			untold = append(untold, s)
		}
	}
	var lines []string
	for _, s := range untold {
		var names []string
		for _, change := range s.record.Changes {
			name, _ := json.Marshal(change.Path) // With "<" escaped, a name can't close the tag.
			names = append(names, string(name))
		}
		verb := "undid"
		if s.Redoes != 0 {
			verb = "restored"
		}
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf("The user %s %s. That changed %s.", verb, s.Label, plural.List(names)))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "<system-reminder>\n" + strings.Join(lines, "\n") +
		"\nRead these files again before you rely on them. Don't redo what was undone unless you are asked to." +
		"\n</system-reminder>"
}

// markTold notes that the agent knows of the steps before a time.
func (c Changes) markTold(sessionID string, before time.Time) {
	all, _ := c.steps(sessionID)
	for _, s := range all {
		if !s.Told && s.record.At.Before(before) {
			s.Told = true
			_ = c.snapshots.Update(s.withData()) // Or the agent is told again.
		}
	}
}
