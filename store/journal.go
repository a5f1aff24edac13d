package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/paddock-app/paddock/internal/handoff"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Begin implements [runtimes.Journal].
func (s *Store) Begin(ctx context.Context, start runtimes.RunStart) (runtimes.RunLog, error) {
	if err := s.writeEndings(); err != nil {
		return nil, err
	}
	if err := s.recover(ctx); err != nil {
		return nil, err
	}
	s.announce()
	log := newRunLog(s, start)
	workspace := WorkspaceAt(start.Dir)
	err := s.change(ctx, "record the start of the run", func(w *script) {
		start.Input.Text = s.known.mask(start.Input.Text)
		log.readLastDir(w)
		log.saveSession(w, start, workspace)
		log.addRun(w, start)
		prompt := draftOf(runtimes.Event{Body: runtimes.UserInput{Text: start.Input.Text, Images: start.Input.Images}})
		prompt.replay.Mentioned = start.Mentioned
		prompt.replay.Typed = start.Input.Expand
		log.writeDraft(w, prompt)
	})
	if err != nil {
		return nil, err
	}
	log.watch(start.Cancel)
	return log, nil
}

// readLastDir comes before the session's row gets the new folder. The old one is kept in
// last_dir until the agent has resumed in the new one, so a run that fails can be tried again.
func (l *runLog) readLastDir(w *script) {
	w.scan([]any{&l.state.LastDir}, `SELECT coalesce(
		(SELECT iif(last_dir = '', cwd, last_dir) FROM sessions WHERE id = ?1),
		(SELECT cwd FROM links JOIN sessions ON id = parent WHERE child = ?1 AND kind = ?2), '')`,
		l.sessionID, Fork)
}

// saveSession creates the session's row, or brings it up to date.
func (l *runLog) saveSession(w *script, start runtimes.RunStart, workspace Workspace) {
	var parentTitle string
	w.scan([]any{&parentTitle},
		`SELECT `+shownTitle+` FROM links JOIN sessions ON id = parent WHERE child = ?`, start.SessionID)
	title := cmp.Or(titleOf(handoff.Instruction(start.Input.Text)), parentTitle, titleOf(start.Input.Text))

	var runtime, machine string
	w.scan([]any{&l.session, &machine, &runtime, &l.account, &l.state.NativeID, fromJSON{&l.state.Standing}}, `
		INSERT INTO sessions (id, runtime, native_id, title, root, cwd, started_at, updated_at, account, scripted)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8, 1)
		ON CONFLICT (id) DO UPDATE
		SET root = ?5, cwd = ?6, updated_at = ?7, native_id = iif(native_id = '', ?3, native_id)
		RETURNING key, machine, runtime, account, native_id, standing`,
		start.SessionID, start.RuntimeID, start.NativeID, title, workspace.Root, workspace.Dir, now(), start.Account)
	if machine != "" {
		w.fail(OnOtherMachine(start.SessionID, machine))
	}
	if runtime != start.RuntimeID {
		w.fail(fmt.Errorf("%w: the session belongs to %s, not to %s", runtimes.ErrInvalid, runtime, start.RuntimeID))
	}
	l.resumed = l.state.NativeID

	if l.state.LastDir != "" && l.state.LastDir != start.Dir {
		w.exec(`UPDATE sessions SET last_dir = ? WHERE key = ?`, l.state.LastDir, l.session)
	}
	if start.Name != "" {
		w.exec(`UPDATE sessions SET name = ? WHERE key = ?`, titleOf(l.store.known.mask(start.Name)), l.session)
	}
	if start.Interactive {
		w.exec(`UPDATE sessions SET scripted = 0, archived = 0 WHERE key = ?`, l.session)
	}
}

// addRun takes the session's lock, which is its one row with the status "running".
func (l *runLog) addRun(w *script, start runtimes.RunStart) {
	var busy bool
	w.scan([]any{&l.state.Runs, &busy},
		`SELECT coalesce(max(number), 0) + 1, total(status = 'running') > 0 FROM runs WHERE session = ?`, l.session)
	if busy {
		w.fail(runtimes.ErrBusy)
	}
	l.runID = fmt.Sprintf("%s:run%d", start.SessionID, l.state.Runs)
	label := l.store.known.mask(start.Label)
	model := l.store.known.mask(start.Model)
	effort := l.store.known.mask(start.Effort)
	_, l.run = w.exec(`
		INSERT INTO runs
			(session, number, id, label, model, effort, permission_mode, status, owner, started_at, ended_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, 'running', ?, ?9, ?9)`,
		l.session, l.state.Runs, l.runID, label, model, effort, start.PermissionMode, l.store.owner, now())
}

func titleOf(prompt string) string {
	const length = 80
	start := strings.ToValidUTF8(prompt[:min(len(prompt), 4096)], "")
	words := strings.Fields(strings.Map(keepDirection, start))
	for len(words) > 1 && words[0] == transcript.ImageMark {
		words = words[1:]
	}
	title := []rune(strings.Join(words, " "))
	if len(title) > length {
		return string(title[:length-1]) + "…"
	}
	return string(title)
}

// keepDirection drops the characters that would reverse a title, and the text beside it.
func keepDirection(r rune) rune {
	if unicode.Is(unicode.Bidi_Control, r) {
		return -1
	}
	return r
}

func now() int64 { return time.Now().UnixMilli() }
