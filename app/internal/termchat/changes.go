package termchat

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/app/internal/plural"
	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/runtimes"
)

// Changes is the part of [review.Reviews] that a conversation uses.
type Changes interface {
	Turns(ctx context.Context, sessionID string) (review.Turns, error)
	Patch(ctx context.Context, scope review.Scope) (string, error)
	Preview(ctx context.Context, step review.FileStep) (review.StepPreview, error)
	Take(ctx context.Context, step review.FileStep) error
}

const (
	// mostDiffLines are printed of a diff. Ctrl+O shows the rest.
	mostDiffLines = 400
	// mostPreviewed files are listed before an undo.
	mostPreviewed = 20
)

// printChanged prints the line that follows a turn which changed files.
func (m *model) printChanged(turns review.Turns, event runtimes.Event) {
	_, isEnd := event.Body.(runtimes.Done)
	i := slices.IndexFunc(turns.Turns, func(turn review.ChangedTurn) bool { return turn.RunID == event.RunID })
	if !isEnd || i < 0 || turns.Turns[i].Files == 0 {
		return
	}
	turn := turns.Turns[i]
	line := tt.Faint.Paint("± " + plural.Count(turn.Files, "file") + " changed")
	if turn.Added > 0 {
		line += tt.Green.Paint(fmt.Sprint(" +", turn.Added))
	}
	if turn.Removed > 0 {
		line += tt.Red.Paint(fmt.Sprint(" -", turn.Removed))
	}
	offer := fmt.Sprintf(" · /diff %d · /undo %[1]d", turn.Number)
	if turn.Undone {
		offer = " · undone"
	}
	m.thread.print([]string{tt.Cut(line+tt.Faint.Paint(offer), m.width)})
}

// followChanges is printChanged for a turn that has just ended.
func (m *model) followChanges(event runtimes.Event) {
	if _, isEnd := event.Body.(runtimes.Done); !isEnd {
		return
	}
	id := m.sessionID
	m.background(func() func() {
		turns, _ := m.options.Changes.Turns(m.ctx, id) // /diff asks again, and reports the error.
		return func() {
			if id == m.sessionID {
				m.printChanged(turns, event)
			}
		}
	})
}

// ask calls then with an answer that takes a while to get, unless the user has left the session by then.
func ask[T any](m *model, load func() (T, error), then func(T)) {
	id := m.sessionID
	m.background(func() func() {
		answer, err := load()
		return func() {
			m.complain(err)
			if err == nil && id == m.sessionID {
				then(answer)
			}
		}
	})
}

// withTurn calls then with the turn whose number was typed, or else with the last one that fits.
func (m *model) withTurn(typed string, fits func(review.ChangedTurn) bool, then func(review.ChangedTurn)) {
	id := m.sessionID
	if id == "" {
		m.inform("Nothing has been sent yet.")
		return
	}
	ask(m, func() (review.Turns, error) { return m.options.Changes.Turns(m.ctx, id) }, func(turns review.Turns) {
		for _, turn := range slices.Backward(turns.Turns) {
			if typed == strconv.Itoa(turn.Number) || typed == "" && fits(turn) {
				then(turn)
				return
			}
		}
		if typed == "" {
			m.inform("No turn of this session has changes to files.")
		} else {
			m.inform(fmt.Sprintf("This session has no turn %q. The line under a turn has its number.", typed))
		}
	})
}

func (m *model) showDiff(typed string) {
	scope := review.Scope{SessionID: m.sessionID}
	hasFiles := func(turn review.ChangedTurn) bool { return turn.Files > 0 }
	m.withTurn(typed, hasFiles, func(turn review.ChangedTurn) {
		if typed != "" {
			scope.RunID = turn.RunID
		}
		ask(m, func() (string, error) { return m.options.Changes.Patch(m.ctx, scope) }, m.printDiff)
	})
}

func (m *model) printDiff(patch string) {
	if patch == "" {
		m.inform("There are no changes.")
		return
	}
	all := strings.SplitAfterN(patch, "\n", mostDiffLines+1)
	lines := tt.Diff(strings.Join(all[:min(len(all), mostDiffLines)], ""), m.width)
	if len(all) > mostDiffLines && all[mostDiffLines] != "" {
		m.thread.shortened = patch
		lines = append(lines, tt.Faint.Paint(fmt.Sprintf("… (ctrl+o shows all %d lines)", strings.Count(patch, "\n"))))
	}
	m.thread.print(lines)
}

