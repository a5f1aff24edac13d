package runtimes

import "encoding/json"

// An answer is the latest part of a run's text: what comes before a tool call is
// commentary.
type answer struct {
	part string
	text []byte
}

func (a *answer) add(delta TextDelta) {
	if delta.Replace || delta.PartID != a.part {
		a.part, a.text = delta.PartID, a.text[:0]
	}
	a.text = append(a.text, delta.Text...)
}

func (a *answer) String() string { return string(a.text) }

// checkAnswer fails a run whose answer departs from its schema. It reads the answer
// as the model gave it, before redaction and the output transform.
func (r *Run) checkAnswer() error {
	if len(r.request.Schema) == 0 {
		return nil
	}
	r.mu.Lock()
	text := r.modelAnswer.String()
	r.mu.Unlock()
	mismatch := func(problem string) error {
		return &Error{
			Code:    CodeSchemaMismatch,
			Message: "The answer does not fit the schema: " + problem,
			Fix:     "Run it again, or say in the prompt what the answer must hold.",
		}
	}
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return mismatch("it is not JSON.")
	}
	compiled, err := compileSchema(r.request.Schema)
	if err != nil {
		return err
	}
	if err := compiled.Validate(value); err != nil {
		return mismatch(err.Error())
	}
	return nil
}

// parsedAnswer returns the answer of a run that met its schema, as JSON. The caller holds mu.
func (r *Run) parsedAnswer() json.RawMessage {
	doc := r.modelAnswer.text
	if r.session.options.OutputTransform != "" {
		doc = r.held.text
	}
	if len(r.request.Schema) == 0 || !json.Valid(doc) {
		return nil
	}
	return r.session.redactor.JSON(doc)
}
