package kimi

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// logFiles returns the logs of a session's main agent and of its subagents.
func logFiles(setup runtimes.Setup, id string) []string {
	return agentcli.Glob(sessionsDir(setup), "*/"+filepath.Base(id)+"/agents/*/wire.jsonl")
}

type record struct {
	Type, Model, Reason string
	Usage               struct{ InputOther, Output, InputCacheRead, InputCacheCreation int64 }
	Error               struct {
		Message string
		Details struct{ StatusCode int }
	}
}

// An account adds up what one run has written to the logs.
type account struct {
	session acpclient.Session
	// models has the model of each log's latest request. A usage names only its alias.
	models       map[string]string
	begun, ended int
	filled       int64
	failure      *runtimes.Error
}

func watch(ctx context.Context, session acpclient.Session) (finish func(error) error, _ error) {
	turn := session.Turn
	logs := agentcli.NewTail(func() []string { return logFiles(turn.Setup, session.ID) })
	return func(failure error) error {
		a := account{session: session, models: map[string]string{}}
		logs.ReadUntil(ctx, a.add, func() bool {
			needsNoTurn := turn.Command != "" || errors.Is(failure, agentcli.ErrGone)
			return needsNoTurn || a.ended > 0 && a.ended >= a.begun
		})
		session.Filled(a.filled)
		if a.failure != nil && ctx.Err() == nil {
			return a.failure
		}
		return failure
	}, nil
}

func (a *account) add(path string, line []byte) {
	r := agentcli.As[record](line)
	main := filepath.Base(filepath.Dir(path)) == "main"
	switch {
	case r.Type == "llm.request":
		a.models[path] = r.Model
	case r.Type == "usage.record":
		usage := runtimes.Usage{
			Model: a.models[path], InputTokens: r.Usage.InputOther, OutputTokens: r.Usage.Output,
			CacheReadTokens: r.Usage.InputCacheRead, CacheWriteTokens: r.Usage.InputCacheCreation,
		}
		a.session.Bill(usage)
		if main {
			a.filled = usage.Tokens()
		}
	case r.Type == "turn.prompt" && main:
		a.begun++
	case r.Type == "turn.ended" && main:
		a.ended++
		if r.Reason == "failed" {
			a.failure = acpclient.Failure(agent, r.Error.Details.StatusCode, r.Error.Message)
		}
	}
}
