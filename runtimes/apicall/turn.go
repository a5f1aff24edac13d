package apicall

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/internal/strict"
)

// A call is a turn's latest request, and what has come of it.
type call struct {
	*endpoint
	turn    *runtimes.Turn
	request provider.Request
	reply   provider.Reply
	schema  strict.Schema
	// held is the text of an answer that the schema may rewrite once it is whole.
	held strings.Builder
	// parts counts the parts of the turn's text that have ended.
	parts int
	// shown is set once anything of the reply is emitted, answered once it has real text,
	// and reasoned once it has reasoning.
	shown, answered, reasoned bool
	madeRoom                  bool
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
	schema := conf.answerSchema(turn.Request)
	c := &call{endpoint: e, turn: turn, request: conf.request(turn.Request, schema), schema: schema}
	err = c.converse(ctx)
	return runtimes.Outcome{Structured: map[string]any{"num_turns": len(c.request.Steps) + 1, "payload": c.reply}}, err
}

// send tries again only while the user has seen nothing of an answer.
func (c *call) send(ctx context.Context) error {
	for attempt := 1; ; attempt++ {
		c.shown = false
		c.answered = false
		c.reasoned = false
		c.held.Reset()
		c.reply = provider.Reply{Text: c.text, Reasoning: c.reasoning, EndPart: c.endPart}
		err := c.service.api().Stream(ctx, c.at, c.request, &c.reply)
		wait, again := retryDelay(err, attempt)
		last := !again || c.shown || ctx.Err() != nil
		if last {
			c.endPart()
		}
		c.account()
		if last {
			return err
		}
		c.turn.Emit(runtimes.Notice{
			Code: runtimes.NoticeRetrying,
			Message: fmt.Sprintf("Attempt %d of %d follows in %s. %s",
				attempt+1, maxAttempts, wait.Round(time.Millisecond), c.explain(err).Message),
		})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

func (c *call) text(text string) {
	c.answered = c.answered || !isBlank(text)
	if c.schema.Rewrites {
		c.held.WriteString(text)
	} else {
		c.show(text)
	}
}

func (c *call) show(text string) {
	if text != "" {
		c.shown = true
		c.turn.Emit(runtimes.TextDelta{Text: text, PartID: c.part("answer")})
	}
}

func (c *call) reasoning(text string) {
	if text != "" {
		c.shown, c.reasoned = true, true
		c.turn.Emit(runtimes.ReasoningDelta{Text: text, PartID: c.part("reasoning")})
	}
}

// endPart shows what was held back. Text after it starts a new part.
func (c *call) endPart() {
	c.show(c.schema.Restore(c.held.String()))
	c.held.Reset()
	c.parts++
}

func (c *call) part(kind string) string {
	if c.parts == 0 {
		return kind
	}
	return fmt.Sprintf("%s-%d", kind, c.parts+1)
}

// verdict fails a reply that is not a whole answer, so that no script takes it for one.
func (c *call) verdict() error {
	reply := c.reply
	failed := func(message, fix string) error {
		return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: strings.TrimSpace(message), Fix: fix}
	}
	switch {
	case reply.StopReason == "":
		return failed("The reply from "+c.address.Host+" ended before it was complete.",
			"Try again, and check that base_url is the address of this provider's API.")
	case reply.Ending == provider.Refused:
		return failed(fmt.Sprintf("The model refused to answer (%s). %s", reply.StopReason, reply.Explanation), "")
	case reply.Ending == provider.OutOfTokens:
		limit := fmt.Sprintf("max_tokens (%d)", c.request.MaxTokens)
		if c.request.MaxTokens == 0 {
			limit = "the server's limit of tokens"
		}
		message := "The answer was cut off at " + limit + ", which counts reasoning too."
		return failed(message, "Raise max_tokens in the runtime_config.")
	case reply.Ending == provider.Aborted:
		return failed(fmt.Sprintf("The model stopped early (%s). %s", reply.StopReason, reply.Explanation), "")
	case !c.answered && len(reply.Calls) == 0:
		return failed("The model sent an empty reply.", "Try again, or reword the prompt.")
	default:
		return c.budgetKept()
	}
}
