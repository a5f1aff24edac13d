package runtimes

import "context"

// An Observer sees the working folders before and after each run, while the run holds its
// session's lock. The time that it takes does not count toward [Options.Timeout].
type Observer interface {
	// Note returns what the agent should know before its next run, or "". It follows the
	// prompt, and is not recorded as the user's words. A command is sent without it.
	Note(sessionID string) string
	// Before returns before the runtime starts. After is called once it has ended, also
	// if ctx has, and returns the run's [Result.FilesChanged].
	Before(ctx context.Context, run Observed) (after func(Observation) (filesChanged []string))
}

// Observed is a run that is about to start.
type Observed struct {
	SessionID, RunID string
	Dir              string
	ExtraDirs        []string
	// Notify adds a notice to the run.
	Notify func(Notice)
	// Follow has a function called with each later event, which waits for it. It is nil unless
	// the agent is known to report every tool call as it happens. The function also hears of
	// each hook that may write files, as a call of the tool "Hook".
	Follow func(func(Event))
}

// An Observation is what a run knows of itself at its end.
type Observation struct {
	// Edited lists what the agent's edit tools wrote.
	Edited []string
	// RanCommands is set if the agent or a subagent started a shell command or a hook.
	RanCommands bool
	// NoteRead is set if the agent is sure to have read the observer's note.
	NoteRead bool
}

// HookStarted tells the observer that one of the user's hooks runs, and may write files.
// It emits no event.
func (t *Turn) HookStarted(id string) { t.run.observeHook(ToolStarted{ID: "hook " + id, Name: "Hook"}) }

// HookFinished ends what [Turn.HookStarted] began, and does nothing for another id.
func (t *Turn) HookFinished(id string) { t.run.observeHook(ToolFinished{ID: "hook " + id}) }

func (r *Run) observeHook(call Body) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, started := call.(ToolStarted); started {
		r.tally.ranCommands = true
	}
	if r.follow != nil {
		r.follow(Event{RunID: r.id, Body: call})
	}
}

// addNote reports whether there was one.
func (s *Session) addNote(prompt *preparedInput) bool {
	if s.options.Observer == nil || prompt.command != "" {
		return false
	}
	note := s.Redact(s.options.Observer.Note(s.ID()))
	if note != "" {
		prompt.mentioned += "\n\n" + note
	}
	return note != ""
}

// observeStart returns the function that observes the run's end.
func (r *Run) observeStart() func(Status, *Outcome) {
	options := &r.session.options
	if options.Observer == nil {
		return func(Status, *Outcome) {}
	}
	r.clock.pause()
	defer r.clock.resume()
	observed := Observed{
		SessionID: options.ID, RunID: r.id, Dir: r.request.Dir, ExtraDirs: options.ExtraDirs,
		Notify: func(notice Notice) { r.emit(notice) },
	}
	// An agent that Paddock can make ask is one whose tool calls it knows.
	if can := r.session.can; can.Permissions && len(can.PermissionModes) > 0 {
		observed.Follow = func(follow func(Event)) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.follow = follow
		}
	}
	after := options.Observer.Before(r.ctx, observed)
	return func(status Status, outcome *Outcome) {
		read := r.noted && status == StatusCompleted
		r.mu.Lock()
		seen := Observation{Edited: outcome.FilesChanged, RanCommands: r.tally.ranCommands, NoteRead: read}
		r.mu.Unlock()
		outcome.FilesChanged = after(seen)
	}
}
