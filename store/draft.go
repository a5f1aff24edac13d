package store

import (
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
)

// A draft is a message on its way to the database.
type draft struct {
	key      int64 // 0 until it has a row.
	role     runtimes.Role
	kind     Kind
	parentID string
	detail   Detail
	replay   replayDetail
	at       int64
	images   []runtimes.Image
	// text is what has not been written yet. With replace, it is all the text.
	text    []byte
	replace bool
	// superseded is set once a later message has taken its place.
	superseded bool
}

func (d *draft) size() int { return len(d.text) + len(d.detail.Input) + len(d.replay.Event) }

func (l *runLog) writeDraft(w *script, d *draft) {
	if d.superseded {
		w.exec(`DELETE FROM messages WHERE key = ?`, d.key)
		return
	}
	if d.key == 0 {
		detail, _ := json.Marshal(storedDetail{Detail: &d.detail, replayDetail: &d.replay})
		_, d.key = w.exec(
			`INSERT INTO messages (session, run, parent_id, role, kind, detail, at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			l.session, l.run, d.parentID, d.role, d.kind, string(l.store.known.MaskJSON(detail)), d.at)
		for _, image := range d.images {
			w.exec(`INSERT INTO images (message, media_type, data) VALUES (?, ?, ?)`,
				d.key, image.MediaType, image.Data)
		}
	}
	if d.replace {
		w.exec(`DELETE FROM chunks WHERE message = ?`, d.key)
		d.replace = false
	}
	if len(d.text) > 0 {
		w.exec(`INSERT INTO chunks (message, text) VALUES (?, ?)`, d.key, l.store.known.mask(string(d.text)))
	}
}
