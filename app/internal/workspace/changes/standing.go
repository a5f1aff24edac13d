package changes

// Standing is what a session has taken back, and not redone.
type Standing struct {
	// Undone has the ids of runs, which may be those of a session that it was forked from.
	Undone map[string]bool
	// CanRedo is set if there is an undo or a revert. Redoes lists the runs that the last one took back whole.
	CanRedo bool
	Redoes  []string
}

// Standing reads no working file.
func (c Changes) Standing(sessionID string) (Standing, error) {
	all, err := c.steps(sessionID)
	standing := Standing{Undone: all.undoneRuns()}
	if steps := all.standing(); len(steps) > 0 {
		standing.CanRedo = true
		standing.Redoes = steps[len(steps)-1].Runs
	}
	return standing, err
}

// SessionOf returns the session that a run belongs to, or "" for what is not the id of a run.
func SessionOf(runID string) string {
	sessionID, number := splitRunID(runID)
	if number == 0 {
		return ""
	}
	return sessionID
}
