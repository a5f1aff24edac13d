package store

import (
	"encoding/json"
	"math"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// noOrigin is that of messages whose source is not known. No source has this key.
const noOrigin = -1

// keepInheritance gives each fork that shows a deleted parent's messages a copy of them.
// They go into a source that has no runtime and no file, and is named by the fork's id.
func (s *script) keepInheritance(deleting []string) {
	ids, _ := json.Marshal(deleting)
	type fork struct {
		key int64
		id  string
	}
	forks, err := query(s.ctx, s.tx, func(f *fork) []any { return []any{&f.key, &f.id} }, `
		SELECT key, id FROM links JOIN sessions s ON id = child
		WHERE kind = ?1 AND parent IN (SELECT value FROM json_each(?2))
			AND child NOT IN (SELECT value FROM json_each(?2))
		AND NOT EXISTS (SELECT 1 FROM blocks WHERE session = s.key AND origin NOT NULL)`, Fork, string(ids))
	s.fail(err)
	for _, f := range forks {
		r := &conversationReader{ctx: s.ctx, db: s.tx, sessionID: f.id, until: math.MaxInt64}
		r.undone, err = undoneTimesWhere(s.ctx, s.tx, `s.id = ?`, f.id)
		s.fail(err)
		inherited, err := r.fromParent(maxForks)
		s.fail(err)
		messages := make([]transcript.Message, len(inherited))
		for i, m := range inherited {
			messages[i] = storedForm(m)
			if m.ImageCount > 0 { // A prompt has no other input.
				images, err := imagesOf(s.ctx, s.tx, m.ID)
				s.fail(err)
				messages[i].Input, _ = json.Marshal(images)
			}
		}
		owner := blockOwner{session: f.key, source: s.sourceKey("", f.id), origin: noOrigin}
		s.exec(`UPDATE sources SET session = ? WHERE key = ?`, f.key, owner.source)
		s.insertBlocks(owner, 0, pack.Blocks(messages))
	}
}

// attachedImages returns those that an import or keepInheritance put into a prompt.
func attachedImages(m transcript.Message) (images []runtimes.Image) {
	if m.Kind == transcript.Prompt && len(m.Input) > 0 {
		_ = json.Unmarshal(m.Input, &images) // Its block has a checksum.
	}
	return images
}

// storedForm undoes messageOf. A denial becomes a notice.
func storedForm(m Message) transcript.Message {
	stored := transcript.Message{
		At: m.Timestamp.UnixMilli(), Kind: kindOfRole[m.Role], Text: m.Text, Subagent: m.Subagent, Undone: m.Undone,
		Tool: m.ToolName, CallID: m.CallID, Input: m.Input, Preview: transcript.Preview(m.Preview), Failed: m.Failed,
	}
	if m.Kind == KindDenial {
		stored.Kind = transcript.Notice
	}
	for kind, name := range kinds {
		if name == m.Kind {
			stored.Kind = kind
		}
	}
	return stored
}
