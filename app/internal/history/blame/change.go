package blame

import (
	"iter"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/store"
)

// A change is what one tool call, or one run with snapshots, did to one file.
type change struct {
	store.Author
	at    time.Time
	place place
	// One of these is set.
	call *store.Edit
	run  *snapshotRun

	// reached is set where the change is known to have reached the checkout that is asked about.
	reached bool
	// remains is set in a change to another file, from which lines may have been moved. It is that file today.
	remains *sequence

	// These are set by resolve. Deleted has the lines that it removed, and its session did not put back.
	hunks   []hunk
	deleted []string
}

// added yields the keys of the lines that the change wrote, each with its flag in isNew.
func (c *change) added() iter.Seq2[string, *bool] {
	return func(yield func(string, *bool) bool) {
		for _, h := range c.hunks {
			for i, key := range h.after {
				if h.isNew[i] && !yield(key, &h.isNew[i]) {
					return
				}
			}
		}
	}
}

func (c *change) originOf(key string) origin {
	if c.run == nil {
		return origin{change: c, call: c.call}
	}
	return origin{change: c, call: c.run.calls.writer(key), exact: c.reached && !c.run.shared[key]}
}

// calls tells which of some edits has a line in its new text.
type calls struct {
	byKey map[string]*store.Edit
	// fragments are keys that may be only a part of their line.
	fragments []string
}

func indexCalls(all []*store.Edit) calls {
	index := calls{byKey: map[string]*store.Edit{}}
	for _, call := range all {
		for _, part := range call.Hunks {
			h := compare(keysOf(part.Before), keysOf(part.After))
			for i, key := range h.after {
				if h.isNew[i] && index.byKey[key] == nil {
					index.byKey[key] = call
				}
			}
			if part.Partial {
				index.addEdges(call, part)
			}
		}
	}
	return index
}

// addEdges also notes those that are trivial, since the rest of their line need not be.
func (c *calls) addEdges(call *store.Edit, part edits.Hunk) {
	lines := strings.Split(part.After, "\n")
	for _, line := range []string{lines[0], lines[len(lines)-1]} {
		if fragment := strings.Join(strings.Fields(line), ""); fragment != "" && !strings.Contains(part.Before, line) {
			c.fragments = append(c.fragments, fragment)
			c.byKey[fragment] = call
		}
	}
}

func (c calls) writer(key string) *store.Edit {
	if call := c.byKey[key]; call != nil {
		return call
	}
	for _, fragment := range c.fragments {
		if strings.Contains(key, fragment) {
			return c.byKey[fragment]
		}
	}
	return nil
}
