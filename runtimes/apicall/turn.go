package apicall

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

// A call is a turn's latest request, and what has come of it.
type call struct {
	*endpoint
	turn    *runtimes.Turn
	request provider.Request
	reply   provider.Reply
	// shown is set once anything of the reply is emitted, and answered once that is real text.
	shown, answered bool
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	conf, err := configOf(turn.Config)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	turn.Emit(runtimes.SessionStarted{Model: conf.model(turn.Request)})
	e, failure := connect(conf, turn.Setup)
	if failure != nil {
		return runtimes.Outcome{}, failure
	}
	c := &call{endpoint: e, turn: turn, request: conf.request(turn.Request)}
	err = c.converse(ctx)
	return runtimes.Outcome{Structured: map[string]any{"num_turns": len(c.request.Steps) + 1, "payload": c.reply}}, err
}

// send tries again only while the user has seen nothing of an answer.
func (c *call) send(ctx context.Context) error {
	for attempt := 1; ; attempt++ {
		c.reply = provider.Reply{Text: c.text, Reasoning: c.reasoning}
		err := c.service.api.Stream(ctx, c.at, c.request, &c.reply)
		c.account()
		wait, again := retryDelay(err, attempt)
		if !again || c.shown || ctx.Err() != nil {
			return err
		}
		c.turn.Emit(runtimes.Notice{
			Code:    runtimes.NoticeRetrying,
			Message: fmt.Sprintf("Attempt %d of %d follows in %s. %s", attempt+1, maxAttempts, wait.Round(time.Millisecond), c.explain(err).Message),
		})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

func (c *call) text(text string) {
	if text != "" {
		c.shown, c.answered = true, c.answered || !isBlank(text)
		c.turn.Emit(runtimes.TextDelta{Text: text, PartID: c.part("answer")})
	}
}

func (c *call) reasoning(text string) {
	if text != "" {
		c.shown = true
		c.turn.Emit(runtimes.ReasoningDelta{Text: text, PartID: c.part("reasoning")})
	}
}

// verdict fails a reply that is not a whole answer, so that no script takes it for one.
func (c *call) verdict() error {
	reply := c.reply
	failed := func(message, fix string) error {
		return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: strings.TrimSpace(message), Fix: fix}
	}
	switch {
	case reply.StopReason == "":
		return failed("The reply from "+c.address.Host+" ended before it was complete.", "Try again, and check that base_url is the address of this provider's API.")
	case reply.Ending == provider.Refused:
		return failed(fmt.Sprintf("The model refused to answer (%s). %s", reply.StopReason, reply.Explanation), "")
	case reply.Ending == provider.OutOfTokens:
		return failed(fmt.Sprintf("The answer was cut off at max_tokens (%d), which counts reasoning too.", c.request.MaxTokens), "Raise max_tokens in the runtime_config.")
	case reply.Ending == provider.Aborted:
		return failed(fmt.Sprintf("The model stopped early (%s). %s", reply.StopReason, reply.Explanation), "")
	case !c.answered && len(reply.Calls) == 0:
		return failed("The model sent an empty reply.", "Try again, or reword the prompt.")
	default:
		return c.budgetKept()
	}
}
