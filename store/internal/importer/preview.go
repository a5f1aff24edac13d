package importer

import (
	"cmp"
	"context"
	"slices"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

const (
	// previewed is how many sources a preview has at most, and previewBytes how much of them.
	previewed    = 30
	previewBytes = 32 << 20
)

// Preview takes in the newest of the transcripts that an import has yet to see, if those are
// many. An import must go from the oldest, and so would show them last. It replaces what this stores.
func (in *Importer) Preview(ctx context.Context, agents []transcript.Agent, homes transcript.Homes) error {
	type unseen struct {
		agent int
		transcript.Source
	}
	var all []unseen
	for i, agent := range agents {
		known, _, err := in.Archive.Known(ctx, agent.ID)
		if err != nil {
			return err
		}
		if len(known) > 0 {
			continue
		}
		// The import reports what can't be listed.
		sources, _, _ := transcript.List(ctx, agent.Reader, agent.Among(homes.Places(in.Excluded)))
		for _, source := range sources {
			mayBeCopy := source.HomeSuffix != "" // Only its steps tell, and a preview compares none.
			if !mayBeCopy && !folders.Within(source.Path, in.Excluded) {
				all = append(all, unseen{agent: i, Source: source})
			}
		}
	}
	if len(all) <= 2*previewed {
		return nil
	}
	slices.SortFunc(all, func(a, b unseen) int { return cmp.Compare(b.Stamp.Modified, a.Stamp.Modified) })
	jobs := make([][]*Job, len(agents))
	room := int64(previewBytes)
	for _, source := range all[:previewed] {
		if source.Stamp.Size <= room {
			room -= source.Stamp.Size
			jobs[source.agent] = append(jobs[source.agent], &Job{Source: source.Source, IsPreview: true})
		}
	}
	for i, agent := range agents {
		if err := in.run(ctx, agent, jobs[i]); err != nil {
			return err
		}
		if len(jobs[i]) > 0 {
			in.Progress(agent.ID, 0, len(all))
		}
	}
	return nil
}
