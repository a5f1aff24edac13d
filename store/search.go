package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/grams"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// A Search asks for the messages that have every word of Text, as a substring in
// any letter case. Quotes make a phrase. Any text is valid.
type Search struct {
	Text string
	// Role, if given, is the only one that is searched.
	Role runtimes.Role
	// ByRelevance puts the best hits first, in place of the newest.
	ByRelevance bool
	// PerSession, unless it is 0, limits the hits of each session.
	PerSession int
	// Session, if given, is the only one that is searched, from its start. Of the Filter,
	// only the time and the Limit then count.
	Session string
	// Filter's Limit counts hits, and its Offset is not used.
	Filter
}

// Hits are the messages that match.
type Hits struct {
	Hits []Hit
	// More is set if the limit left some out.
	More bool
	// Damaged is set if a part of the store could not be read, so that hits may be missing.
	Damaged bool
}

// A Hit is a message that matches, or a title.
type Hit struct {
	SessionID string
	MessageID string
	Role      runtimes.Role
	Snippet   string
	// Marks are where the query's words start and end in the snippet, in code points.
	Marks     [][2]int
	Timestamp time.Time
	// Undone is set on a message that the user took back.
	Undone bool
	// InTitle is set where the session's title matches. Such a hit has no message and no role.
	InTitle bool
	// MoreInSession is set on a session's last hit, if [Search.PerSession] left others out.
	MoreInSession bool
	// Runtime, Title, Dir and Machine are the session's.
	Runtime string
	Title   string
	Dir     string
	Machine string

	source int64
	place  int
	score  float64
	// isName is set for a title that the user gave.
	isName bool
}

// A candidate is a block that may have hits.
type candidate struct {
	session Hit
	first   int
	// newest is the time of its last message.
	newest int64
	data   []byte
}

// candidateColumns are those of the session s that a hit has.
const candidateColumns = `s.id, s.runtime, ` + shownTitle + `, s.cwd, s.machine`

func (c *candidate) fields(more ...any) []any {
	s := &c.session
	return append([]any{&s.SessionID, &s.Runtime, &s.Title, &s.Dir, &s.Machine}, more...)
}

// A searcher checks candidates side by side, and keeps the newest hits.
type searcher struct {
	Search
	query grams.Query
	kinds int
	// waiting lets the database be read on while the checks catch up.
	waiting  chan candidate
	checking errgroup.Group

	mu   sync.Mutex
	hits []Hit
	// span narrows once there are enough hits: nothing older can count.
	span span
	// crowded has, for each session that has more hits than it may, the time of its last one.
	crowded map[string]int64
	// lowestScore rises once there are enough hits by relevance: nothing worse can count.
	lowestScore float64
}

// Search looks in titles, prompts, answers, reasoning, commands and tool output.
func (s *Store) Search(ctx context.Context, search Search) (Hits, error) {
	x := &searcher{Search: search.scanned(), query: grams.Parse(search.Text), span: search.span(), hits: []Hit{}}
	x.crowded = map[string]int64{}
	if x.query.Empty() {
		return Hits{Hits: x.hits}, nil
	}
	if search.Session != "" {
		return s.searchSession(ctx, search)
	}
	for kind := transcript.Prompt; kind <= transcript.Failure; kind++ {
		if search.Role == "" || kind.Role() == string(search.Role) {
			x.kinds |= 1 << kind
		}
	}
	x.startChecking()
	err := s.skim(ctx, "search the history", func(db querier) error {
		return errors.Join(x.searchRuns(ctx, db), x.searchBlocks(ctx, db))
	})
	close(x.waiting)
	err = errors.Join(err, x.checking.Wait())
	found := Hits{Damaged: s.noteDamage(err)}
	if found.Damaged {
		err = s.searchAroundDamage(ctx, x)
	}
	x.sort()
	addTitles := func(db querier) error { return x.addTitles(ctx, db) }
	for _, stepErr := range []error{s.markUndone(ctx, x), s.skim(ctx, "search the titles", addTitles)} {
		if s.noteDamage(stepErr) {
			found.Damaged = true
		} else {
			err = errors.Join(err, stepErr)
		}
	}
	isCut := x.Limit > 0 && len(x.hits) > x.Limit
	found.Hits, found.More = search.choose(x.hits)
	found.More = found.More || isCut && search.ByRelevance
	return found, during("search the history", err)
}

