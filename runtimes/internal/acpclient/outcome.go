package acpclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// conclude takes a prompt's answer.
func (c *client) conclude(a answer) error {
	result := agentcli.As[promptResult](a.result)
	unpriced := c.account(result)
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
	answered := false
	c.locked(func() { answered = c.answered })
	if c.MustAnswer && !answered && !c.runsCommand {
		return &runtimes.Error{
			Code:    runtimes.CodeTurnFailed,
			Message: "The model gave no answer: its provider blocked it, or left it empty.",
			Fix:     "Reword the prompt, or try another model.",
		}
	}
	return unpriced
}

// account emits a prompt's usage; one that failed may still have a cost. It fails
// if a budget can't be kept.
func (c *client) account(result promptResult) error {
	switch usage := c.usage(result); {
	case c.Watch != nil, usage.Tokens() == 0 && usage.CostUSD == nil:
	case c.Prices == "":
		c.turn.Emit(usage)
	default:
		if failure := c.meter.Emit(usage); failure != nil {
			return failure
		}
	}
	return nil
}

func (c *client) usage(result promptResult) runtimes.Usage {
	u := result.Usage
	usage := runtimes.Usage{
		InputTokens: u.InputTokens, OutputTokens: u.OutputTokens + u.ThoughtTokens, ReasoningTokens: u.ThoughtTokens,
		CacheReadTokens: u.CachedReadTokens, CacheWriteTokens: u.CachedWriteTokens, Model: c.session.Model,
	}
	// Agents differ on whether input includes the cache. The total tells.
	if rest := u.TotalTokens - u.InputTokens - u.OutputTokens; rest == 0 || rest == u.ThoughtTokens {
		usage.InputTokens = max(0, u.InputTokens-u.CachedReadTokens-u.CachedWriteTokens)
	}
	if models := result.Meta.Quota.Models; len(models) > 0 {
		usage.Model = cmp.Or(models[len(models)-1].Model, usage.Model)
	}
	c.locked(func() {
		// The cost is the session's, so a resumed run has one only if it knows the start.
		if c.cost != nil && (c.costBefore != nil || c.turn.NativeID == "") {
			before := *cmp.Or(c.costBefore, new(0.0))
			usage.CostUSD, usage.CostSource = new(max(0, *c.cost-before)), runtimes.CostReported
		}
	})
	return usage
}

// codeAuthRequired is ACP's error for a missing login.
const codeAuthRequired = -32000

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
