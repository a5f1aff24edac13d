package termchat

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/store"
)

const mostSessions = 1000

// SessionsIn lists the conversations of a folder's repository, newest first. An empty runtimeID means any.
func SessionsIn(ctx context.Context, h history.History, runtimeID, dir string) ([]history.Session, error) {
	filter := store.Filter{Runtime: runtimeID, Root: store.WorkspaceAt(dir).Root, Limit: mostSessions}
	sessions, err := h.List(ctx, filter)
	// A scripted shell command, or a run that never reached its agent, has nothing to continue.
	return slices.DeleteFunc(sessions, func(s history.Session) bool {
		return s.Scripted && s.NativeID == "" && s.Usage.Tokens() == 0
	}), err
}
