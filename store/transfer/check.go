package transfer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// A sender may be broken or hostile. Nothing that passes these checks can keep the receiver
// from listing, searching or adding up its history.

const (
	// maxUnpacked bounds what one reply becomes in memory.
	maxUnpacked = 96 << 20
	maxCursor   = 4 << 20
	maxName     = 4096
	// maxTime is in the year 2200. JSON has no dates past 9999.
	maxTime = 7_258_118_400_000
	// maxTokens and maxCost keep sums from overflowing.
	maxTokens = 1 << 40
	maxCost   = 1e9
)

var (
	// ErrTooLarge means that a reply unpacks to more than any sender would send.
	ErrTooLarge = errors.New("it sent more than the limit for one reply")

	runtimeID = lazyregexp.New(`^[\pL\pN_][\pL\pN_. -]{0,99}$`)
	imageType = lazyregexp.New(`^image/[\w.+-]{1,40}$`)

	roles = []runtimes.Role{
		runtimes.RoleUser, runtimes.RoleAssistant, runtimes.RoleReasoning, runtimes.RoleTool, runtimes.RoleSystem,
	}
)

func invalid(what string) error { return fmt.Errorf("it sent an invalid %s", what) }

// areNames reports whether texts are fit to be ids, paths or words in a table.
func areNames(texts ...string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		return len(text) > maxName || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
	})
}

// Check refuses a page that can't be worked with.
func (l *Listing) Check(request ListRequest) error {
	switch {
	case l.Identity == "" || !areNames(l.Identity):
		return invalid("identity")
	case len(l.Digests) != Buckets || !areNames(l.Digests...):
		return invalid("digest")
	case len(l.Sessions) > MaxListed, l.Next != 0 && (l.Next <= request.After || len(l.Sessions) < MaxListed):
		return invalid("list of sessions")
	}
	return nil
}

// Check refuses a session that can't be asked for.
func (l Listed) Check() error {
	if l.ID == "" || l.Version == "" || !areNames(l.ID, l.Version) {
		return invalid("session id")
	}
	return nil
}

// A Meter counts the bytes that one reply unpacks to.
type Meter struct{ Bytes int }

func (m *Meter) add(bytes int) error {
	if bytes < 0 || bytes > maxUnpacked-m.Bytes {
		return ErrTooLarge
	}
	m.Bytes += bytes
	return nil
}

// Unpack checks an excerpt of a listed session, brings its numbers into range, and
// decompresses its sources.
func (e *Excerpt) Unpack(listed Listed, meter *Meter) error {
	if e.Damaged {
		return errors.New(`it is damaged there: run "paddock history check --repair" on that machine`)
	}
	if e.Session == nil {
		return nil
	}
	if len(e.Cursor) > maxCursor {
		return ErrTooLarge
	}
	err := e.Session.check(listed)
	for i := range e.Runs {
		err = cmp.Or(err, e.Runs[i].check(meter))
	}
	for i := range e.Sources {
		err = cmp.Or(err, e.Sources[i].unpack(meter))
	}
	return err
}

func (s *Session) check(listed Listed) error {
	if s.ID != listed.ID || s.Runtime != listed.Runtime || !runtimeID().MatchString(s.Runtime) ||
		!areNames(s.NativeID, s.Account, s.Parent) || len(s.Root) > maxName || len(s.Dir) > maxName {
		return invalid("session")
	}
	clampTimes(&s.StartedAt, &s.UpdatedAt, &s.ReadAt)
	return nil
}

func (r *Run) check(meter *Meter) error {
	if !areNames(r.ID, r.Model, r.Effort, r.PermissionMode, string(r.Status), r.Owner) ||
		r.Status == "" || r.Status == "running" || r.Number < 1 || r.Number > 1<<30 {
		return invalid("run")
	}
	clampTimes(&r.StartedAt, &r.EndedAt)
	size := RowBytes*(1+len(r.Usage)) + len(r.Result) + len(r.Label)
	for i := range r.Usage {
		if !areNames(r.Usage[i].CostSource) || !clampUsage(&r.Usage[i].Usage) {
			return invalid("usage")
		}
	}
	for i := range r.Messages {
		m := &r.Messages[i]
		isNoImage := func(image runtimes.Image) bool {
			return len(image.Data) == 0 || !imageType().MatchString(image.MediaType)
		}
		m.Images = slices.DeleteFunc(m.Images, isNoImage)
		if !slices.Contains(roles, m.Role) || !areNames(m.Kind, m.ParentID) {
			return invalid("message")
		}
		clampTimes(&m.At)
		size += m.Size()
	}
	return meter.add(size)
}

func (s *Source) unpack(meter *Meter) error {
	if s.Name == "" || !areNames(s.Name) || s.Runtime != "" && !runtimeID().MatchString(s.Runtime) {
		return invalid("transcript name")
	}
	const requestGrowth = 12 // The shortest request takes this many times its size in memory.
	if err := meter.add(RowBytes*(1+len(s.Undone)) + requestGrowth*len(s.Requests)); err != nil {
		return err
	}
	s.Usage = pack.AppendRequests(nil, s.Requests)
	for i := range s.Usage {
		if !clampUsage(&s.Usage[i]) {
			return invalid("usage")
		}
	}
	for i := range s.Undone {
		s.Undone[i].Earlier = false
		clampTimes(&s.Undone[i].From.At, &s.Undone[i].To.At)
	}
	for i := range s.Blocks {
		if err := s.Blocks[i].unpack(meter); err != nil {
			return err
		}
	}
	return nil
}

func (b *Block) unpack(meter *Meter) error {
	if err := meter.add(pack.InflatedSize(b.Data)); err != nil {
		return err
	}
	raw, err := pack.Inflate(nil, b.Data)
	if err != nil {
		return invalid("block of messages")
	}
	b.Data = nil
	for _, record := range pack.Records(raw) {
		if err := meter.add(RowBytes); err != nil {
			return err
		}
		m := record.Message()
		if m.Kind > transcript.Failure {
			return invalid("message")
		}
		if !json.Valid(m.Input) {
			m.Input = nil
		}
		m.ID = "" // It would name a message of a run here.
		clampTimes(&m.At)
		b.Messages = append(b.Messages, m)
	}
	return nil
}

func clampTimes(times ...*int64) {
	for _, at := range times {
		*at = min(max(*at, 0), maxTime)
	}
}

// clampUsage reports whether the request's names are valid.
func clampUsage(u *transcript.Usage) bool {
	clampTimes(&u.At, &u.CountedSince)
	for _, tokens := range []*int64{&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.CacheWrite1h, &u.Reasoning} {
		*tokens = min(max(*tokens, 0), maxTokens)
	}
	if cost := u.CostUSD; cost != nil {
		if isInRange := *cost >= 0 && *cost <= maxCost; !isInRange { // Also NaN.
			u.CostUSD = nil
		}
	}
	return areNames(u.Model, u.Tier)
}
