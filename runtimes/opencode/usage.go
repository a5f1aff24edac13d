package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A message of the assistant is one model request.
type message struct {
	Role, ProviderID, ModelID string
	Time                      struct{ Created int64 }
	Cost                      float64
	// Summary is true on the answer that compacts a session, and an object on a prompt.
	Summary json.RawMessage
	Tokens  struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
	Error struct {
		Name string
		Data struct {
			StatusCode int
			Message    string
		}
	}
}

func (m message) usage() runtimes.Usage {
	t := m.Tokens
	usage := runtimes.Usage{
		InputTokens: t.Input, OutputTokens: t.Output + t.Reasoning, ReasoningTokens: t.Reasoning,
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
	path := "/session/" + url.PathEscape(session)
	err = errors.Join(
		s.call(ctx, http.MethodGet, path+"/message", "", &messages),
		s.call(ctx, http.MethodGet, path+"/children", "", &children),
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

// account emits the usage of the whole turn, also of a cancelled one, and gives a
// failure the code of the HTTP status that ACP leaves out.
func (s *server) account(turnCtx context.Context, session string, since time.Time, failure error) error {
	if errors.Is(failure, agentcli.ErrGone) {
		return failure
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(turnCtx), patience)
	defer cancel()
	requests, err := s.requests(ctx, session, since)
	if err != nil && turnCtx.Err() == nil {
		message := "This run's usage is incomplete: " + err.Error()
		s.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
	}
	status := 0
	for _, request := range requests {
		status = request.Error.Data.StatusCode
		if request.usage().Tokens() > 0 {
			s.turn.Emit(request.usage())
		}
	}
	if failure != nil && (status == http.StatusUnauthorized || status == http.StatusTooManyRequests) {
		return agent.APIFailure(status, failure.Error())
	}
	return failure
}
