package runtimes

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/redact"
)

// maxMessage bounds a notice or an error, which may quote a process.
const maxMessage = 16 << 10

// A stream turns what an adapter emits into events that keep the package's
// guarantees: SessionStarted first and once, no empty delta, a finish for every
// tool, and no secret.
type stream struct {
	redactor *redact.Redactor
	publish  func(Body)

	start   SessionStarted
	started bool
	early   []Notice // Notices wait for the start, which may yet bring a native id.
	tools   []string

	// The part that is being written. A secret may be split between its deltas.
	part      TextDelta
	reasoning bool
	text      *redact.Stream
}

func newStream(start SessionStarted, redactor *redact.Redactor, publish func(Body)) *stream {
	return &stream{start: start, redactor: redactor, publish: publish, text: redactor.Stream()}
}

func (s *stream) add(body Body) {
	switch body := body.(type) {
	case SessionStarted:
		s.begin(body)
	case Notice:
		body.Message = capture.Clip(s.redactor.String(body.Message), maxMessage)
		if s.started {
			s.publish(body)
		} else if s.early = append(s.early, body); body.Code == NoticeRetrying || body.Code == NoticeSilent {
			s.begin(SessionStarted{})
		}
	case Usage:
		s.begin(SessionStarted{})
		s.publish(Usage{}.Add(body))
	case TextDelta:
		s.write(body, false)
	case ReasoningDelta:
		s.write(TextDelta(body), true)
	default:
		s.begin(SessionStarted{})
		s.flush()
		if s.pairs(body) {
			s.publish(s.redacted(body))
		}
	}
}

func (s *stream) begin(known SessionStarted) {
	if s.started {
		return
	}
	s.started = true
	s.publish(SessionStarted{s.start.SessionID, cmp.Or(known.NativeID, s.start.NativeID), cmp.Or(known.Model, s.start.Model)})
	for _, notice := range s.early {
		s.publish(notice)
	}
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

func (s *stream) write(delta TextDelta, reasoning bool) {
	s.begin(SessionStarted{})
	if delta.PartID != s.part.PartID || reasoning != s.reasoning {
		s.flush()
		s.part, s.reasoning = TextDelta{PartID: delta.PartID}, reasoning
	}
	if delta.Replace {
		s.text.Flush()
		s.part.Replace = true
	}
	s.publishText(s.text.Write(delta.Text))
}

func (s *stream) flush() { s.publishText(s.text.Flush()) }

func (s *stream) publishText(text string) {
	if text == "" {
		return
	}
	delta := TextDelta{text, s.part.PartID, s.part.Replace}
	s.part.Replace = false
	if s.reasoning {
		s.publish(ReasoningDelta(delta))
	} else {
		s.publish(delta)
	}
}

// close gives out what was held back, and finishes the tools that are open.
func (s *stream) close() {
	s.begin(SessionStarted{})
	s.flush()
	for _, id := range slices.Clone(s.tools) {
		s.add(ToolFinished{ID: id, Output: "The run ended before this tool finished.", Error: true})
	}
}

func (s *stream) redacted(body Body) Body {
	switch body := body.(type) {
	case UserInput:
		s.clean(&body.Text)
		return body
	case ToolStarted:
		body.Input = s.cleanJSON(body.Input)
		s.clean(&body.Summary, &body.Command, &body.Diff)
		return body
	case ToolFinished:
		body.Output = capture.Clip(s.redactor.String(body.Output), capture.Limit)
		return body
	case PermissionRequest:
		return s.redactedRequest(body)
	case PermissionDenied:
		s.clean(&body.Reason)
		return body
	case Failure:
		s.clean(&body.Error.Message, &body.Error.Fix)
		body.Error.Message = capture.Clip(body.Error.Message, maxMessage)
		return body
	default:
		return body
	}
}

func (s *stream) redactedRequest(request PermissionRequest) PermissionRequest {
	if !json.Valid(request.Input) {
		request.Input = json.RawMessage("{}")
	}
	// The user must see all that would run.
	request.Input = s.redactor.CommandJSON(request.Input)
	request.Command, request.Diff = s.redactor.Command(request.Command), s.redactor.Command(request.Diff)
	s.clean(&request.Prompt, &request.Summary)
	request.Questions = slices.Clone(request.Questions)
	for i := range request.Questions {
		q := &request.Questions[i]
		s.clean(&q.Header, &q.Text)
		q.Choices = append([]Choice{}, q.Choices...)
		for j := range q.Choices {
			s.clean(&q.Choices[j].Label, &q.Choices[j].Description)
		}
	}
	return request
}

func (s *stream) clean(texts ...*string) {
	for _, text := range texts {
		*text = s.redactor.String(*text)
	}
}

func (s *stream) cleanJSON(doc json.RawMessage) json.RawMessage {
	if !json.Valid(doc) {
		return json.RawMessage("{}")
	}
	return s.redactor.JSON(doc)
}
