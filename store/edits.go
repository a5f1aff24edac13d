package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/grams"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// An EditQuery picks the edits that have one of the names or lines. With neither, it picks all.
type EditQuery struct {
	// Names are those of files, as [edits.Name] spells them.
	Names []string
	// Lines are the keys of lines, each at least [ShortestMarkedLine] long.
	Lines []string
	// Filter picks among the sessions of this machine. Its times and its page are not used.
	Filter
}

// An Edit is what a tool call did to a file. The call succeeded, and its turn was not taken back.
type Edit struct {
	edits.Edit
	Author
	MessageID string
	At        time.Time
	// Output is the start of what the tool answered.
	Output string
	// RunID is set if the call was made during a run.
	RunID string

	source           int64
	place            int
	callID, subagent string
	// prompt is set if it lies in the call's block.
	prompt *Message
	// answered is set once the call's result has been found, and failed if that is a failure.
	answered, failed bool
}

// An Author is the session that changed a file.
type Author struct {
	SessionID, Runtime, Title string
	Root, Dir                 string

	key     int64
	hasRuns bool
}

const authorColumns = `s.id, s.runtime, ` + shownTitle + `, s.root, s.cwd, s.key,
	EXISTS (SELECT 1 FROM runs WHERE session = s.key)`

func (a *Author) fields(more ...any) []any {
	return append([]any{&a.SessionID, &a.Runtime, &a.Title, &a.Root, &a.Dir, &a.key, &a.hasRuns}, more...)
}

// An editFinder reads blocks side by side.
type editFinder struct {
	EditQuery
	reading errgroup.Group

	mu    sync.Mutex
	found []Edit
	// inRuns has a message of each block that copies a run's text.
	inRuns map[string]Author
}

// Edits returns those that a query picks, the oldest first.
func (s *Store) Edits(ctx context.Context, q EditQuery) ([]Edit, error) {
	x := &editFinder{EditQuery: q, inRuns: map[string]Author{}}
	x.reading.SetLimit(pack.Workers() + 1)
	err := s.read(ctx, "find the edits", func(db querier) error {
		if err := errors.Join(x.findInBlocks(ctx, db), x.reading.Wait()); err != nil {
			return err
		}
		if err := x.findInRuns(ctx, db); err != nil {
			return err
		}
		return x.keepLasting(ctx, db)
	})
	slices.SortStableFunc(x.found, func(a, b Edit) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.source, b.source), cmp.Compare(a.place, b.place))
	})
	return x.found, err
}

func (q EditQuery) picksAll() bool { return len(q.Names) == 0 && len(q.Lines) == 0 }

func (q EditQuery) picks(edit edits.Edit) bool {
	if q.picksAll() || slices.Contains(q.Names, edits.Name(edit.Path)) {
		return true
	}
	if len(q.Lines) == 0 {
		return false
	}
	for key := range edit.Keys() {
		if slices.Contains(q.Lines, key) {
			return true
		}
	}
	return false
}

// mayPick spares the parsing of a call that has none of the names.
func (q EditQuery) mayPick(record *pack.Record) bool {
	if len(q.Lines) > 0 || q.picksAll() {
		return true
	}
	text := bytes.ToLower(slices.Concat(record.Text(), record.Diff()))
	return slices.ContainsFunc(q.Names, func(name string) bool { return bytes.Contains(text, []byte(name)) })
}

func (q EditQuery) marks() (marks []grams.Mark) {
	for _, name := range q.Names {
		marks = append(marks, markOfName(name))
	}
	for _, key := range q.Lines {
		marks = append(marks, markOfLine(key))
	}
	return marks
}

// An editBlock is a block that may have edits.
type editBlock struct {
	Author
	source int64
	first  int
	data   []byte
}

func (x *editFinder) findInBlocks(ctx context.Context, db querier) error {
	where := x.clause()
	blocks := `sessions s CROSS JOIN blocks b ON s.key = b.session`
	if !x.picksAll() {
		possible, err := markedSlots(ctx, db, x.marks())
		if err != nil {
			return err
		}
		where.and(`substr(?, slot + 1, 1) IS NOT x'00'`, possible)
		blocks = `blocks b INDEXED BY blocks_by_time CROSS JOIN sessions s ON s.key = b.session`
	}
	where.and(`s.machine = '' AND (source IS NULL OR kinds & ?) AND `+notACopy, 1<<transcript.ToolCall)
	var block editBlock
	return each(ctx, db, block.fields(&block.source, &block.first, &block.data), func() bool {
		block := block
		x.reading.Go(func() error { return transcript.Safely(func() error { return x.read(block) }) })
		return true
	}, `SELECT `+authorColumns+`, coalesce(source, 0), first, (SELECT data FROM block_data WHERE block = b.key)
		FROM `+blocks+` WHERE `+where.sql, where.args...)
}

func (x *editFinder) read(block editBlock) (err error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.raw, err = pack.Inflate(s.raw, block.data)
	var found []Edit
	var prompt *Message
	for i, record := range pack.Records(s.raw) {
		switch {
		case block.source == 0:
			x.mu.Lock()
			defer x.mu.Unlock()
			x.inRuns[record.ID()] = block.Author
			return nil
		case record.Kind() == transcript.Prompt:
			if m := record.Message(); m.Subagent == "" {
				prompt = new(messageOf(importedID(block.source, block.first+i), m))
			}
		case record.Kind() == transcript.ToolResult && slices.ContainsFunc(found, isOpen):
			noteOutcome(found, messageOf("", record.Message()))
		case mayEdit(record) && !record.Undone() && x.mayPick(record):
			call := messageOf(importedID(block.source, block.first+i), record.Message())
			template := Edit{Author: block.Author, source: block.source, place: block.first + i, prompt: prompt}
			found = append(found, x.editsIn(call, template)...)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.found = append(x.found, found...)
	return err
}

// editsIn completes a template with each edit of a call that the query picks.
func (q EditQuery) editsIn(call Message, template Edit) (found []Edit) {
	template.MessageID = call.ID
	template.RunID = call.RunID
	template.At = call.Timestamp
	template.callID = call.CallID
	template.subagent = call.Subagent
	for _, edit := range edits.Of(call.Call()) {
		if q.picks(edit) {
			template.Edit = edit
			found = append(found, template)
		}
	}
	return found
}
