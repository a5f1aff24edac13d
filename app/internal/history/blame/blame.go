// Package blame leads from a file's lines back to the turns that wrote them, and between
// files and the sessions that changed them. It only reads.
//
//	collect ─▶ resolve ─▶ credit
//
// Collect gathers the file's changes: from a run's snapshots, else from edit tool calls.
// Resolve goes through them from the oldest, and settles which of their lines were new.
// Credit goes from the newest, and finds those lines in the file as it is now.
package blame

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/store"
)

const (
	// MaxFileSize is the size past which a file is refused.
	MaxFileSize = 8 << 20
	// longestPrompt is in characters. Each line repeats its prompt.
	longestPrompt = 1000
)

// Blame answers for all sessions in a store.
type Blame struct {
	store   *store.Store
	changes changes.Changes
}

// New touches no file.
func New(db *store.Store) Blame { return Blame{store: db, changes: changes.New(db)} }

// A Report is a file, with the turns that wrote it.
type Report struct {
	// Path is absolute, with links resolved.
	Path string
	// Text has all its lines, redacted, and Lines those that a session wrote, in order.
	Text  []string
	Lines []Line
}

// A Line is one that a session wrote.
type Line struct {
	// Number counts from 1.
	Number int `json:"line"`
	Turn
}

// A Turn is the prompt behind a line.
type Turn struct {
	SessionID string `json:"sessionId"`
	// MessageID is the prompt's. It is the edit's where the session has no prompt before that.
	MessageID string `json:"messageId"`
	// Prompt is the start of the prompt's text.
	Prompt string `json:"prompt"`
	// Exact is set where snapshots show that the run wrote the line. Otherwise it matches an edit.
	Exact bool `json:"exact"`
	// EditID is the message of the tool call that wrote the line, if one is known.
	EditID string `json:"editId,omitempty"`
	// Runtime and Title are the session's.
	Runtime   string    `json:"runtime"`
	Title     string    `json:"title"`
	Timestamp time.Time `json:"timestamp"`
}

// File credits a file's lines to the sessions that a filter picks.
func (b Blame) File(ctx context.Context, path string, filter store.Filter) (Report, error) {
	c := b.collector(path, filter)
	text, err := readText(c.target.path)
	if err != nil {
		return Report{}, problem.Invalid(err)
	}
	file := newFile(text)
	history, err := c.collect(ctx, file)
	if err != nil {
		return Report{}, err
	}
	if err := b.resolve(ctx, file, history); err != nil {
		return Report{}, err
	}
	report := Report{Path: c.target.path, Text: review.RedactedLines(b.store.Known().Redactor(), text), Lines: []Line{}}
	turns := map[origin]Turn{}
	for place, change := range credit(file, history) {
		if change == nil {
			continue
		}
		from := change.originOf(file.keys[place])
		if _, known := turns[from]; !known {
			if turns[from], err = b.turn(ctx, from); err != nil {
				return Report{}, err
			}
		}
		report.Lines = append(report.Lines, Line{Number: file.numbers[place], Turn: turns[from]})
	}
	return report, nil
}

func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("there is no file " + path)
	case err == nil && !info.Mode().IsRegular():
		return "", errors.New(path + " is not a file")
	}
	text, err := userfile.Read(path, userfile.Verbatim, MaxFileSize)
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

// An origin is a change, and the call in it that wrote a line, which may be nil.
type origin struct {
	change *change
	call   *store.Edit
	exact  bool
}

func (b Blame) turn(ctx context.Context, from origin) (Turn, error) {
	author := from.change.Author
	turn := Turn{
		SessionID: author.SessionID, Runtime: author.Runtime, Title: author.Title,
		Exact: from.exact, Timestamp: from.change.at,
	}
	var prompt store.Message
	var err error
	if from.call != nil {
		turn.EditID = from.call.MessageID
		turn.Timestamp = from.call.At
		prompt, err = b.store.PromptOf(ctx, *from.call)
	} else {
		prompt, err = b.store.PromptOfRun(ctx, from.change.run.ID)
	}
	turn.MessageID = cmp.Or(prompt.ID, turn.EditID)
	turn.Prompt = prompt.Text
	if runes := []rune(prompt.Text); len(runes) > longestPrompt {
		turn.Prompt = string(runes[:longestPrompt]) + "…"
	}
	return turn, err
}

// A Stretch is lines of one turn, with only trivial lines between them.
type Stretch struct {
	// From and To are the numbers of its first and last line.
	From int `json:"from"`
	To   int `json:"to"`
	Turn
}

// Stretches joins the report's lines. Each has the turn of its first line.
func (r Report) Stretches() []Stretch {
	stretches := []Stretch{}
	for _, line := range r.Lines {
		if n := len(stretches); n > 0 && r.continues(stretches[n-1], line) {
			stretches[n-1].To = line.Number
		} else {
			stretches = append(stretches, Stretch{From: line.Number, To: line.Number, Turn: line.Turn})
		}
	}
	return stretches
}

func (r Report) continues(stretch Stretch, line Line) bool {
	between := strings.Join(r.Text[stretch.To:line.Number-1], "\n")
	return stretch.MessageID == line.MessageID && stretch.Exact == line.Exact && len(keysOf(between)) == 0
}
