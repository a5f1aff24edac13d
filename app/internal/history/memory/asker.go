package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
	"github.com/paddock-app/paddock/store"
)

var (
	// namesSession and namesCall match the variables, and the fields of a request, in which agents say who asks.
	namesSession = lazyregexp.New(`(?i)(?:session|thread|conversation)[_-]?id$`)
	namesCall    = lazyregexp.New(`(?i)(?:tool[_-]?use|call)[_-]?id$`)
	isOwnTool    = lazyregexp.New(`history_(?:search|show|blame)$`)
)

const (
	// longestWait allows for a user who is asked before the call is made.
	longestWait = 30 * time.Minute
	// transcriptLag is how long after a call an agent may write it to its transcript.
	transcriptLag = 2 * time.Second
)

// askers returns the ids of the sessions that a call may come from. MCP has no field for that,
// so a server that an agent has started goes by what the agent says, and by who waits for an answer.
func (r reader) askers(ctx context.Context, filter store.Filter) ([]string, error) {
	if r.SessionID != "" {
		return []string{r.SessionID}, nil
	}
	named := valuesIn(mcp.Meta(ctx), namesSession().MatchString)
	// A variable is out of date once the agent has resumed or cleared a session. The call's id never is.
	var callIDs []string
	if len(named) == 0 && !r.store.ReadOnly() {
		callIDs = valuesIn(mcp.Meta(ctx), namesCall().MatchString)
	}
	for _, variable := range r.Environ {
		if name, value, _ := strings.Cut(variable, "="); namesSession().MatchString(name) {
			named = append(named, value)
		}
	}
	waiting, err := r.awaitTranscript(ctx, filter, callIDs)
	if err != nil {
		return nil, err
	}
	ids, err := r.store.WithNativeIDs(ctx, named)
	return append(ids, waiting...), err
}

func valuesIn(meta map[string]any, isWanted func(name string) bool) (values []string) {
	for name, value := range meta {
		switch value := value.(type) {
		case string:
			if isWanted(name) {
				values = append(values, value)
			}
		case map[string]any:
			values = append(values, valuesIn(value, isWanted)...)
		}
	}
	return values
}

// awaitTranscript returns the sessions that wait for one of these tools. Given the call's ids,
// it first waits for a transcript to have that call.
func (r reader) awaitTranscript(ctx context.Context, filter store.Filter, callIDs []string) ([]string, error) {
	filter.Since = time.Now().Add(-longestWait)
	for deadline := time.Now().Add(transcriptLag); ; {
		active, err := r.store.Sessions(ctx, filter)
		if err != nil {
			return nil, err
		}
		var waiting []string
		found := len(callIDs) == 0
		for _, session := range active {
			open, err := r.openCalls(ctx, session.ID)
			if err != nil {
				return nil, err
			}
			if len(open) > 0 {
				waiting = append(waiting, session.ID)
			}
			found = found || slices.ContainsFunc(open, func(id string) bool { return slices.Contains(callIDs, id) })
		}
		if found || time.Now().After(deadline) {
			return waiting, nil
		}
		time.Sleep(50 * time.Millisecond)
		if warning := r.catchUp(ctx); warning != "" {
			callIDs = nil
		}
	}
}

// openCalls returns the ids of the calls of these tools that a session's transcript ends in.
func (r reader) openCalls(ctx context.Context, sessionID string) (ids []string, _ error) {
	messages, err := r.store.Messages(ctx, sessionID, store.Page{Limit: 10})
	answered := map[string]bool{}
	for _, m := range slices.Backward(messages) {
		switch {
		case m.Kind != store.KindToolCall:
			answered[m.CallID] = true
		case !answered[m.CallID] && isOwnTool().MatchString(m.ToolName):
			ids = append(ids, m.CallID)
		}
	}
	return ids, err
}
