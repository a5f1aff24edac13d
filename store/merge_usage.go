package store

import (
	"slices"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

func (s *script) storedRequests(source int64) []transcript.Usage {
	var data []byte
	s.scan([]any{&data}, `SELECT data FROM requests WHERE source = ?`, source)
	const usualBytes = 20 // Of a packed request. A list that grew by itself would be copied many times.
	return pack.AppendRequests(make([]transcript.Usage, 0, len(data)/usualBytes), data)
}

func (s *script) saveRequests(source int64, requests []transcript.Usage) {
	s.exec(`INSERT OR REPLACE INTO requests VALUES (?, ?)`, source, pack.Requests(requests))
}

// A requestClue recognises a request whose key has changed. The output is no part
// of it, since that grows while an answer is written.
type requestClue struct {
	at, input, cacheRead, cacheWrite int64
	// A running total is no request, and is known by its key alone.
	total transcript.Key
}

func clueOfRequest(u transcript.Usage) requestClue {
	if u.CountedSince != 0 {
		return requestClue{total: u.Key}
	}
	return requestClue{at: u.At, input: u.Input, cacheRead: u.CacheRead, cacheWrite: u.CacheWrite}
}

// mergeRequests keeps the fuller of two accounts of a request, and reports whether it
// added any. It takes the keys that it matches out of open. With replace, what is
// read outranks what is open.
func (s *script) mergeRequests(source int64, read []transcript.Usage, open map[transcript.Key]bool, replace bool) bool {
	if len(read) == 0 {
		return false
	}
	stored := s.storedRequests(source)
	count := len(stored)
	places := make(map[transcript.Key]int, len(stored)+len(read))
	for i, u := range stored {
		places[u.Key] = i
	}
	byClue := openRequests(stored, read, open)
	for _, u := range read {
		place, known := places[u.Key]
		if alike := byClue[clueOfRequest(u)]; !known && len(alike) > 0 {
			place, known = alike[0], true
			byClue[clueOfRequest(u)] = alike[1:]
		}
		if !known {
			places[u.Key] = len(stored)
			stored = append(stored, u)
			continue
		}
		before := stored[place]
		if u.Tokens() >= before.Tokens() || replace && open[before.Key] {
			stored[place] = u
		}
		if u.Tokens() == before.Tokens() && u.CostUSD == nil && !replace {
			stored[place].CostUSD = before.CostUSD
		}
		stored[place].Key = u.Key
		places[u.Key] = place
		delete(open, before.Key)
	}
	s.saveRequests(source, stored)
	return len(stored) > count
}

// openRequests returns the places of the open requests whose keys were not read.
func openRequests(stored, read []transcript.Usage, open map[transcript.Key]bool) map[requestClue][]int {
	if len(open) == 0 {
		return nil
	}
	wasRead := make(map[transcript.Key]bool, len(read))
	for _, u := range read {
		wasRead[u.Key] = true
	}
	byClue := map[requestClue][]int{}
	for i, u := range stored {
		if open[u.Key] && !wasRead[u.Key] {
			byClue[clueOfRequest(u)] = append(byClue[clueOfRequest(u)], i)
		}
	}
	return byClue
}

// dropRequests empties open.
func (s *script) dropRequests(source int64, open map[transcript.Key]bool) {
	if len(open) > 0 {
		kept := slices.DeleteFunc(s.storedRequests(source), func(u transcript.Usage) bool { return open[u.Key] })
		s.saveRequests(source, kept)
		clear(open)
	}
}
