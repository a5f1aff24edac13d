package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A compareProgress tells what a comparison's entries do, and asks their requests one at a
// time. While a question is open, the lines wait and the other entries don't.
type compareProgress struct {
	*cli
	ctx    context.Context
	person *person
	// events is nil unless they are printed.
	events *json.Encoder
	// nameWidth is that of the longest entry's name.
	nameWidth int

	mu sync.Mutex
	// shown is closed when all that was queued has been shown.
	shown chan struct{}
	// steps has each entry's latest, by its number.
	steps map[int]compare.Step
}

func (c *cli) showProgress(
	ctx context.Context, comparison compare.Comparison, output string, p *person,
) *compareProgress {
	progress := &compareProgress{cli: c, ctx: ctx, person: p, shown: make(chan struct{}), steps: map[int]compare.Step{}}
	close(progress.shown)
	for _, entry := range comparison.Entries {
		progress.nameWidth = max(progress.nameWidth, len(entryName(entry)))
	}
	if output == "ndjson" {
		progress.events = json.NewEncoder(c.out.document())
	}
	judged := "There is no check, so nothing will be called passed."
	if comparison.CheckCommand != "" {
		judged = "The check is: " + oneLine(comparison.CheckCommand, 200)
	}
	c.err.line(c.err.paint(faint, "Comparison "+comparison.ID+". "+judged))
	return progress
}

func (p *compareProgress) observer() compare.Observer {
	return compare.Observer{Changed: p.changed, Event: p.event}
}

// enqueue runs show after all that came before it.
func (p *compareProgress) enqueue(show func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before, done := p.shown, make(chan struct{})
	p.shown = done
	go func() {
		<-before
		show()
		close(done)
	}()
}

// finish is called once the entries have ended.
func (p *compareProgress) finish() { <-p.shown }

func (p *compareProgress) say(entry compare.Entry, text string) {
	name := fmt.Sprintf("%-*s", p.nameWidth, printable(entryName(entry)))
	p.err.line(p.err.paint(bold, name) + "  " + text)
}

func (p *compareProgress) changed(entry compare.Entry) {
	p.mu.Lock()
	before := p.steps[entry.Number]
	p.steps[entry.Number] = entry.Step
	p.mu.Unlock()
	text := p.err.outcome(entry)
	switch {
	case entry.Status != store.StatusRunning:
	case entry.Step == compare.Waiting && entry.Machine != "":
		text = p.err.paint(yellow, "waits for an answer: paddock attach "+shortID(entry.SessionID))
	case entry.Step == compare.Waiting, before == compare.Waiting: // The request speaks for itself.
		return
	case before == compare.Paused:
	case entry.Step == compare.Paused:
		text = p.err.paint(yellow, printable(entry.Pause))
	case entry.Step == compare.Working && entry.Runs > 1 && entry.Check != nil:
		text = p.err.paint(yellow, "the check "+entry.Check.Failure()+", so it tries again")
	case entry.Step == compare.Working:
		text += p.err.paint(faint, " · paddock attach "+shortID(entry.SessionID))
		for _, note := range entry.Notes {
			text += "\n  " + p.err.paint(faint, printable(note))
		}
	}
	p.enqueue(func() { p.say(entry, text) })
}

// shownNotices bear on an entry's result, or on its bill. The rest are in its session.
var shownNotices = []string{runtimes.NoticeProjectSkipped, runtimes.NoticeWarning}

func (p *compareProgress) event(entry compare.Entry, watch *runs.Watch, event runtimes.Event) {
	if p.events != nil {
		p.mu.Lock()
		_ = p.events.Encode(event) // Without a reader, the comparison is still recorded.
		p.mu.Unlock()
	}
	switch body := event.Body.(type) {
	case runtimes.PermissionRequest:
		if p.person != nil {
			p.enqueue(func() { p.ask(entry, watch, event, body) })
		}
	case runtimes.Notice:
		if slices.Contains(shownNotices, body.Code) && entry.Runs == 1 { // A retry would repeat it.
			p.enqueue(func() { p.say(entry, p.err.notice(body)) })
		}
	case runtimes.PermissionDenied:
		p.enqueue(func() { p.say(entry, p.err.paint(yellow, "was not allowed to use "+body.ToolName)) })
	}
}

func (p *compareProgress) ask(
	entry compare.Entry, watch *runs.Watch, event runtimes.Event, request runtimes.PermissionRequest,
) {
	pending, cancel := watch.WhilePending(p.ctx, event)
	defer cancel()
	if pending.Err() == nil {
		p.say(entry, "asks")
		p.person.decide(pending, watch, request)
	}
}
