package codex

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func (s *server) fork(rpc *agentcli.RPC, params agentcli.Object, request runtimes.Request) error {
	if !request.ForkBefore.IsZero() {
		first, err := firstTurnSince(rpc, request.NativeID, request.ForkBefore)
		if err != nil {
			return err
		}
		if first != "" {
			params["beforeTurnId"] = first
		}
	}
	return rpc.Call("thread/fork", params, &s.thread)
}

// firstTurnSince returns the id of the first turn that was not over at a time, or "".
// It goes by a turn's end, since an imported prompt has a time just after its turn's start.
func firstTurnSince(rpc *agentcli.RPC, threadID string, since time.Time) (first string, _ error) {
	params := agentcli.Object{"threadId": threadID, "itemsView": "notLoaded", "sortDirection": "desc"}
	for {
		var page struct {
			Data       []turnInfo
			NextCursor string
		}
		if err := rpc.Call("thread/turns/list", params, &page); err != nil {
			return "", err
		}
		for _, turn := range page.Data {
			if turn.end().Before(since.Truncate(time.Millisecond)) {
				return first, nil
			}
			first = cmp.Or(turn.RootID, turn.ID) // A review lists a second turn inside its own.
		}
		if page.NextCursor == "" {
			return first, nil
		}
		params["cursor"] = page.NextCursor
	}
}

// end is never later than the turn's real end. Codex gives the start only in seconds,
// but a UUID of version 7 has it in milliseconds.
func (t turnInfo) end() time.Time {
	start := time.Unix(t.StartedAt, 0)
	if id, err := uuid.Parse(t.ID); err == nil && id.Version() == 7 {
		start = time.Unix(id.Time().UnixTime())
	}
	return start.Add(time.Duration(t.DurationMS) * time.Millisecond)
}
