package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes"
)

// mostFiles is how many paths the message box suggests.
const mostFiles = 30

// SearchFiles returns the paths in a folder that match what follows an "@", best first.
func (a *API) SearchFiles(ctx context.Context, p struct {
	Dir   string `json:"dir"`
	Query string `json:"query"`
}) ([]string, error) {
	return a.files.Search(ctx, workspace.ExpandHome(p.Dir), p.Query, mostFiles)
}

// Commands lists what can follow a "/" in a chat with these settings.
func (a *API) Commands(ctx context.Context, settings runs.Settings) ([]runtimes.Command, error) {
	chats, err := a.chatsOf(ctx, "", settings.Machine)
	if err != nil {
		return nil, err
	}
	return chats.Commands(ctx, settings)
}
