package desktop

import (
	"context"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/saved"
)

// A SourceTrial is what came of trying a transform as a history source.
type SourceTrial struct {
	Trial
	Preview history.SourcePreview `json:"preview"`
}

// TrySource is TryTransform on the newest file that a glob matches.
func (a *API) TrySource(ctx context.Context, p struct {
	Name   string  `json:"name"`
	Source *string `json:"source,omitempty"`
	Glob   string  `json:"glob"`
}) (SourceTrial, error) {
	ctx, cancel := a.startTrial(ctx)
	defer cancel()
	code, err := a.codeToTry(ctx, p.Name, p.Source)
	if err != nil {
		return SourceTrial{}, err
	}
	preview, err := a.services.History.PreviewSource(ctx, p.Glob, code)
	preview.Run.Value = nil // The preview stands for it.
	trial, err := trialOf(preview.Run, err)
	return SourceTrial{Trial: trial, Preview: preview}, err
}

// AddSource saves a history source of the user's own.
func (a *API) AddSource(ctx context.Context, p struct {
	saved.Source
	Replace bool `json:"replace"`
}) (None, error) {
	defer a.follower.Restart()
	_, err := a.services.History.AddSource(ctx, p.Source, p.Replace)
	return None{}, err
}

// RemoveSource removes one, and says what is stored from it.
func (a *API) RemoveSource(ctx context.Context, name string) (history.Exclusion, error) {
	a.follower.Close()
	defer a.follower.Restart()
	return a.services.History.RemoveSource(ctx, name)
}
