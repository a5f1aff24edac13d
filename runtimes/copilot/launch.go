package copilot

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func prepare(_ context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	dialect.Launch.Args = slices.Concat(dialect.Launch.Args,
		agentcli.Flags("--model", agentcli.Model(request)), // Over ACP it takes none with a provider of the user's.
		agentcli.Flags("--reasoning-effort", request.Effort),
		agentcli.Flags("--agent", request.Agent),
		agentcli.Flags("--add-dir", request.ExtraDirs...),
	)
	if err := addServers(request.MCPServers, dialect); err != nil {
		return fmt.Errorf("write the MCP servers of this run: %w", err)
	}
	dialect.HasHooks = hasHooks(request.Setup)
	dialect.Tool = func(call *acpclient.Call) { call.Name, _ = acpclient.MCPName(call.Name, "-", request.MCPServers) }
	// A resumed session would stay as it was left, which may be on autopilot.
	dialect.Fixed = map[string]string{"permissions": "off"}
	dialect.Mode = func(string) string {
		if request.PermissionMode == runtimes.ModePlan {
			return "plan"
		}
		return "agent"
	}
	dialect.ModelName = func(id string) string { return cmp.Or(id, proc.Getenv(request.Environ, "COPILOT_MODEL")) }
	dialect.Transcript = func(id string) string { return agentcli.FileStamp(eventsFile(request.Setup, id)) }

	var events *agentcli.Tail
	dialect.Watch = func(_ context.Context, session acpclient.Session) (func(error) error, error) {
		events = agentcli.NewTail(func() []string { return []string{eventsFile(request.Setup, session.ID)} })
		return func(failure error) error { return failure }, nil
	}
	dialect.ModelWrote = func(ctx context.Context, text string) bool { return modelWrote(ctx, events, text) }
	return nil
}

func eventsFile(setup runtimes.Setup, id string) string {
	return filepath.Join(configDir(setup), "session-state", filepath.Base(id), "events.jsonl")
}

// modelWrote looks in the session's own log, which tells an answer from an error.
func modelWrote(ctx context.Context, events *agentcli.Tail, text string) (wrote bool) {
	known := false
	events.ReadUntil(ctx, func(_ string, line []byte) {
		event := agentcli.As[struct {
			Type string
			Data struct{ Content, Message string }
		}](line)
		switch {
		case event.Type == "assistant.message" && strings.HasSuffix(event.Data.Content, text):
			known, wrote = true, true
		case event.Data.Message != "" && strings.HasSuffix(text, event.Data.Message):
			known, wrote = true, false
		}
	}, func() bool { return known })
	return wrote
}

// aside knows the remarks that say nothing new, and those that announce a retry.
func aside(text string) (runtimes.Notice, bool) {
	remark, ok := strings.CutPrefix(text, "Info: ")
	switch {
	case !ok:
		return runtimes.Notice{}, false
	case strings.HasSuffix(remark, "Retrying..."):
		return agent.Retry(agentcli.Retry{Cause: remark}), true
	default: // It also names each file that it edits.
		return runtimes.Notice{}, remark == "Operation cancelled by user" || filepath.IsAbs(remark)
	}
}
