package store

import (
	"cmp"

	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/importer"
	"github.com/paddock-app/paddock/store/transfer"
)

// A receivedSource says which of a source's stored messages the sender's next stretch may repeat.
type receivedSource struct {
	// Count is how many there were. Another number means that an import has changed the source.
	Count int
	Open  [][2]int `json:",omitempty"`
}

// nameApart is the name of a source that no import here may take for one of its files.
func nameApart(name, sessionID string) string { return name + " in " + sessionID }

// sourceFor keeps the sender's name where it can, so that the same transcript in an added
// home is merged with it.
func (w *excerptWriter) sourceFor(theirs transfer.SourceName) (key int64) {
	var session int64
	var path string
	var isApart bool
	name := nameApart(theirs.Name, w.id)
	w.scan([]any{&isApart}, `SELECT 1 FROM sources WHERE runtime = ? AND name = ?`, theirs.Runtime, name)
	w.scan([]any{&session, &path}, `SELECT coalesce(session, 0), path FROM sources WHERE runtime = ? AND name = ?`,
		theirs.Runtime, theirs.Name)
	isFree := session == 0 && (path == "" || folders.Within(path, w.intake.AddedHomes))
	switch {
	case theirs.Runtime == "": // See keepInheritance.
		name = w.id
	case session == w.session, isFree && !isApart && !w.isApart() && len(theirs.Name) >= shortestGlobalID:
		name = theirs.Name
	}
	w.scan([]any{&key}, `UPDATE sources SET session = ?1 WHERE key = ?2 AND coalesce(session, ?1) = ?1 RETURNING key`,
		w.session, w.sourceKey(theirs.Runtime, name))
	return key
}

// originFor returns 0 for a block that is no copy.
func (w *excerptWriter) originFor(origin *transfer.Origin) (key int64) {
	if origin == nil {
		return 0
	}
	_, sessionID := w.peer.find(w.script, origin.SessionID)
	w.scan([]any{&key}, `SELECT key FROM sources WHERE runtime = ?1 AND name IN (?2, ?3) ORDER BY name != ?2 LIMIT 1`,
		origin.Runtime, nameApart(origin.Name, sessionID), origin.Name)
	return cmp.Or(key, noOrigin)
}

// addSource merges a stretch by the rule of an import, as if it were read from a copy of the file.
func (w *excerptWriter) addSource(theirs *transfer.Source) {
	var showsParent bool
	if theirs.Runtime == "" { // It stands in for a parent that the sender has deleted.
		w.scan([]any{&showsParent}, `SELECT 1 FROM links WHERE child = ? AND kind = ?`, w.id, Fork)
	}
	if showsParent {
		return
	}
	key := w.sourceFor(theirs.SourceName)
	if key == 0 {
		return
	}
	m := newMerger(w.script, w.session, key, &unmatched{})
	open := w.cursor.Sources[key].Open
	if theirs.Restart || w.cursor.Sources[key].Count != m.end() {
		open = [][2]int{{0, m.end()}}
	}
	for _, b := range m.blocks {
		m.index(b, open)
	}
	writer := &sourceWriter{script: w.script, runtime: theirs.Runtime}
	j := &job{Job: importer.Job{Key: key, IsCopy: true}, merger: m}

	settled, last := theirs.Blocks, []transfer.Block(nil)
	if theirs.Ends && len(settled) > 0 {
		settled, last = settled[:len(settled)-1], settled[len(settled)-1:]
	}
	w.addBlocks(writer, j, settled)
	open = m.state().Messages
	if len(last) > 0 { // It comes again, so all that it matches or adds stays open.
		from := m.end()
		if len(open) > 0 {
			from = open[0][0]
		}
		w.addBlocks(writer, j, last)
		open = [][2]int{{from, m.end()}}
	}
	if w.cursor.Sources == nil {
		w.cursor.Sources = map[int64]receivedSource{}
	}
	w.cursor.Sources[key] = receivedSource{Count: m.end(), Open: open}

	if len(theirs.Usage) > 0 || len(theirs.Undone) > 0 {
		for _, u := range w.storedRequests(key) {
			m.requests[u.Key] = true
		}
		batch := &transcript.Batch{More: true, Usage: theirs.Usage, TakenBack: theirs.Undone}
		writer.add(newPiece(importer.Pack(batch), j), w.session)
	}
}

// addBlocks makes one piece of those in a row that have the same origin.
func (w *excerptWriter) addBlocks(writer *sourceWriter, j *job, blocks []transfer.Block) {
	for len(blocks) > 0 {
		origin := w.originFor(blocks[0].Origin)
		batch := &transcript.Batch{More: true}
		for ; len(blocks) > 0 && w.originFor(blocks[0].Origin) == origin; blocks = blocks[1:] {
			batch.Messages = append(batch.Messages, blocks[0].Messages...)
		}
		if len(batch.Messages) == 0 {
			continue
		}
		batch.Subagent = batch.Messages[0].Subagent
		p := newPiece(importer.Pack(batch), j)
		p.origin = origin
		if origin != 0 { // Their steps are for their own session to claim.
			p.Steps = nil
		}
		writer.add(p, w.session)
	}
}
