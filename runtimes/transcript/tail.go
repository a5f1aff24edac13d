package transcript

import (
	"encoding/json"
	"errors"
	"iter"
	"math"
	"slices"
)

const (
	// tailRecords is how many of a transcript's last records its agent may still edit.
	tailRecords = 64
	// longTranscript is the number of records from which reading only the tail pays.
	longTranscript = 4 * tailRecords
)

// ErrNeedsStart means that what follows a place can't be understood without what is before it.
var ErrNeedsStart = errors.New("the transcript must be read from its start")

// An Edited is a transcript whose last records change in place. A place is any number that
// grows from record to record, such as an offset or a time.
type Edited interface {
	// Parse adds the records from a place on, or all of them for 0. It calls [Batch.Record]
	// before each at which a later read could start.
	Parse(batch *Batch, from int64) error
	// Fingerprint changes when what lies before a place is rewritten or removed.
	Fingerprint(place int64) int64
}

// A record is where one starts, in its source and among the batch's messages.
type record struct {
	place   int64
	message int
}

// Record says that what is added next comes from a place in the source.
func (b *Batch) Record(place int64) {
	b.records = append(b.records, record{place: place, message: len(b.Messages)})
}

// tailCursor is where the next read starts.
type tailCursor struct {
	Place, Fingerprint int64
	Since              int64
	Session            Session
}

// ReadTail implements [Reader.Read] like [ReadWhole]. Of a long transcript, it reads only the
// last records again, and what is new.
func ReadTail(source Edited, cursor []byte) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		batch, err := readTail(source, cursor)
		if errors.Is(err, ErrNeedsStart) {
			batch = &Batch{Restart: true}
			err = source.Parse(batch, 0)
			if len(batch.records) >= longTranscript {
				batch.Cursor = batch.tailCursor(source)
			}
		}
		if err != nil {
			yield(nil, err)
			return
		}
		yield(batch, nil)
	}
}

func readTail(source Edited, cursor []byte) (*Batch, error) {
	var c tailCursor
	if json.Unmarshal(cursor, &c) != nil || c.Since == 0 || source.Fingerprint(c.Place) != c.Fingerprint {
		return nil, ErrNeedsStart
	}
	batch := &Batch{Session: c.Session, Since: c.Since}
	if err := source.Parse(batch, c.Place); err != nil {
		return nil, err
	}
	// An older message may be an edit of one before the tail. A bad line would be counted twice.
	isOlder := func(m Message) bool { return m.At < c.Since }
	if slices.ContainsFunc(batch.Messages, isOlder) || batch.Unreadable > 0 {
		return nil, ErrNeedsStart
	}
	if batch.Cursor = batch.tailCursor(source); batch.Cursor == nil {
		batch.Cursor = cursor
	}
	return batch, nil
}

// tailCursor returns nil if none of the records near the tail's start will do.
func (b *Batch) tailCursor(source Edited) []byte {
	latest := len(b.records) - tailRecords
	for i := latest; i > 0 && i > latest-tailRecords; i-- {
		if since, ok := b.splitAt(i); ok {
			place := b.records[i].place
			c := tailCursor{Place: place, Fingerprint: source.Fingerprint(place), Since: since, Session: b.Session}
			cursor, _ := json.Marshal(c)
			return cursor
		}
	}
	return nil
}

// splitAt returns the earliest time from a record on. It reports whether all before the record
// is earlier, in time and in place, since only then can a store tell the two parts apart.
func (b *Batch) splitAt(i int) (since int64, ok bool) {
	start := b.records[i]
	since = math.MaxInt64
	for _, m := range b.Messages[start.message:] {
		since = min(since, m.At)
	}
	overlaps := slices.ContainsFunc(b.Messages[:start.message], func(m Message) bool { return m.At >= since }) ||
		slices.ContainsFunc(b.records[:i], func(r record) bool { return r.place >= start.place }) ||
		slices.ContainsFunc(b.records[i:], func(r record) bool { return r.place < start.place })
	return since, !overlaps && start.message < len(b.Messages)
}
