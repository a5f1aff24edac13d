package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
)

// withdrawal is the notification that a request needs no answer any more.
const withdrawal = "serverRequest/resolved"

// threadInfo answers thread/start and thread/resume.
type threadInfo struct {
	Thread struct {
		ID   string `json:"id"`
		Path string `json:"path"`
	} `json:"thread"`
	Sandbox struct {
		Type    string `json:"type"`
		Network bool   `json:"networkAccess"`
	} `json:"sandbox"`
	Model         string `json:"model"`
	Effort        string `json:"reasoningEffort"`
	Dir           string `json:"cwd"`
	Collaboration struct {
		Mode string `json:"mode"`
	} `json:"collaborationMode"`
}

// notification holds the parameters of the notifications about a thread.
type notification struct {
	ThreadID string `json:"threadId"`
	TurnID   string `json:"turnId"`
	ItemID   string `json:"itemId"`
	Delta    string `json:"delta"`
	Summary  int    `json:"summaryIndex"`
	Item     item   `json:"item"`

	Turn  json.RawMessage `json:"turn"`
	Usage struct {
		Total tokens `json:"total"`
		Last  struct {
			tokens
			// All is what the context holds, also after a compaction.
			All int64 `json:"totalTokens"`
		} `json:"last"`
		Window int64 `json:"modelContextWindow"`
	} `json:"tokenUsage"`
	Limits rateLimits     `json:"rateLimits"`
	Plan   []planStepInfo `json:"plan"`
	Hook   hookRun        `json:"run"`

	Error     json.RawMessage `json:"error"` // A turnError, or text about an MCP server.
	WillRetry bool            `json:"willRetry"`
	Name      string          `json:"name"`
	Status    string          `json:"status"`
	Message   string          `json:"message"`
	ToModel   string          `json:"toModel"`
}

type planStepInfo struct{ Step, Status string }

type hookRun struct {
	ID, EventName, Status string
	Entries               []struct{ Kind, Text string }
}

type turnInfo struct {
	ID     string    `json:"id"`
	Status string    `json:"status"`
	Error  turnError `json:"error"`

	RootID     string `json:"rootTurnId"`
	StartedAt  int64  `json:"startedAt"`
	DurationMS int64  `json:"durationMs"`
}

type turnError struct {
	Message string          `json:"message"`
	Details string          `json:"additionalDetails"`
	Info    json.RawMessage `json:"codexErrorInfo"`
}

var httpStatus = lazyregexp.New(`(?:"httpStatusCode":|status:? )(\d{3})\b`)

// status finds the HTTP status, which "exec" gives only inside its message.
func (e turnError) status() int {
	switch string(e.Info) {
	case `"unauthorized"`:
		return http.StatusUnauthorized
	case `"rateLimitExceeded"`:
		return http.StatusTooManyRequests
	}
	if found := httpStatus().FindStringSubmatch(string(e.Info) + e.Message + e.Details); found != nil {
		status, _ := strconv.Atoi(found[1])
		return status
	}
	return 0
}

func (e turnError) String() string {
	if e.Details == "" {
		return e.Message
	}
	return e.Message + " (" + e.Details + ")"
}

// failure takes the subscription's windows, as far as they are known.
func (e turnError) failure(windows []runtimes.QuotaWindow) *runtimes.Error {
	if e.quotaSpent() {
		failure := agent.QuotaSpent(e.resetTime(windows, time.Now()))
		if failure.ResetsAt == nil {
			failure.Message = e.String() // It says which limit, and what to do.
		}
		return failure
	}
	return agent.APIFailure(e.status(), cmp.Or(e.String(), "Codex reported that the turn failed."))
}

// tokens counts as OpenAI does, with the cache inside the input.
type tokens struct {
	Input      int64 `json:"inputTokens"`
	CacheRead  int64 `json:"cachedInputTokens"`
	CacheWrite int64 `json:"cacheWriteInputTokens"`
	Output     int64 `json:"outputTokens"`
	Reasoning  int64 `json:"reasoningOutputTokens"`
}

// execTokens is the same, as "exec" and the rollout files spell it.
type execTokens struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
	Reasoning  int64 `json:"reasoning_output_tokens"`
}

func (t execTokens) since(before execTokens) tokens {
	return tokens{
		Input:      t.Input - before.Input,
		CacheRead:  t.CacheRead - before.CacheRead,
		CacheWrite: t.CacheWrite - before.CacheWrite,
		Output:     t.Output - before.Output,
		Reasoning:  t.Reasoning - before.Reasoning,
	}
}

func (t tokens) usage(model string) runtimes.Usage {
	return runtimes.Usage{
		InputTokens:     max(0, t.Input-t.CacheRead-t.CacheWrite),
		CacheReadTokens: t.CacheRead, CacheWriteTokens: t.CacheWrite,
		OutputTokens: t.Output, ReasoningTokens: t.Reasoning, Model: model,
	}
}
