package importer

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Known is what an archive remembers of a source, or of a further file of one.
type Known struct {
	Key   int64
	Name  string
	Path  string
	Stamp transcript.Stamp
	// Checksum is the source's [Checksum].
	Checksum  uint32
	Resumable bool
	Outdated  bool
	Excluded  bool
}

// Checksum tells whether a source's title or account has changed, without keeping any secret
// that is in the title.
func Checksum(source transcript.Source) uint32 {
	return crc32.ChecksumIEEE([]byte(source.Title + source.Account))
}

// A Job is a source that has changed.
type Job struct {
	transcript.Source
	// Key is the archive's, and 0 for a source that it has not seen.
	Key int64
	// IsCopy is set on a further file of a source. It has no cursor.
	IsCopy bool
	// IsPreview is set by [Importer.Preview].
	IsPreview bool
	// Outdated is set if an earlier release's parser read the source, and Unchanged
	// if that read this very version.
	Outdated, Unchanged bool
	// Grown is set if the source is a log that has only grown since then, or a file of the
	// same size, as after a copy.
	Grown bool

	began  time.Time
	pieces chan *Piece
	// err is set on the job that stands for a listing that failed.
	err error
}

// Listing is the name and path of a source that stands for those that could not be
// listed. It is reported as unreadable until the listing works again.
const Listing = "the list of transcripts"

// A plan is what an import has to do for one agent.
type plan struct {
	// jobs are the sources to read, oldest first, since the first to have a step owns it.
	jobs []*Job
	// copies are the further files of sources, which have changed.
	copies []*Job
	// moved are the sources that have only moved, gone or been renamed.
	moved      []*Job
	goneCopies []int64
}

func (in *Importer) plan(ctx context.Context, agent transcript.Agent, places []transcript.Place) (*plan, error) {
	knownSources, knownCopies, err := in.Archive.Known(ctx, agent.ID)
	if err != nil {
		return nil, err
	}
	unseen := make(map[string]Known, len(knownSources))
	for _, known := range knownSources {
		unseen[known.Name] = known
	}
	isExcluded := func(source transcript.Source) bool { return folders.Within(source.Path, in.Excluded) }
	p := &plan{}
	sources, copies, listErr := transcript.List(ctx, agent.Reader, agent.Among(places))
	for _, source := range sources {
		if !isExcluded(source) {
			p.add(source, unseen[source.Name])
		}
		delete(unseen, source.Name)
	}
	if listErr != nil {
		p.jobs = append(p.jobs, &Job{Source: transcript.Source{Name: Listing, Path: Listing}, err: listErr})
		clear(unseen) // They may be there still.
	}
	for _, known := range unseen {
		if known.Path != "" {
			p.moved = append(p.moved, &Job{Key: known.Key})
		}
	}
	slices.SortFunc(p.jobs, olderFirst)
	p.addCopies(slices.DeleteFunc(copies, isExcluded), knownCopies)
	return p, ctx.Err()
}

func olderFirst(a, b *Job) int {
	return cmp.Or(
		cmp.Compare(len(a.HomeSuffix), len(b.HomeSuffix)), // An original comes before its copy in an added home.
		a.began.Compare(b.began),
		cmp.Compare(a.Stamp.Modified, b.Stamp.Modified),
		cmp.Compare(a.Stamp.Size, b.Stamp.Size),
	)
}

// add takes a zero Known for a source that is new.
func (p *plan) add(source transcript.Source, known Known) {
	unchanged := known.Key != 0 && known.Stamp == source.Stamp
	switch {
	case !unchanged || known.Outdated && !known.Excluded:
		p.jobs = append(p.jobs, &Job{
			Source: source, Key: known.Key, began: source.Began(), Outdated: known.Outdated, Unchanged: unchanged,
			Grown: source.Part == "" && source.Stamp.Size == known.Stamp.Size,
		})
	case known.Path != source.Path || known.Resumable != source.Resumable || known.Checksum != Checksum(source):
		p.moved = append(p.moved, &Job{Source: source, Key: known.Key})
	}
}

func (p *plan) addCopies(copies []transcript.Source, knownCopies []Known) {
	type file struct{ name, path string }
	unseen := map[file]Known{}
	for _, known := range knownCopies {
		unseen[file{name: known.Name, path: known.Path}] = known
	}
	for _, source := range copies {
		f := file{name: source.Name, path: source.Path}
		if known, seen := unseen[f]; !seen || known.Stamp != source.Stamp {
			p.copies = append(p.copies, &Job{Source: source, IsCopy: true})
		}
		delete(unseen, f)
	}
	for _, known := range unseen {
		p.goneCopies = append(p.goneCopies, known.Key)
	}
}
