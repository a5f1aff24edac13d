package runtimes

import (
	"context"
	"fmt"
)

// A heldAnswer keeps a run's latest text back for Options.OutputTransform. Text
// that a tool or more text follows is commentary, and is let through as it is.
type heldAnswer struct {
	answer
	// waiting is set while some of it is held, and shown once some has been let through.
	waiting, shown bool
}

// takes reports whether it keeps the event.
func (h *heldAnswer) takes(body Body, publish func(Body)) bool {
	switch body := body.(type) {
	case TextDelta:
		if body.Text == "" {
			return true
		}
		if body.PartID != h.part {
			h.release(publish)
			h.shown = false
		}
		h.add(body)
		h.waiting = true
		return true
	case ToolStarted:
		h.release(publish)
	}
	return false
}

func (h *heldAnswer) release(publish func(Body)) {
	if h.waiting {
		publish(TextDelta{Text: h.String(), PartID: h.part, Replace: h.shown})
		h.waiting, h.shown = false, true
	}
}

// transformAnswer replaces the held answer. Where it fails, the answer stays as it was.
func (r *Run) transformAnswer(ctx context.Context) error {
	r.mu.Lock()
	text := r.held.String()
	r.mu.Unlock()
	text, logs, err := r.session.rewrite(ctx, r.transforms[r.session.options.OutputTransform], "output", text)
	r.noteLogs(logs)
	if err != nil {
		return fmt.Errorf("output_transform: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held.text = []byte(text)
	r.held.waiting = true
	return nil
}
