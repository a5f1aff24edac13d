package store

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/internal/grams"
)

// finalists is how many of the best hits a search by relevance holds in memory, unless its
// limit is higher. It scores every hit that could be among them.
const finalists = 10_000

// These weights put what was said before what tools printed.
const (
	promptWeight = 3
	answerWeight = 2
)

// scanned returns the search for the hits that this one chooses from.
func (s Search) scanned() Search {
	if s.ByRelevance {
		s.PerSession = 0
		if s.Limit > 0 {
			s.Limit = max(s.Limit, finalists)
		}
	}
	return s
}

// choose ranks and cuts hits that have their usual order.
func (s Search) choose(hits []Hit) (chosen []Hit, more bool) {
	if s.ByRelevance {
		rank(hits, grams.Parse(s.Text))
	}
	hits = fewPerSession(hits, s.PerSession)
	if s.Limit > 0 && len(hits) > s.Limit {
		return hits[:s.Limit], true
	}
	return hits, false
}

// weight is what a message's score is multiplied by.
func weight(role runtimes.Role, titleMatches bool) float64 {
	weight := 1.0
	switch role {
	case runtimes.RoleUser:
		weight = promptWeight
	case runtimes.RoleAssistant:
		weight = answerWeight
	}
	if titleMatches {
		weight *= 1.5
	}
	return weight
}

// rank sorts the best hits first. A session's title counts as a prompt.
func rank(hits []Hit, query grams.Query) {
	title := grams.Matcher{Query: query}
	for i := range hits {
		switch hit := &hits[i]; {
		case hit.isName:
			hit.score = math.Inf(1)
		case hit.InTitle:
			title.Match([]byte(hit.Title))
			hit.score = title.Score() * promptWeight
		case hit.Undone:
			hit.score /= 2
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
}

// keepBest drops the hits that can no longer be finalists. The caller holds mu.
func (x *searcher) keepBest() {
	slices.SortFunc(x.hits, func(a, b Hit) int {
		if a.score == b.score {
			return newerFirst(a, b)
		}
		return cmp.Compare(b.score, a.score)
	})
	x.hits = x.hits[:x.Limit+1] // One more tells that there are more.
	x.lowestScore = x.hits[x.Limit].score
}

func (x *searcher) scoreToReach() float64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.lowestScore
}

// fewPerSession keeps the first hits of each session, or with a limit of 0 all. It may be
// called again with more hits.
func fewPerSession(hits []Hit, limit int) []Hit {
	if limit <= 0 {
		return hits
	}
	kept := hits[:0]
	places := map[string][]int{}
	for _, hit := range hits {
		own := places[hit.SessionID]
		if len(own) == limit {
			kept[own[limit-1]].MoreInSession = true
			continue
		}
		hit.MoreInSession = hit.MoreInSession && len(own) == limit-1
		places[hit.SessionID] = append(own, len(kept))
		kept = append(kept, hit)
	}
	return kept
}

// searchSession looks through all that a session shows, also what it inherits, in its order.
func (s *Store) searchSession(ctx context.Context, search Search) (Hits, error) {
	session, err := s.Session(ctx, search.Session)
	if err != nil {
		return Hits{}, err
	}
	messages, err := s.Conversation(ctx, session.ID)
	matcher := grams.Matcher{Query: grams.Parse(search.Text)}
	titleMatches := matcher.Match([]byte(session.Title))
	hits := []Hit{}
	for _, m := range messages {
		text := []byte(m.Text)
		isWanted := (search.Role == "" || search.Role == m.Role) && search.span().has(m.Timestamp.UnixMilli())
		if !isWanted || !matcher.Match(text) {
			continue
		}
		hit := Hit{
			SessionID: session.ID, MessageID: m.ID, Role: m.Role, Timestamp: m.Timestamp, Undone: m.Undone,
			Runtime: session.Runtime, Title: session.Title, Dir: session.Dir, Machine: session.Machine,
			score: matcher.Score() * weight(m.Role, titleMatches),
		}
		hit.Snippet, hit.Marks = matcher.Snippet(text)
		hits = append(hits, hit)
	}
	var found Hits
	found.Hits, found.More = search.choose(hits)
	return found, err
}
