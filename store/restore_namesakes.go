package store

import (
	"strconv"
	"strings"
)

// A short name may be a counter, as Goose's are, so two computers can give it to different
// transcripts. The backup's is then a namesake of the one here. It is restored under a longer
// name, and its session gets no native id, since that means the session here.

// namesakeSuffix comes from the session's start, so that every restore arrives at the same name.
func namesakeSuffix(startedAt int64) string { return "-" + strconv.FormatInt(startedAt, 36) }

// A shortSource is one of the backup's that has a short name.
type shortSource struct {
	key, session, startedAt int64
	runtime, name, nativeID string
	// oldest is the time of its first message, or 0.
	oldest int64
	// ours is the key of the source here that has its name.
	ours int64
}

// findNamesakes takes two transcripts for different ones if they begin at different times
// and share no step. An old parser's steps prove nothing, since their keys may have changed.
func (m *restorer) findNamesakes() {
	suspects := m.suspectSources()
	if len(suspects) == 0 {
		return
	}
	var theirKeys, ourKeys []int64
	for _, source := range suspects {
		theirKeys = append(theirKeys, source.key)
		ourKeys = append(ourKeys, source.ours)
	}
	theirSteps := m.stepsOf(m.from, theirKeys)
	ourSteps := m.stepsOf(m.tx, ourKeys)
	for _, source := range suspects {
		if theirSteps[source.key] == "" || ourSteps[source.ours] == "" {
			continue
		}
		var sharesStep bool
		m.scan([]any{&sharesStep}, `SELECT 1 FROM steps
			WHERE key IN (SELECT value FROM json_each(?)) AND source = ? LIMIT 1`, theirSteps[source.key], source.ours)
		if !sharesStep {
			m.sourceNames[source.key] = source.name + namesakeSuffix(source.startedAt)
			isMain := strings.TrimSuffix(source.name, "/") == source.nativeID // A subagent's has another name.
			m.namesakes[source.session] = m.namesakes[source.session] || isMain
		}
	}
}

// suspectSources returns those whose name is taken here by one that is not known to begin with them.
func (m *restorer) suspectSources() (suspects []shortSource) {
	const oldestMessage = `coalesce((SELECT min(oldest) FROM blocks WHERE session = o.session AND source = o.key), 0)`
	sources, err := query(m.ctx, m.from, func(s *shortSource) []any {
		return []any{&s.key, &s.session, &s.startedAt, &s.runtime, &s.name, &s.nativeID, &s.oldest}
	}, `SELECT o.key, s.key, s.started_at, o.runtime, o.name, s.native_id, `+oldestMessage+`
		FROM sources o JOIN sessions s ON s.key = o.session
		WHERE length(o.name) < ? AND NOT outdated`, shortestGlobalID)
	m.fail(err)
	for _, source := range sources {
		m.scan([]any{&source.ours}, `SELECT key FROM sources o WHERE runtime = ?1 AND name = ?2 AND NOT outdated
			AND (?3 = 0 OR ?3 != `+oldestMessage+`)`, source.runtime, source.name, source.oldest)
		if source.ours != 0 {
			suspects = append(suspects, source)
		}
	}
	return suspects
}

// stepsOf returns the keys of each source's steps, as JSON. It reads all steps once.
func (m *restorer) stepsOf(db querier, sources []int64) map[int64]string {
	steps := map[int64]string{}
	var source int64
	var keys string
	m.fail(each(m.ctx, db, []any{&source, &keys}, func() bool {
		steps[source] = keys
		return true
	}, `SELECT source, json_group_array(key) FROM steps
		WHERE source IN (SELECT value FROM json_each(?)) GROUP BY source`, asJSON(sources)))
	return steps
}

// knownHereAs returns a session of the backup's with the ids that it has here.
func (m *restorer) knownHereAs(theirs theirSession) theirSession {
	suffix := namesakeSuffix(theirs.startedAt)
	if m.namesakes[theirs.key] {
		if theirs.isImported() {
			theirs.id += suffix
		}
		theirs.nativeID = ""
	} else if plain, wasNamesake := strings.CutSuffix(theirs.id, suffix); wasNamesake { // It may have come from here.
		m.scan([]any{&theirs.id}, `SELECT id FROM sessions WHERE id = ? AND started_at = ?`, plain, theirs.startedAt)
	}
	return theirs
}
