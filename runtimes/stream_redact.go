package runtimes

import (
	"encoding/json"
	"slices"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/internal/redact"
)

// maxMessage bounds a notice or an error, which may quote a process.
const maxMessage = 16 << 10

// A cleaner takes secrets out of events that arrive whole, and bounds their size.
type cleaner struct{ redactor *redact.Redactor }

func (c cleaner) redacted(body Body) Body {
	switch body := body.(type) {
	case UserInput:
		c.clean(&body.Text)
		return body
	case ToolStarted:
		body.Input = c.redactor.JSON(validJSON(body.Input))
		c.clean(&body.Name, &body.Summary, &body.Command, &body.Diff)
		return body
	case ToolFinished:
		body.Output = capture.Clip(c.redactor.String(body.Output), capture.Limit)
		return body
	case PermissionRequest:
		return c.redactedRequest(body)
	case PermissionResolved:
		body.Answers = c.redactedAnswers(body.Answers)
		return body
	case PermissionDenied:
		c.clean(&body.ToolName, &body.Reason)
		return body
	case Plan:
		body.Items = append([]PlanItem{}, body.Items...)
		for i := range body.Items {
			c.clean(&body.Items[i].Text)
		}
		return body
	case Notice:
		body.Message = capture.Clip(c.redactor.String(body.Message), maxMessage)
		return body
	case Failure:
		c.clean(&body.Error.Message, &body.Error.Fix)
		body.Error.Message = capture.Clip(body.Error.Message, maxMessage)
		return body
	default:
		return body
	}
}

func (c cleaner) redactedRequest(request PermissionRequest) PermissionRequest {
	// The user must see all that would run.
	request.Input = c.redactor.CommandJSON(validJSON(request.Input))
	request.Command = c.redactor.Command(request.Command)
	request.Diff = c.redactor.Command(request.Diff)
	c.clean(&request.ToolName, &request.Prompt, &request.Summary, &request.Plan)
	request.Questions = slices.Clone(request.Questions)
	for i := range request.Questions {
		q := &request.Questions[i]
		c.clean(&q.Header, &q.Text)
		q.Choices = append([]Choice{}, q.Choices...)
		for j := range q.Choices {
			c.clean(&q.Choices[j].Label, &q.Choices[j].Description)
		}
	}
	return request
}

func (c cleaner) redactedAnswers(answers map[string][]string) map[string][]string {
	if len(answers) == 0 {
		return nil
	}
	clean := map[string][]string{}
	for id, texts := range answers {
		clean[id] = []string{}
		for _, text := range texts {
			clean[id] = append(clean[id], c.redactor.String(text))
		}
	}
	return clean
}

func (c cleaner) clean(texts ...*string) {
	for _, text := range texts {
		*text = c.redactor.String(*text)
	}
}

func validJSON(doc json.RawMessage) json.RawMessage {
	if !json.Valid(doc) {
		return json.RawMessage("{}")
	}
	return doc
}