// markUndone marks the hits in turns that were taken back after they were stored.
func (s *Store) markUndone(ctx context.Context, x *searcher) error {
	undone, err := s.undoneTimes(ctx, s.db)
	for i, hit := range x.hits {
		x.hits[i].Undone = hit.Undone || undone.has(hit.SessionID, hit.source, hit.Timestamp)
	}
	return err
}

// searchRuns looks in the runs that have no blocks yet.
func (x *searcher) searchRuns(ctx context.Context, db querier) error {
	condition, args := x.where()
	type run struct {
		candidate
		key int64
	}
	runs, err := query(ctx, db, func(r *run) []any { return r.fields(&r.key) },
		`SELECT `+candidateColumns+`, r.key FROM runs r JOIN sessions s ON s.key = r.session
			WHERE NOT packed AND `+condition, args...)
	for _, r := range runs {
		blocks, err := blocksOfRun(ctx, db, r.key)
		if err != nil {
			return err
		}
		for _, block := range blocks {
			x.waiting <- candidate{session: r.session, first: r.first, newest: block.Newest, data: block.Data}
			r.first += block.Count
		}
	}
	return err
}

// scratch is the memory that one check needs.
type scratch struct {
	grams.Matcher
	raw []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (x *searcher) startChecking() {
	x.waiting = make(chan candidate, 16)
	for range pack.Workers() {
		x.checking.Go(func() (err error) {
			for c := range x.waiting {
				if x.mayCount(c) {
					err = cmp.Or(err, transcript.Safely(func() error { return x.check(c) }))
				}
			}
			return err
		})
	}
}

func (x *searcher) check(c candidate) (err error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.Query = x.query
	s.raw, err = pack.Inflate(s.raw, c.data)
	var hits []Hit
	wanted, scoreToReach := x.wanted(), x.scoreToReach()
	titleMatches := x.ByRelevance && s.Match([]byte(c.session.Title))
	for i, r := range pack.Records(s.raw) {
		if x.kinds&(1<<r.Kind()) == 0 || !wanted.has(r.At) {
			continue
		}
		role := runtimes.Role(r.Kind().Role())
		factor := weight(role, titleMatches)
		if s.HighestScore()*factor < scoreToReach || !s.Match(r.Text()) {
			continue
		}
		hit := c.session
		hit.place = c.first + i
		hit.Role = role
		if x.ByRelevance {
			hit.score = s.Score() * factor
		}
		if hit.score < scoreToReach {
			continue
		}
		hit.Timestamp = timeAt(r.At)
		hit.MessageID = cmp.Or(r.ID(), importedID(hit.source, hit.place))
		hit.Snippet, hit.Marks = s.Snippet(r.Text())
		hit.Undone = r.Undone()
		hits = append(hits, hit)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.hits = append(x.hits, hits...)
	switch {
	case len(hits) == 0 || x.Limit == 0 || len(x.hits) <= x.Limit:
	case !x.ByRelevance:
		x.trim()
	case len(x.hits) > 2*x.Limit: // Sorting so many for each block would be slow.
		x.keepBest()
	}
	return err
}

// trim drops the hits that can no longer count. The caller holds mu.
func (x *searcher) trim() {
	x.sort()
	x.hits = fewPerSession(x.hits, x.PerSession)
	for _, hit := range x.hits {
		if hit.MoreInSession {
			x.crowded[hit.SessionID] = hit.Timestamp.UnixMilli()
		}
	}
	if len(x.hits) > x.Limit {
		x.hits = x.hits[:x.Limit+1] // One more tells that there are more.
		x.span.from = x.hits[x.Limit].Timestamp.UnixMilli()
	}
}

// mayCount is false once there are enough newer hits, in all or in the candidate's session.
func (x *searcher) mayCount(c candidate) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	last, isCrowded := x.crowded[c.session.SessionID]
	return c.newest >= x.span.from && (!isCrowded || c.newest >= last)
}

func (x *searcher) wanted() span {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.span
}

func (x *searcher) sort() { slices.SortFunc(x.hits, newerFirst) }

func newerFirst(a, b Hit) int {
	if order := b.Timestamp.Compare(a.Timestamp); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.source, a.source), cmp.Compare(b.place, a.place), cmp.Compare(b.MessageID, a.MessageID))
}
