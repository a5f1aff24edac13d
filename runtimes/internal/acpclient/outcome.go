package acpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// conclude takes a prompt's answer.
func (c *client) conclude(ctx context.Context, a answer) error {
	result := agentcli.As[promptResult](a.result)
	c.account(result)
	var answered, spoke, denied bool
	remarked := c.lastRemark(ctx)
	c.locked(func() {
		answered, spoke = c.answered, c.spoke
		denied = c.denied && !c.stopping
	})
	if result.StopReason == "cancelled" && denied { // Some agents end their turn so after a denial.
		result.StopReason = "end_turn"
	}
	// An agent that steers saves each prompt as it comes. Another may drop one that is cancelled.
	if !errors.Is(a.err, agentcli.ErrGone) && (c.Steers || result.StopReason != "cancelled") {
		c.markRead(a.nth)
	}
	if a.err != nil {
		return c.failure("", a.err)
	}
	c.lastAnswer = a.result
	switch result.StopReason {
	case "max_tokens":
		return fmt.Errorf("%s stopped at the model's limit of tokens", c.agent.Name)
	case "max_turn_requests":
		if c.turn.MaxTurns > 0 {
			return c.agent.MaxTurns(c.turn.MaxTurns)
		}
		return fmt.Errorf("%s stopped at its limit of model requests for a turn", c.agent.Name)
	case "refusal":
		return errors.New("the model refused to go on")
	case "cancelled":
		return fmt.Errorf("%s cancelled the turn", c.agent.Name)
	}
	if remarked != nil {
		return remarked
	}
	if c.FailsSilently && !spoke && !c.runsCommand {
		return &runtimes.Error{
			Code:    runtimes.CodeTurnFailed,
			Message: c.agent.Name + " ended its turn with no answer, and gave no reason.",
			Fix:     "Run it in a terminal to see why: its provider may have refused the request.",
		}
	}
	if c.MustAnswer && !answered && !c.runsCommand {
		return &runtimes.Error{
			Code:    runtimes.CodeTurnFailed,
			Message: "The model gave no answer: its provider blocked it, or left it empty.",
			Fix:     "Reword the prompt, or try another model.",
		}
	}
	return nil
}

// These words tell a rejected key and a rate limit, for which ACP has no codes.
var (
	rejected = lazyregexp.New(`(?i)\b401\b|unauthori[sz]ed|unauthenticated|` +
		`api[ _-]key (is )?(not valid|invalid|expired)|(invalid|incorrect) (x-)?api[ _-]key`)
	limited = lazyregexp.New(`(?i)\b429\b|rate[ _-]limit|too many requests|resource_exhausted`)
)

// StatusIn returns the HTTP status that a message shows, if it is 401 or 429, and else 0.
func StatusIn(message string) int {
	switch {
	case rejected().MatchString(message):
		return http.StatusUnauthorized
	case limited().MatchString(message):
		return http.StatusTooManyRequests
	default:
		return 0
	}
}

// Failure returns the error for a model request that failed. The HTTP status may be 0.
func Failure(agent agentcli.Agent, status int, message string) *runtimes.Error {
	status = cmp.Or(status, StatusIn(message))
	spent := agent.SpentQuotaIn(message, time.Time{}, time.Now())
	if spent != nil && status != http.StatusUnauthorized {
		return spent
	}
	return agent.APIFailure(status, message)
}

// failure gives an agent's refusal its code, and passes other errors on.
func (c *client) failure(doing string, err error) error {
	refusal, ok := errors.AsType[*agentcli.RPCError](err)
	if !ok {
		return err
	}
	status, message := refusal.Code, refusal.Message
	data := agentcli.As[struct{ Details, Message string }](refusal.Data)
	if details := cmp.Or(data.Details, data.Message, agentcli.As[string](refusal.Data)); details != "" {
		message += ": " + details
	}
	if status == codeAuthRequired {
		status = http.StatusUnauthorized
	} else {
		status = cmp.Or(StatusIn(message), status)
	}
	// Some agents pass on the provider's whole response.
	response := agentcli.As[struct{ Error struct{ Message string } }]([]byte(message))
	message = cmp.Or(response.Error.Message, message, "The agent gave no reason.")
	failure := c.agent.SpentQuotaIn(message, time.Time{}, time.Now())
	if failure == nil || status == http.StatusUnauthorized {
		return c.agent.APIFailure(status, doing+message)
	}
	if failure.ResetsAt == nil && c.QuotaReset != nil {
		if at := c.QuotaReset(message, time.Now()); at != nil {
			return c.agent.QuotaSpent(at)
		}
	}
	return failure
}
