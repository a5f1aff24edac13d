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
	// namesSession matches the variables and the fields of a request in which agents say who they are.
	namesSession = lazyregexp.New(`(?i)(?:session|thread|conversation)[_-]?id$`)
	isOwnTool    = lazyregexp.New(`history_(?:search|show|blame)$`)
)

// longestWait allows for a user who is asked before the call is made.
const longestWait = 30 * time.Minute

// askers returns the ids of the sessions that a call may come from. MCP has no field for that,
// so a server that an agent has started goes by what the agent says, and by who waits for an answer.
func (r reader) askers(ctx context.Context, filter store.Filter) ([]string, error) {
	if r.SessionID != "" {
		return []string{r.SessionID}, nil
	}
	named := idsIn(mcp.Meta(ctx))
	for _, variable := range r.Environ {
		if name, value, _ := strings.Cut(variable, "="); namesSession().MatchString(name) {
			named = append(named, value)
		}
	}
	ids, err := r.store.WithNativeIDs(ctx, named)
	if err != nil {
		return nil, err
	}
	filter.Since = time.Now().Add(-longestWait)
	active, err := r.store.Sessions(ctx, filter)
	if err != nil {
		return nil, err
	}
	for _, session := range active {
		if waits, err := r.awaitsAnswer(ctx, session.ID); err != nil {
			return nil, err
		} else if waits {
			ids = append(ids, session.ID)
		}
	}
	return ids, nil
}

func idsIn(meta map[string]any) (ids []string) {
	for name, value := range meta {
		switch value := value.(type) {
		case string:
			if namesSession().MatchString(name) {
				ids = append(ids, value)
			}
		case map[string]any:
			ids = append(ids, idsIn(value)...)
		}
	}
	return ids
}

// awaitsAnswer reports whether a session's transcript ends in a call of one of these tools.
func (r reader) awaitsAnswer(ctx context.Context, sessionID string) (bool, error) {
	messages, err := r.store.Messages(ctx, sessionID, store.Page{Limit: 10})
	answered := map[string]bool{}
	for _, m := range slices.Backward(messages) {
		switch {
		case m.Kind != store.KindToolCall:
			answered[m.CallID] = true
		case !answered[m.CallID] && isOwnTool().MatchString(m.ToolName):
			return true, nil
		}
	}
	return false, err
}
