package runtimes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/internal/redact"
)

// A stream turns what an adapter emits into events that keep the package's
// guarantees: SessionStarted first and once, no empty delta, a finish for every
// tool, and no secret.
type stream struct {
	cleaner
	publish func(parentID string, body Body)

	start   SessionStarted
	started bool
	early   []Body // Notices and quotas wait for the start, which may yet bring a native id.
	tools   []string
	// parents holds the parent id of a subagent's tool calls and requests, by their ids.
	parents map[string]string
	// parts holds what the agent and each subagent are writing, by parent id.
	parts map[string]*openPart
}

// An openPart is text that is being written. A secret may be split between its deltas.
type openPart struct {
	id        string
	reasoning bool
	replace   bool
	text      *redact.Stream
}

func newStream(start SessionStarted, redactor *redact.Redactor, publish func(string, Body)) *stream {
	return &stream{
		cleaner: cleaner{redactor}, publish: publish, start: start,
		parents: map[string]string{}, parts: map[string]*openPart{},
	}
}

// add takes an event of the agent itself, or one that follows from a subagent's tool call.
func (s *stream) add(body Body) { s.addUnder("", body) }

func (s *stream) addUnder(parentID string, body Body) {
	switch body := body.(type) {
	case SessionStarted:
		s.begin(body)
	case Notice:
		s.aside(parentID, s.redacted(body))
		if body.Code == NoticeRetrying || body.Code == NoticeSilent {
			s.begin(SessionStarted{})
		}
	case Quota, Context:
		s.aside(parentID, body)
	case Usage:
		s.begin(SessionStarted{})
		s.publish(parentID, Usage{}.Add(body))
	case TextDelta:
		s.write(parentID, body, false)
	case ReasoningDelta:
		s.write(parentID, TextDelta(body), true)
	default:
		s.begin(SessionStarted{})
		parentID = s.parentOf(body, parentID)
		if finished, ok := body.(ToolFinished); ok {
			s.flush(finished.ID)
		}
		s.flush(parentID)
		if s.pairs(body) {
			s.publish(parentID, s.redacted(body))
		}
	}
}

// aside publishes an event that neither starts the run nor ends a part.
func (s *stream) aside(parentID string, body Body) {
	if s.started {
		s.publish(parentID, body)
	} else {
		s.early = append(s.early, body)
	}
}

func (s *stream) begin(known SessionStarted) {
	if s.started {
		return
	}
	s.started = true
	s.start.NativeID = cmp.Or(known.NativeID, s.start.NativeID)
	s.start.Model = cmp.Or(known.Model, s.start.Model)
	s.publish("", s.start)
	for _, body := range s.early {
		s.publish("", body)
	}
}

// parentOf gives every event about a tool call the parent that the call had.
func (s *stream) parentOf(body Body, given string) string {
	var id string
	switch body := body.(type) {
	case ToolStarted:
		id = body.ID
	case PermissionRequest:
		id = body.ID
		given = cmp.Or(given, s.parents[body.ToolID])
	case ToolFinished:
		id = body.ID
	case PermissionResolved:
		id = body.ID
	case PermissionDenied:
		id = body.ID
	}
	if id != "" && given != "" {
		s.parents[id] = given
	}
	return cmp.Or(given, s.parents[id])
}

// pairs reports false for a tool that starts twice, or finishes unstarted.
func (s *stream) pairs(body Body) bool {
	switch body := body.(type) {
	case ToolStarted:
		if slices.Contains(s.tools, body.ID) {
			return false
		}
		s.tools = append(s.tools, body.ID)
	case ToolFinished:
		i := slices.Index(s.tools, body.ID)
		if i < 0 {
			return false
		}
		s.tools = slices.Delete(s.tools, i, i+1)
	}
	return true
}

func (s *stream) write(parentID string, delta TextDelta, reasoning bool) {
	s.begin(SessionStarted{})
	if parentID != "" {
		delta.PartID = parentID + "/" + delta.PartID
	}
	part := s.parts[parentID]
	if part == nil || part.id != delta.PartID || part.reasoning != reasoning {
		s.flush(parentID)
		part = &openPart{id: delta.PartID, reasoning: reasoning, text: s.redactor.Stream()}
		s.parts[parentID] = part
	}
	if delta.Replace {
		part.text.Flush()
		part.replace = true
	}
	s.publishText(parentID, part, part.text.Write(delta.Text))
}

func (s *stream) flush(parentID string) {
	if part := s.parts[parentID]; part != nil {
		s.publishText(parentID, part, part.text.Flush())
	}
}

func (s *stream) publishText(parentID string, part *openPart, text string) {
	if text == "" {
		return
	}
	delta := TextDelta{Text: text, PartID: part.id, Replace: part.replace}
	part.replace = false
	if part.reasoning {
		s.publish(parentID, ReasoningDelta(delta))
	} else {
		s.publish(parentID, delta)
	}
}

// close gives out what was held back, and finishes the tools that are open.
func (s *stream) close() {
	s.begin(SessionStarted{})
	for _, parentID := range slices.Sorted(maps.Keys(s.parts)) {
		s.flush(parentID)
	}
	for _, id := range slices.Clone(s.tools) {
		s.add(ToolFinished{ID: id, Output: "The run ended before this tool finished.", Error: true})
	}
}