func (m *model) undo(typed string) {
	if !m.idle() {
		return
	}
	canUndo := func(turn review.ChangedTurn) bool { return turn.Files > 0 && !turn.Undone }
	m.withTurn(typed, canUndo, func(turn review.ChangedTurn) {
		m.offer(review.FileStep{SessionID: m.sessionID, Undo: []string{turn.RunID}}, proposal{
			title: fmt.Sprintf("Undo the changes of turn %d? Later edits stay.", turn.Number), action: "Undo",
			then: func() { m.inform("Undone. The agent is told at its next turn, and /redo brings the changes back.") },
		})
	})
}

func (m *model) redo(string) {
	if m.hasTurn() {
		m.offer(review.FileStep{SessionID: m.sessionID, Redo: true}, proposal{
			title: "Bring back what the last undo took away?", action: "Redo",
			then: func() { m.inform("Redone.") },
		})
	}
}

// rewind is pickPrompt, and also takes back the files.
func (m *model) rewind(string) {
	m.choosePrompt("Rewind the files and the conversation to a message.", func(i int) {
		p := m.thread.prompts[i]
		m.undoFrom(i, "rewind", func() { m.editPrompt(p) })
	})
}

// undoFrom offers to undo the turn of a prompt and all later ones, if they changed files, before going on.
func (m *model) undoFrom(prompt int, verb string, then func()) {
	step := review.FileStep{SessionID: m.sessionID}
	for _, p := range m.thread.prompts[prompt:] {
		step.Undo = append(step.Undo, p.runID)
	}
	m.offer(step, proposal{
		title: "Undo the changes to files since that message?", action: "Undo them and " + verb,
		instead: "Keep them and " + verb, then: then,
	})
}

// A proposal asks whether to take a step.
type proposal struct {
	title, action string
	// instead, if set, names the choice to go on without the step. If no file would change, that is done at once.
	instead string
	then    func()
}

// offer shows what a step would do, and asks.
func (m *model) offer(step review.FileStep, p proposal) {
	var preview review.StepPreview
	var failure error // It leaves the choice to go on without the step.
	load := func() (struct{}, error) {
		preview, failure = m.options.Changes.Preview(m.ctx, step)
		return struct{}{}, nil
	}
	ask(m, load, func(struct{}) {
		switch {
		case failure != nil:
			m.complain(failure)
		case p.instead != "" && len(preview.Files)+len(preview.Conflicts) == 0:
			p.then()
			return
		default:
			m.printPreview(preview)
		}
		u := &menu{title: p.title, escape: "cancels"}
		if failure == nil && len(preview.Conflicts) == 0 {
			step.Key = preview.Key
			u.choices = []choice{{label: p.action, do: func() { m.takeStep(step, p.then) }}}
		} else {
			u.title = "The files can't be taken back."
		}
		if p.instead != "" {
			u.choices = append(u.choices, choice{label: p.instead, do: p.then})
		}
		if len(u.choices) > 0 {
			u.choices = append(u.choices, choice{label: "Cancel", do: func() {}})
			m.picker = u
		}
	})
}

// takeStep calls then if the step succeeds, unless the user has left the session by then.
func (m *model) takeStep(step review.FileStep, then func()) {
	m.background(func() func() {
		err := m.options.Changes.Take(m.ctx, step)
		return func() {
			m.complain(err)
			if err == nil && step.SessionID == m.sessionID {
				then()
			}
		}
	})
}

func (m *model) printPreview(preview review.StepPreview) {
	if len(preview.Conflicts) > 0 {
		const lead = "This would overwrite later changes, so nothing is changed:\n"
		m.thread.say(tt.Red, "✗", lead+listed(preview.Conflicts))
		return
	}
	m.thread.say(tt.Plain, "±", "This changes "+plural.Count(len(preview.Files), "file")+":\n"+listed(preview.Files))
	for _, warning := range preview.Warnings {
		m.thread.say(tt.Yellow, "!", warning)
	}
}

func listed(effects []review.Effect) string {
	var lines []string
	for _, effect := range effects[:min(len(effects), mostPreviewed)] {
		lines = append(lines, tt.OneLine(effect.Path)+" ("+effect.What+")")
	}
	if len(effects) > mostPreviewed {
		lines = append(lines, fmt.Sprintf("and %d more", len(effects)-mostPreviewed))
	}
	return strings.Join(lines, "\n")
}
