package opencode

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func sessionPath(id string) string { return "/session/" + url.PathEscape(id) }

// sessionDir returns the folder in which a session began, or "".
func (s *server) sessionDir(ctx context.Context, id string) string {
	var session struct{ Directory string }
	_ = s.call(ctx, http.MethodGet, sessionPath(id), nil, &session) // The resume reports an unknown id.
	return session.Directory
}

// forkBefore copies a session up to its first prompt since a time.
func (s *server) forkBefore(ctx context.Context, id string, before time.Time) (string, error) {
	var messages []struct{ Info message }
	if err := s.call(ctx, http.MethodGet, sessionPath(id)+"/message", nil, &messages); err != nil {
		return "", err
	}
	cut := agentcli.Object{}
	for _, m := range messages {
		if m.Info.Role == "user" && m.Info.Time.Created >= before.UnixMilli() {
			cut["messageID"] = m.Info.ID
			break
		}
	}
	var fork struct{ ID string }
	err := s.call(ctx, http.MethodPost, sessionPath(id)+"/fork", cut, &fork)
	return fork.ID, err
}

// seed adds a message to which the model does not reply.
func (s *server) seed(ctx context.Context, id, text string) error {
	body := agentcli.Object{"noReply": true, "parts": []agentcli.Object{{"type": "text", "text": text}}}
	return s.call(ctx, http.MethodPost, sessionPath(id)+"/message", body, new(json.RawMessage))
}

// lastMessage returns the id of a session's newest message. If that can't be read, it
// returns a value that matches no other.
func (s *server) lastMessage(id string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	var messages []struct{ Info message }
	err := s.call(ctx, http.MethodGet, sessionPath(id)+"/message?limit=1", nil, &messages)
	if err != nil || len(messages) == 0 {
		return rand.Text()
	}
	return messages[len(messages)-1].Info.ID
}
