package pack

import (
	"encoding/binary"
	"math"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Requests packs the usage of a source. Of those with one key, the last counts.
func Requests(requests []transcript.Usage) []byte {
	last := make(map[transcript.Key]int, len(requests))
	for i, u := range requests {
		last[u.Key] = i
	}
	var blob []byte
	var before transcript.Usage
	for i, u := range requests {
		if last[u.Key] != i {
			continue
		}
		numbers := [...]int64{
			int64(u.Key), u.At - before.At, u.Input, u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h, u.Reasoning,
		}
		for _, number := range numbers {
			blob = binary.AppendVarint(blob, number)
		}
		var cost []byte
		if u.CostUSD != nil {
			cost = binary.LittleEndian.AppendUint64(nil, math.Float64bits(*u.CostUSD))
		}
		blob = appendText(appendText(blob, labels(u, before)), cost)
		before = u
	}
	return blob
}

// The first byte of a request's labels says what follows.
const (
	modelAlone = '='
	allLabels  = '+'
)

// labels packs what seldom changes, and is empty where nothing has.
func labels(u, before transcript.Usage) []byte {
	switch {
	case u.Tier != before.Tier || u.CountedSince != before.CountedSince:
		return append(appendText(binary.AppendVarint([]byte{allLabels}, u.CountedSince), u.Tier), u.Model...)
	case u.Model != before.Model:
		return append([]byte{modelAlone}, u.Model...)
	default:
		return nil
	}
}

// AppendRequests adds what [Requests] packed to a list.
func AppendRequests(requests []transcript.Usage, blob []byte) []transcript.Usage {
	var u transcript.Usage
	for r := reader(blob); len(r) > 0; {
		u = transcript.Usage{
			Model: u.Model, Tier: u.Tier, CountedSince: u.CountedSince,
			Key: transcript.Key(r.number()), At: u.At + r.number(), Input: r.number(), Output: r.number(),
			CacheRead: r.number(), CacheWrite: r.number(), CacheWrite1h: r.number(), Reasoning: r.number(),
		}
		if packed := r.text(); len(packed) > 0 {
			rest := reader(packed[1:])
			if packed[0] == allLabels {
				u.CountedSince = rest.number()
				u.Tier = string(rest.text())
			}
			u.Model = string(rest)
		}
		if cost := r.text(); len(cost) == 8 {
			u.CostUSD = new(math.Float64frombits(binary.LittleEndian.Uint64(cost)))
		}
		requests = append(requests, u)
	}
	return requests
}

func appendText[T string | []byte](blob []byte, text T) []byte {
	return append(binary.AppendVarint(blob, int64(len(text))), text...)
}

// A reader comes to its end, and no further, whatever it is given.
type reader []byte

func (r *reader) number() int64 {
	value, size := binary.Varint(*r)
	if size <= 0 {
		size = len(*r)
	}
	*r = (*r)[size:]
	return value
}

func (r *reader) text() []byte {
	size := r.number()
	text := (*r)[:max(0, min(size, int64(len(*r))))]
	*r = (*r)[len(text):]
	return text
}
