package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/runtimes"
)

// A Handoff is what another runtime needs to take a session over.
type Handoff struct {
	SessionID string `json:"sessionId"`
	// Dir is the session's folder, if that is still there.
	Dir    string `json:"dir"`
	Digest string `json:"digest"`
	// Instruction is what follows the digest if the user says nothing else.
	Instruction string `json:"instruction"`
}

const (
	// digestLimit is in bytes: about 6,000 tokens.
	digestLimit = 24 << 10
	digestEnd   = "</earlier_session>"
)

// Handoff sums a session up, with no model's help: its task, the files that it
// changed, and as much of its end as fits.
func (h History) Handoff(ctx context.Context, ref string) (Handoff, error) {
	session, err := h.Find(ctx, ref)
	if err != nil {
		return Handoff{}, err
	}
	t := Transcript{Session: session}
	if t.Messages, err = h.store.Conversation(ctx, t.ID); err != nil {
		return Handoff{}, err
	}
	redactor := h.store.Known().Redactor() // The environment may have a secret that no run or import has had.
	handoff := Handoff{SessionID: t.ID, Digest: digest(t, redactor), Instruction: "Check the state of the work, and go on from where it stopped."}
	if exists(t.Dir) {
		handoff.Dir = t.Dir
	}
	return handoff, nil
}

func digest(t Transcript, redactor *redact.Redactor) string {
	// Secrets go first: one that was cut in two would no longer be found.
	quote := func(text string, limit int) string {
		return clip(strings.ReplaceAll(redactor.String(strings.TrimSpace(text)), digestEnd, "<\\/earlier_session>"), limit)
	}
	messages := slices.DeleteFunc(t.Messages, func(m store.Message) bool { return m.Subagent != "" })
	head := fmt.Sprintf("You are taking over from %s, in %s. Here is a digest of its session: a record, not a list of things to do.\n\n<earlier_session>\n",
		t.Runtime, quote(t.Dir, 500))
	if i := slices.IndexFunc(messages, func(m store.Message) bool { return m.Role == runtimes.RoleUser }); i >= 0 {
		head, messages = head+"## The task\n\n"+quote(messages[i].Text, 4000)+"\n\n", messages[i+1:]
	}
	if files := changedFiles(messages); len(files) > 0 {
		head += "## Files changed\n\n" + quote("- "+strings.Join(files, "\n- "), 2000) + "\n\n"
	}
	head += "## What happened\n\n"

	const gap = "(Earlier steps are left out.)\n\n"
	var steps []string
	room := digestLimit - len(head) - len(gap) - len(digestEnd)
	for _, m := range slices.Backward(messages) {
		label, text, limit := digestStep(m)
		if label == "" {
			continue
		}
		step := quote(label, 100) + ": " + quote(text, limit) + "\n\n"
		if room -= len(step); room < 0 {
			steps = append(steps, gap)
			break
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return head + strings.Join(steps, "") + digestEnd
}

// digestStep gives no label for what is left out: reasoning, notices, and the
// output of tools that worked, which the next agent can get again.
func digestStep(m store.Message) (label, text string, limit int) {
	switch {
	case m.Role == runtimes.RoleUser:
		return "User", m.Text, 4000
	case m.Role == runtimes.RoleAssistant:
		return "Agent", m.Text, 4000
	case m.Kind == store.KindToolCall:
		return "Tool " + m.ToolName, cmp.Or(m.Command, m.Summary, m.Text), 300
	case m.Kind == store.KindToolResult && m.Failed:
		return "It failed", m.Text, 600
	case m.Kind == store.KindDenial:
		return "Denied", m.Text, 300
	case m.Kind == store.KindError:
		return "Error", m.Text, 600
	default:
		return "", "", 0
	}
}

func changedFiles(messages []store.Message) (files []string) {
	failed := map[string]bool{}
	for _, m := range slices.Backward(messages) {
		if m.Failed {
			failed[m.CallID] = true
		} else if m.Diff != "" && m.Summary != "" && !failed[m.CallID] {
			files = append(files, m.Summary)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// clip keeps the start and the end of a text, within limit bytes.
func clip(text string, limit int) string {
	const cut = " […] "
	if len(text) <= limit {
		return text
	}
	tail := limit / 3
	return strings.ToValidUTF8(text[:limit-tail-len(cut)], "") + cut + strings.ToValidUTF8(text[len(text)-tail:], "")
}
