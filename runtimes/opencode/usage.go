package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A message of the assistant is one model request.
type message struct {
	ID, SessionID             string
	Role, ProviderID, ModelID string
	Time                      struct{ Created int64 }
	Cost                      float64
	// Finish is the provider's reason for ending the answer.
	Finish string
	// Summary is true on the answer that compacts a session, and an object on a prompt.
	Summary json.RawMessage
	Tokens  tokenCounts
	Error   struct {
		Name string
		Data struct {
			StatusCode int
			Message    string
		}
	}
}

type tokenCounts struct {
	Total, Input, Output, Reasoning int64
	Cache                           struct{ Read, Write int64 }
}

func (t tokenCounts) withoutReasoning() int64 {
	return t.Input + t.Output + t.Cache.Read + t.Cache.Write
}

// wholeOutput has the reasoning once. Until April 2026 the output of some providers included it,
// which shows in the total.
func (t tokenCounts) wholeOutput() int64 {
	if t.Total == t.withoutReasoning() && t.Reasoning <= t.Output {
		return t.Output
	}
	return t.Output + t.Reasoning
}

func (m message) isSummary() bool { return string(m.Summary) == "true" }

func (m message) usage() runtimes.Usage {
	t := m.Tokens
	usage := runtimes.Usage{
		InputTokens: t.Input, OutputTokens: t.wholeOutput(), ReasoningTokens: t.Reasoning,
		CacheReadTokens: t.Cache.Read, CacheWriteTokens: t.Cache.Write, Model: m.ProviderID + "/" + m.ModelID,
	}
	if m.Cost > 0 { // opencode also gives 0 for a model whose price it doesn't know.
		usage.CostUSD, usage.CostSource = &m.Cost, runtimes.CostReported
	}
	return usage
}

// requests returns the model requests of a session and, before them, of its subagents.
func (s *server) requests(ctx context.Context, session string, since time.Time) (found []message, err error) {
	var children []struct {
		ID   string
		Time struct{ Updated int64 }
	}
	var messages []struct{ Info message }
	path := sessionPath(session)
	err = errors.Join(
		s.call(ctx, http.MethodGet, path+"/message", nil, &messages),
		s.call(ctx, http.MethodGet, path+"/children", nil, &children),
	)
	for _, child := range children {
		if child.Time.Updated >= since.UnixMilli() {
			more, childErr := s.requests(ctx, child.ID, since)
			found = append(found, more...)
			err = errors.Join(err, childErr)
		}
	}
	for _, m := range messages {
		if m.Info.Role == "assistant" && m.Info.Time.Created >= since.UnixMilli() {
			found = append(found, m.Info)
		}
	}
	return found, err
}

// account emits the usage of the whole run, also of a cancelled one, and gives a
// failure the code of the HTTP status that ACP leaves out. ACP also calls an answer that
// ran out of tokens complete.
func (w *watcher) account(runCtx context.Context, failure error) error {
	if errors.Is(failure, agentcli.ErrGone) {
		return failure
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(runCtx), patience)
	defer cancel()
	turn := w.session.Turn
	requests, err := w.requests(ctx, w.session.ID, w.began)
	if err != nil && runCtx.Err() == nil {
		message := "This run's usage is incomplete: " + err.Error()
		turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
	}
	var last message
	var filled int64
	for _, request := range requests {
		last = request
		usage := request.usage()
		if usage.Tokens() == 0 {
			continue
		}
		turn.Emit(usage)
		switch {
		case request.SessionID != w.session.ID:
		case request.isSummary():
			turn.Emit(runtimes.Notice{Code: runtimes.NoticeCompacted, Message: w.agent.Name + madeRoom})
			filled = request.Tokens.Output
		default:
			filled = usage.Tokens()
		}
	}
	w.session.Filled(filled)
	if typed, ok := errors.AsType[*runtimes.Error](failure); ok && typed.QuotaSpent {
		return failure
	}
	if failure == nil && last.Finish == "length" && !last.isSummary() {
		return fmt.Errorf("%s stopped at the model's limit of tokens", w.agent.Name)
	}
	status := last.Error.Data.StatusCode
	if failure != nil && (status == http.StatusUnauthorized || status == http.StatusTooManyRequests) {
		return w.agent.APIFailure(status, failure.Error())
	}
	return failure
}
