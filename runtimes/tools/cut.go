package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

const (
	// maxCutDepth bounds the work, since each level parses what is below it again.
	maxCutDepth = 12
	// minShare is the least room in which a part of a value is still of use.
	minShare = 64
)

// cut returns valid JSON of at most room bytes, or "null". Doc is compact.
func cut(doc json.RawMessage, room, depth int) json.RawMessage {
	switch {
	case len(doc) <= room:
		return doc
	case depth > maxCutDepth || room < len(`"…"`):
	case doc[0] == '"':
		return cutText(doc, room)
	case doc[0] == '[':
		return cutList(doc, room, depth)
	case doc[0] == '{':
		return cutObject(doc, room, depth)
	}
	return json.RawMessage("null")
}

func cutText(doc json.RawMessage, room int) json.RawMessage {
	for end := room - len(`…"`); ; end-- { // Back out of an escape that the cut splits.
		if short := json.RawMessage(strings.ToValidUTF8(string(doc[:end]), "") + `…"`); json.Valid(short) {
			return short
		}
	}
}

// cutList keeps whole items from the start, or else a part of the first.
func cutList(doc json.RawMessage, room, depth int) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(doc))
	_, _ = decoder.Token()
	var item json.RawMessage
	end := 0
	for decoder.Decode(&item) == nil && int(decoder.InputOffset()) < room {
		end = int(decoder.InputOffset())
	}
	if end > 0 {
		return slices.Concat(doc[:end], []byte("]"))
	} else if room < minShare {
		return json.RawMessage("[]")
	}
	return slices.Concat([]byte("["), cut(item, room-2, depth+1), []byte("]"))
}

// cutObject keeps the small members whole, such as the cursor after a long list,
// and lets the large ones share what is left.
func cutObject(doc json.RawMessage, room, depth int) json.RawMessage {
	type member struct{ key, value json.RawMessage }
	var members []*member
	decoder := json.NewDecoder(bytes.NewReader(doc))
	_, _ = decoder.Token()
	room -= len("{}")
	for reserved := 0; decoder.More(); {
		key, _ := decoder.Token()
		m := &member{key: wire.JSON(key)}
		_ = decoder.Decode(&m.value)
		framing := len(m.key) + len(":,")
		reserved += min(len(m.value), minShare)
		if reserved+framing > room {
			break
		}
		members, room = append(members, m), room-framing
	}
	bySize := slices.SortedStableFunc(slices.Values(members), func(a, b *member) int {
		return cmp.Compare(len(a.value), len(b.value))
	})
	for i, m := range bySize {
		m.value = cut(m.value, max(minShare, room/(len(bySize)-i)), depth+1)
		room -= len(m.value)
	}
	parts := make([][]byte, len(members))
	for i, m := range members {
		parts[i] = slices.Concat(m.key, []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(parts, []byte(",")), []byte("}"))
}
