package history

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/internal/handoff"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A Handoff is what another runtime needs to take a session over.
type Handoff struct {
	SessionID string `json:"sessionId"`
	// Dir is the session's folder if that is still there, and else GoneDir is.
	Dir     string `json:"dir"`
	GoneDir string `json:"goneDir,omitempty"`
	// Machine and FarDir are set in their place for a session of another machine.
	Machine string `json:"machine,omitempty"`
	FarDir  string `json:"farDir,omitempty"`
	Digest  string `json:"digest"`
	// Instruction is what follows the digest if the user says nothing else.
	Instruction string `json:"instruction"`
}

// Handoff sums a session up, with no model's help: its task, the files that it
// changed, its open to-dos, and as much of its end as fits.
func (h History) Handoff(ctx context.Context, ref string) (Handoff, error) {
	session, err := h.Find(ctx, ref)
	if err != nil {
		return Handoff{}, err
	}
	messages, err := h.store.Conversation(ctx, session.ID)
	if err != nil {
		return Handoff{}, err
	}
	digest := digestOf(messages, h.filesChanged(ctx, session, messages))
	digest.Runtime, digest.Dir = session.Runtime, session.Dir
	redactor := h.store.Known().Redactor() // The environment may have a secret that no run or import has had.
	result := Handoff{
		SessionID: session.ID, Digest: digest.Text(redactor.String), Instruction: handoff.DefaultInstruction,
	}
	switch {
	case session.Machine != "":
		result.Machine, result.FarDir = session.Machine, session.Dir
	case exists(session.Dir):
		result.Dir = session.Dir
	default:
		result.GoneDir = session.Dir
	}
	return result, nil
}

// digestOf unfolds the digest with which a session began, so that none is nested in another.
func digestOf(messages []store.Message, changed []string) (digest handoff.Digest) {
	messages = slices.DeleteFunc(messages, func(m store.Message) bool { return m.Undone || m.Subagent != "" })
	if i := slices.IndexFunc(messages, func(m store.Message) bool { return m.Role == runtimes.RoleUser }); i >= 0 {
		if earlier, ok := handoff.Parse(messages[i].Text); ok {
			digest, messages = earlier, messages[i+1:]
		}
	}
	for _, m := range messages {
		if step, ok := stepOf(m); ok {
			digest.Add(step)
		}
	}
	digest.Files = slices.Compact(slices.Sorted(slices.Values(append(digest.Files, changed...))))
	if todos, kept := openTodos(messages); kept {
		digest.Todos = todos
	}
	return digest
}

// stepOf leaves out reasoning, notices, and the output of tools that worked, which the
// next agent can get again.
func stepOf(m store.Message) (_ handoff.Step, ok bool) {
	switch {
	case m.Role == runtimes.RoleUser:
		return handoff.Step{Label: handoff.User, Text: m.Text, Limit: 4000}, true
	case m.Role == runtimes.RoleAssistant:
		return handoff.Step{Label: handoff.Agent, Text: m.Text, Limit: 4000}, true
	case m.Kind == store.KindToolCall:
		text := cmp.Or(rules.Unwrap(m.Command), m.Summary, m.Text)
		return handoff.Step{Label: handoff.Tool + m.ToolName, Text: text, Limit: 300}, true
	case m.Kind == store.KindToolResult && m.Failed:
		return handoff.Step{Label: handoff.Failed, Text: m.Text, Limit: 600}, true
	case m.Kind == store.KindDenial:
		return handoff.Step{Label: handoff.Denied, Text: m.Text, Limit: 300}, true
	case m.Kind == store.KindError:
		return handoff.Step{Label: handoff.Error, Text: m.Text, Limit: 600}, true
	default:
		return handoff.Step{}, false
	}
}

// filesChanged goes by the snapshots, and by the edit tools for a turn that has none.
func (h History) filesChanged(ctx context.Context, session Session, messages []store.Message) []string {
	var files, covered []string
	if session.Machine == "" {
		files, covered = changes.New(h.store).Paths(ctx, session.ID)
	}
	for i, path := range files {
		if relative, err := filepath.Rel(session.Dir, path); err == nil && filepath.IsLocal(relative) {
			files[i] = filepath.ToSlash(relative)
		}
	}
	uncovered := slices.DeleteFunc(slices.Clone(messages), func(m store.Message) bool {
		return m.Undone || slices.Contains(covered, m.RunID)
	})
	return append(files, changedFiles(uncovered)...)
}

var patchedFile = lazyregexp.New(`(?m)^--- .*\n\+\+\+ ([^\t\n]+)`)

// changedFiles lists what edit tools wrote, those of subagents too.
func changedFiles(messages []store.Message) (files []string) {
	failed := map[string]bool{}
	for _, m := range slices.Backward(messages) {
		if m.Failed || m.Kind == store.KindDenial {
			failed[m.CallID] = true
		}
		if m.Kind != store.KindToolCall {
			continue
		}
		hasFailed := failed[m.CallID]
		delete(failed, m.CallID) // An earlier call may have had the same id.
		edits := m.Diff != "" || rules.Family(m.ToolName) == rules.Edit || m.ToolName == "write_file"
		if !edits || hasFailed {
			continue
		}
		if m.Summary != "" {
			files = append(files, strings.Split(m.Summary, ", ")...)
			continue
		}
		for _, found := range patchedFile().FindAllStringSubmatch(m.Diff, -1) {
			files = append(files, found[1])
		}
	}
	return files
}
