package blame

import (
	"slices"

	"github.com/paddock-app/paddock/store"
)

// leaveOutOthers takes from each run's snapshots the lines that the user or another session
// wrote while it went on. The changes are in the order of time.
func leaveOutOthers(history []*change) {
	for _, c := range history {
		if c.run == nil {
			continue
		}
		meanwhile := overlapping(history, c)
		hasText := func(call *store.Edit) bool { return len(call.Hunks) > 0 }
		// An agent may report a file as edited and not say how.
		editsUnseen := slices.Contains(c.run.Edited(), c.place.path) && !slices.ContainsFunc(c.run.edits, hasText)
		c.run.shared = map[string]bool{}
		for key, isNew := range c.added() {
			if c.run.calls.writer(key) != nil {
				continue
			}
			*isNew = c.run.ranCommands || editsUnseen
			for _, other := range meanwhile {
				if other.hasCallWriting(key) {
					*isNew = false
				} else if other.run != nil && other.run.ranCommands && slices.Contains(other.run.hunk.after, key) {
					c.run.shared[key] = true
				}
			}
		}
	}
}

// overlapping returns other sessions' changes to the same copy during a run.
func overlapping(history []*change, own *change) (found []*change) {
	for _, c := range history {
		if c.at.After(own.run.endedAt) {
			break
		}
		end := c.at
		if c.run != nil {
			end = c.run.endedAt
		}
		if !end.Before(own.at) && c.SessionID != own.SessionID && c.place.path == own.place.path {
			found = append(found, c)
		}
	}
	return found
}

func (c *change) hasCallWriting(key string) bool {
	if c.run != nil {
		return c.run.calls.writer(key) != nil
	}
	for added := range c.added() {
		if added == key {
			return true
		}
	}
	return false
}

// leaveOutMoves lets a session add a line only as often as it has added it more than removed
// it. The rest it has moved, brought back or taken back.
func leaveOutMoves(history []*change) {
	type sessionLine struct{ sessionID, key string }
	left := map[sessionLine]int{}
	for _, c := range history {
		for key := range c.added() {
			left[sessionLine{sessionID: c.SessionID, key: key}]++
		}
		for _, h := range c.hunks {
			for _, key := range h.removed {
				left[sessionLine{sessionID: c.SessionID, key: key}]--
			}
		}
	}
	for _, c := range history {
		for _, h := range c.hunks {
			for _, key := range h.removed {
				if left[sessionLine{sessionID: c.SessionID, key: key}] < 0 {
					c.deleted = append(c.deleted, key)
				}
			}
		}
	}
	for _, c := range history {
		var spent []sessionLine
		for key, isNew := range c.added() {
			line := sessionLine{sessionID: c.SessionID, key: key}
			*isNew = left[line] > 0
			spent = append(spent, line)
		}
		for _, line := range spent {
			left[line]--
		}
	}
}
