package store

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A plan is what an import has to do for one runtime.
type plan struct {
	runtime string
	// jobs are the sources to read, oldest first, since the first to have a step owns it.
	jobs []*job
	// copies are the further files of sources, which have changed.
	copies []*job
	// moved are the sources that have only moved, gone or been renamed.
	moved []*job
	// goneCopies are rows of the table "copies".
	goneCopies []int64
}

// known is a row of sources.
type known struct {
	key       int64
	name      string
	path      string
	stamp     transcript.Stamp
	title     uint32
	resumable bool
	outdated  bool
	excluded  bool
}

func checksum(title string) uint32 { return crc32.ChecksumIEEE([]byte(title)) }

// listing is the name and path of a source that stands for those that could not be
// listed. It shows in [Store.Coverage] until the listing works again.
const listing = "the list of transcripts"

// list returns one file for each source, and apart from them the further copies. The
// user's own home comes first, and within a home the file that was changed last.
func list(
	ctx context.Context, reader transcript.Reader, places []transcript.Place,
) (sources, copies []transcript.Source, failed error) {
	index := map[string]int{}
	for i, place := range places {
		var found []transcript.Source
		failed = errors.Join(failed, transcript.Safely(func() (err error) {
			found, err = reader.Sources(ctx, place)
			return err
		}))
		firstOfPlace := len(sources)
		for _, source := range found {
			source.Resumable = source.Resumable && i == 0
			at, seen := index[source.Name]
			switch {
			case !seen:
				index[source.Name] = len(sources)
				sources = append(sources, source)
			case sources[at].Path == source.Path:
			case at >= firstOfPlace && source.Stamp.Modified > sources[at].Stamp.Modified:
				copies = append(copies, sources[at])
				sources[at] = source
			default:
				copies = append(copies, source)
			}
		}
	}
	return sources, copies, failed
}

func (s *Store) plan(
	ctx context.Context, runtime string, reader transcript.Reader, places []transcript.Place, excluded []string,
) (*plan, error) {
	rows, err := query(ctx, s.db, func(k *known) []any {
		return []any{
			&k.key, &k.name, &k.path, &k.stamp.Size, &k.stamp.Modified, &k.title, &k.resumable, &k.outdated, &k.excluded,
		}
	}, `SELECT key, name, path, size, modified, title, resumable, outdated, problem = ? FROM sources WHERE runtime = ?`,
		excludedMark, runtime)
	if err != nil {
		return nil, err
	}
	unseen := make(map[string]known, len(rows))
	for _, row := range rows {
		unseen[row.name] = row
	}
	p := &plan{runtime: runtime}
	sources, copies, failed := list(ctx, reader, places)
	for _, source := range sources {
		if !within(source.Path, excluded) {
			p.add(source, unseen[source.Name])
		}
		delete(unseen, source.Name)
	}
	if failed != nil {
		p.jobs = append(p.jobs, &job{Source: transcript.Source{Name: listing, Path: listing}, err: failed})
		clear(unseen) // They may be there still.
	}
	for _, row := range unseen {
		if row.path != "" {
			p.moved = append(p.moved, &job{key: row.key})
		}
	}
	slices.SortFunc(p.jobs, func(a, b *job) int {
		return cmp.Or(
			a.began.Compare(b.began), cmp.Compare(a.Stamp.Modified, b.Stamp.Modified), cmp.Compare(a.Stamp.Size, b.Stamp.Size),
		)
	})
	copies = slices.DeleteFunc(copies, func(c transcript.Source) bool { return within(c.Path, excluded) })
	return p, cmp.Or(p.addCopies(ctx, s.db, copies), ctx.Err())
}

// add takes an empty row for a source that is new.
func (p *plan) add(source transcript.Source, row known) {
	unchanged := row.key != 0 && row.stamp == source.Stamp
	switch {
	case !unchanged || row.outdated && !row.excluded:
		p.jobs = append(p.jobs, &job{
			Source: source, key: row.key, began: source.Began(), outdated: row.outdated, unchanged: unchanged,
			grown: source.Part == "" && source.Stamp.Size == row.stamp.Size,
		})
	case row.path != source.Path || row.resumable != source.Resumable || row.title != checksum(source.Title):
		p.moved = append(p.moved, &job{Source: source, key: row.key})
	}
}

func (p *plan) addCopies(ctx context.Context, db querier, copies []transcript.Source) error {
	type file struct{ name, path string }
	unseen := map[file]known{}
	var row known
	err := each(ctx, db, []any{&row.key, &row.name, &row.path, &row.stamp.Size, &row.stamp.Modified}, func() bool {
		unseen[file{name: row.name, path: row.path}] = row
		return true
	}, `SELECT c.rowid, name, c.path, c.size, c.modified FROM copies c CROSS JOIN sources ON key = source WHERE runtime = ?`,
		p.runtime)
	for _, source := range copies {
		f := file{name: source.Name, path: source.Path}
		if row, isKnown := unseen[f]; !isKnown || row.stamp != source.Stamp {
			p.copies = append(p.copies, &job{Source: source, isCopy: true})
		}
		delete(unseen, f)
	}
	for _, row := range unseen {
		p.goneCopies = append(p.goneCopies, row.key)
	}
	return err
}

// carryOut reads the copies last, since one that adds anything voids its source's cursor.
func (in *importer) carryOut(ctx context.Context, p *plan, reader transcript.Reader) error {
	if len(p.goneCopies) > 0 {
		const statement = `DELETE FROM copies WHERE rowid IN (SELECT value FROM json_each(?))`
		if err := in.store.exec(ctx, "import transcripts", statement, asJSON(p.goneCopies)); err != nil {
			return err
		}
	}
	if len(p.moved) > 0 {
		if err := in.relocate(ctx, p.moved); err != nil {
			return err
		}
	}
	for _, jobs := range [][]*job{p.jobs, p.copies} {
		if len(jobs) == 0 {
			continue
		}
		if err := in.run(ctx, p.runtime, reader, jobs); err != nil {
			return err
		}
	}
	return nil
}
