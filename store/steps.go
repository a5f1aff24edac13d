package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// stepOwners has, for each step that another source had first, that source.
type stepOwners map[transcript.Key]int64

// stepKeys returns each key once.
func stepKeys(steps []transcript.Position, usage []transcript.Usage) []transcript.Key {
	keys := make([]transcript.Key, 0, len(steps)+len(usage))
	for _, step := range steps {
		keys = append(keys, step.Key)
	}
	for _, u := range usage {
		keys = append(keys, u.Key)
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key transcript.Key) bool { return key == 0 })
}

// claim gives a source the steps that nobody has, and returns who has the others.
func (w *sourceWriter) claim(source int64, steps []transcript.Position, usage []transcript.Usage) (owners stepOwners) {
	keys := stepKeys(steps, usage)
	list := asJSON(keys)
	added, _ := w.exec(`INSERT OR IGNORE INTO steps SELECT value, ? FROM json_each(?)`, source, list)
	if int(added) < len(keys) {
		var key transcript.Key
		var owner int64
		owners = stepOwners{}
		w.each([]any{&key, &owner}, func() { owners[key] = owner },
			`SELECT key, source FROM steps WHERE key IN (SELECT value FROM json_each(?)) AND source != ?`, list, source)
	}
	return owners
}

// claimForParent is for a fork whose parent can't be read again. A new parser may give
// their shared steps new keys, and those before the fork's start are the parent's still.
func (w *sourceWriter) claimForParent(p *piece, session int64) {
	var parent, started int64
	w.scan([]any{&parent, &started}, `SELECT o.key, fork.started_at FROM sessions fork
		JOIN links ON child = fork.id JOIN sessions s ON s.id = parent JOIN sources o ON o.session = s.key
		WHERE fork.key = ? AND kind = ? AND outdated LIMIT 1`, session, Fork)
	if parent == 0 {
		return
	}
	shared := slices.DeleteFunc(slices.Clone(p.Steps), func(s transcript.Position) bool { return s.At >= started })
	usage := slices.DeleteFunc(slices.Clone(p.Usage), func(u transcript.Usage) bool { return u.At >= started })
	w.claim(parent, shared, usage)
}

// linkFork takes the agent's word for what a session was copied from, else the
// owner of the last step that it inherits.
func (w *sourceWriter) linkFork(p *piece, session int64, owners stepOwners) {
	if p.Subagent != "" || p.restored {
		return
	}
	if p.Restart && p.job.replaces() { // The old parser may have seen a fork where there is none.
		w.exec(`DELETE FROM links WHERE kind = ?1 AND child = (
			SELECT id FROM sessions WHERE key = ?2 AND id = runtime || ':' || native_id
		) AND NOT EXISTS (SELECT 1 FROM sources WHERE session = ?2 AND resumable AND NOT outdated)`, Fork, session)
	}
	var owner int64
	for _, m := range p.Steps {
		owner = cmp.Or(owners[m.Key], owner)
	}
	if owner != 0 || p.ForkOf != "" {
		w.exec(`INSERT OR IGNORE INTO links SELECT child.id, parent.id, ?1, NULL FROM sessions child, sessions parent
			WHERE child.key = ?2 AND parent.key != ?2 AND parent.key = coalesce(
				(SELECT min(key) FROM sessions s WHERE runtime = ?3 AND native_id = ?4 AND ?4 != ''
					AND `+ownsNativeID+`),
				(SELECT session FROM sources WHERE key = ?5))`,
			Fork, session, w.runtime, p.ForkOf, owner)
	}
}

// A span is a stretch of time, with both its ends.
type span struct{ from, to int64 }

func (s span) has(at int64) bool { return s.from <= at && at <= s.to }

// endOfRun has no bound while the run goes on.
const endOfRun = `iif(status = 'running', 1 << 62, ended_at)`

func (w *sourceWriter) runsOf(session int64) (spans []span) {
	var s span
	w.each([]any{&s.from, &s.to}, func() { spans = append(spans, s) },
		`SELECT started_at, `+endOfRun+` FROM runs WHERE session = ?`, session)
	return spans
}

// pick returns the messages to store. It leaves out those that another source of the
// session has, and those that Paddock recorded itself. Its record has more, such as
// images and denials, but no subagents.
func (w *sourceWriter) pick(p *piece, session int64, owners stepOwners, runs []span, restricted bool) (picked []slot) {
	var copied map[int64]bool
	if len(owners) > 0 && p.Subagent == "" && !restricted {
		copied = w.sourcesToCopy(session, owners)
	}
	var own, inherited prompt
	for _, block := range p.Blocks {
		messages, err := pack.Unpack(block.Data)
		w.fail(err)
		for _, m := range messages {
			owner := owners[m.Key]
			duringRun := slices.ContainsFunc(runs, func(r span) bool { return r.has(m.At) })
			recorded := duringRun && (m.Subagent == "" || restricted)
			if owner != 0 && inherited.title == "" && copied[owner] {
				inherited = promptOf(m)
			}
			if owner == 0 && !recorded && own.title == "" && p.origin == 0 {
				own = promptOf(m)
			}
			if copied[owner] || owner == 0 && !recorded {
				picked = append(picked, slot{Message: m, origin: cmp.Or(owner, p.origin)})
			}
		}
	}
	p.prompt = cmp.Or(own, prompt{title: inherited.title, at: inheritedPrompt})
	return picked
}

// sourcesToCopy returns the owners that belong to other sessions. It returns none if one
// may hold a secret that only its runs knew, or if the fork has a deleted parent's messages already.
func (w *sourceWriter) sourcesToCopy(session int64, owners stepOwners) map[int64]bool {
	copied := map[int64]bool{}
	var source int64
	var barred, anyBarred bool
	w.each([]any{&source, &barred}, func() {
		copied[source] = true
		anyBarred = anyBarred || barred
	}, `SELECT key, o.restricted
			OR EXISTS (SELECT 1 FROM sessions s JOIN restricted_sessions USING (id) WHERE s.key = o.session)
			OR EXISTS (SELECT 1 FROM sources WHERE session = ?1 AND runtime = '')
		FROM sources o WHERE key IN (SELECT value FROM json_each(?2)) AND session IS NOT ?1`,
		session, asJSON(slices.Compact(slices.Sorted(maps.Values(owners)))))
	if anyBarred {
		return nil
	}
	return copied
}
