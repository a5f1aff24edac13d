package codex

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// otherRollouts answers what a rollout's header leaves to the files beside it.
type otherRollouts struct {
	// dir is Codex's folder, and name that of the rollout which is being read.
	dir, name string
	// scan visits a rollout's records and their times, until visit returns false.
	scan func(source transcript.Source, visit func(r *record, at int64) bool)
}

func rolloutsBeside(ctx context.Context, path string) otherRollouts {
	folder := filepath.Dir(path)
	if !strings.HasSuffix(folder, "sessions") {
		folder = filepath.Join(folder, "..", "..", "..") // The year, month and day.
	}
	name, _ := rolloutName(path)
	scan := func(source transcript.Source, visit func(*record, int64) bool) {
		scanCtx, stop := context.WithCancel(ctx)
		defer stop()
		parser := &scanner{visit: visit, stop: stop}
		for _, err := range transcript.ReadLog(scanCtx, source, nil, transcript.Session{}, parser) {
			if err != nil {
				return // What can't be read is reported as a source of its own.
			}
		}
	}
	return otherRollouts{dir: filepath.Dir(folder), name: name, scan: scan}
}

type scanner struct {
	visit func(*record, int64) bool
	stop  func()
}

func (s *scanner) Line(line []byte, b *transcript.Batch) error {
	r, err := transcript.Decode[record](line)
	if err != nil {
		return err
	}
	b.Timestamp(r.Timestamp)
	if !s.visit(&r, b.Here().At) {
		s.stop()
	}
	return nil
}

// list returns the other rollouts whose names are wanted, oldest first. Every fork asks for
// some, and so it examines no other file.
func (o otherRollouts) list(isWanted func(name string) bool) (others []transcript.Source) {
	add := func(path string) {
		if name, isRollout := rolloutName(path); isRollout && name != o.name && isWanted(name) {
			if file, ok := transcript.File(path); ok {
				file.Name = name
				others = append(others, file)
			}
		}
	}
	for _, pattern := range rolloutPatterns(o.dir, "*") {
		_ = pattern.Walk(func(string) {}, add) // The listing of all sources reports what can't be read.
	}
	slices.SortFunc(others, func(a, b transcript.Source) int { return strings.Compare(a.Name, b.Name) })
	return others
}

func (o otherRollouts) ofThread(id string) []transcript.Source {
	return o.list(func(name string) bool { return threadOf(name) == id })
}

// cutFrom returns the time of the first record that was left behind, if a revert or a
// fork began this rollout. Its header says how much of an earlier one still counts.
func (o otherRollouts) cutFrom(meta *payload, began int64) (from int64) {
	reverted := strings.Contains(o.name, "_")
	if !reverted && meta.Base.RolloutID == "" {
		return 0
	}
	threadID := meta.ForkOf
	if reverted {
		threadID = meta.ID
	}
	thread := o.ofThread(threadID)
	base, end := slices.IndexFunc(thread, func(s transcript.Source) bool {
		return meta.Base.RolloutID != "" && strings.HasSuffix(s.Name, meta.Base.RolloutID)
	}), meta.Base.End
	if base < 0 && reverted && len(thread) > 0 && (meta.Base.RolloutID == "" || meta.Base.RolloutID == meta.ForkOf) {
		base, end = 0, 0 // None of the thread's own turns is left.
	}
	if base < 0 {
		return 0
	}
	cut := false
	o.scan(thread[base], func(r *record, at int64) bool {
		if r.Ordinal >= end {
			from, cut = at, at < began
			return false
		}
		from = at + 1
		return true
	})
	if !reverted && !cut { // The fork has all that its parent had by then.
		return 0
	}
	return from
}

// parentOfReview finds the thread that began a review in the same folder at the same time.
// Older versions do not name it.
func (o otherRollouts) parentOfReview(meta *payload, began int64) (parent string) {
	slack := (30 * time.Second).Milliseconds()
	for _, source := range slices.Backward(o.list(func(name string) bool { return name < o.name })) {
		if source.Stamp.Modified/1e6 < began-slack {
			continue
		}
		o.scan(source, func(r *record, at int64) bool {
			item := r.Payload.Item
			enters := r.Payload.Type == "entered_review_mode" || item != nil && item.Type == "EnteredReviewMode"
			if enters && began-slack <= at && at <= began+slack {
				parent = threadOf(source.Name)
			}
			return parent == "" && at <= began+slack && (r.Type != "session_meta" || r.Payload.Dir == meta.Dir)
		})
		if parent != "" {
			break
		}
	}
	return parent
}
