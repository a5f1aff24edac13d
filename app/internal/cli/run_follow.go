package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// A follower says how to show a run.
type follower struct {
	output string
	// person is asked the run's requests. It is nil without a terminal.
	person *person
	// owns is set if the run ends with this command.
	owns bool
}

// follow shows a run until it ends, and then any that carries its work on.
func (c *cli) follow(ctx context.Context, watch *runs.Watch, f follower) error {
	view := &runView{
		cli: c, streams: f.output == "text" && c.out.terminal, quiet: f.output == "ndjson", denied: map[string]bool{},
	}
	events := json.NewEncoder(c.out.document())
	var ending *runs.Ending
	for step := range watch.Steps(ctx) {
		if step.Problem != "" {
			view.say(c.err.paint(yellow, "! "+step.Problem))
			view.hadProblem = true
		}
		if step.Ending != nil {
			ending = step.Ending
			view.showNext(ending.Next)
		}
		if step.Event == nil {
			continue
		}
		if f.output == "ndjson" && events.Encode(step.Event) != nil { // The reader has gone.
			if !f.owns {
				return exitCancelled
			}
			watch.Stop()
		}
		view.show(*step.Event)
		if _, asks := step.Event.Body.(runtimes.PermissionRequest); asks {
			view.endLine()
			view.asks = c.takeRequest(ctx, watch, *step.Event, f)
		}
	}
	switch {
	case ctx.Err() != nil:
		view.say("The run goes on. To end it: paddock stop " + shortID(watch.SessionID))
		return exitCancelled
	case ending == nil:
		return exitFailed
	}
	return c.showEnding(view, *ending, f.output)
}

// takeRequest reports whether the person was asked.
func (c *cli) takeRequest(ctx context.Context, watch *runs.Watch, event runtimes.Event, f follower) bool {
	if f.person == nil && (f.owns || f.output == "ndjson") {
		return false
	}
	pending, cancel := watch.WhilePending(ctx, event)
	defer cancel()
	request := event.Body.(runtimes.PermissionRequest)
	switch {
	case pending.Err() != nil:
	case f.person != nil:
		f.person.decide(pending, watch, request)
		return true
	default:
		c.err.line(printable(fmt.Sprintf("? %s To answer: paddock answer %s allow|always|deny",
			describeRequest(request), shortID(watch.SessionID))))
	}
	return false
}

func (c *cli) showEnding(view *runView, ending runs.Ending, output string) error {
	if err := c.printResult(output, ending); err != nil {
		return err
	}
	view.summarise(ending)
	if ending.Error != nil && ending.Error.Code == runtimes.CodeRateLimit && ending.Next == "" {
		session := shortID(ending.Result.SessionID)
		c.err.line("To go on in another agent: paddock run AGENT --from " + session)
		if ending.Error.QuotaSpent {
			c.err.line(fmt.Sprintf(`To go on after the reset: paddock run %s --resume %s --on-limit wait "Continue"`,
				printable(ending.Target), session))
		}
	}
	switch {
	case ending.Result.Status == runtimes.StatusCompleted:
		return nil
	case ending.Result.Status == runtimes.StatusCancelled, ending.Next != "" && !view.hadProblem:
		return exitCancelled // What was to follow was stopped.
	default:
		return exitFailed
	}
}

func (c *cli) printResult(output string, ending runs.Ending) error {
	text := ending.Result.Output
	if output == "json" {
		return c.out.json(ending.Result)
	}
	if output != "text" || c.out.terminal || text == "" {
		return nil
	}
	// A model's answer is lines of text. A command's output passes as it is.
	if ending.Prose && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := fmt.Fprint(c.out, text)
	return err
}
