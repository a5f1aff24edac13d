package apicall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// maxRequests bounds a turn whose model keeps calling tools.
const maxRequests = 25

func offered(run runtimes.Request) (all []tools.Tool) {
	for _, tool := range run.Tools {
		all = append(all, tools.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema})
	}
	return all
}

// converse sends requests until a reply calls no tool.
func (c *call) converse(ctx context.Context) error {
	for {
		c.fitBudget()
		if err := c.send(ctx); err != nil {
			return c.explain(err)
		}
		if c.needsRoom() {
			c.makeRoom()
			continue
		}
		switch err := c.verdict(); {
		case err != nil || len(c.reply.Calls) == 0:
			return err
		case len(c.request.Tools) == 0:
			return errors.New("the model called a tool, and the run has none")
		case len(c.request.Steps)+1 == maxRequests:
			return &runtimes.Error{
				Code: runtimes.CodeTurnFailed,
				Message: fmt.Sprintf("The model was still calling tools at the limit of %d requests in a turn.",
					maxRequests),
				Fix: "Ask for less at once.",
			}
		}
		if err := c.callTools(ctx); err != nil {
			return err
		}
	}
}

// callTools goes in the model's order, since a call may depend on the one before.
func (c *call) callTools(ctx context.Context) error {
	step := provider.Step{Reply: c.reply, Responses: make([]tools.Response, len(c.reply.Calls))}
	for i, call := range step.Calls {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// Providers' own ids may be missing or repeat.
		output, _ := c.turn.CallTool(ctx, fmt.Sprintf("call-%d-%d", len(c.request.Steps)+1, i+1), call.Name, call.Args)
		if err := json.Unmarshal([]byte(output), &step.Responses[i]); err != nil {
			return fmt.Errorf("the response of %s: %w", call.Name, err)
		}
	}
	c.request.Steps = append(c.request.Steps, step)
	return nil
}

// needsRoom reports whether a model that was not known to reason did, and so ran into
// a limit that the user never set.
func (c *call) needsRoom() bool {
	reasoned := c.reasoned || c.reply.Usage.ReasoningTokens > 0
	return c.reply.Ending == provider.OutOfTokens && reasoned && c.MaxTokens == nil &&
		c.request.MaxTokens == defaultMaxTokens && !c.madeRoom
}

func (c *call) makeRoom() {
	c.madeRoom = true
	c.request.MaxTokens = c.service.reasoningMaxTokens
	c.turn.Emit(runtimes.Notice{
		Code:    runtimes.NoticeRetrying,
		Message: "The model's reasoning left no room for its answer, so it is asked again with more tokens.",
	})
}
