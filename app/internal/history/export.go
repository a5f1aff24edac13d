package history

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/paddock-app/paddock/app/internal/export"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// ExportFormats are also the files' extensions.
var ExportFormats = []string{"md", "html", "json"}

// Export writes a whole session in one of the formats.
func (h History) Export(ctx context.Context, w io.Writer, ref, format string) error {
	if err := suggest.Check("format", format, ExportFormats); err != nil {
		return problem.Invalid(err)
	}
	t, err := h.Show(ctx, ref, store.Page{})
	if err != nil {
		return err
	}
	h.redact(&t)
	switch format {
	case "md":
		return writeMarkdown(w, t)
	case "html":
		return writeHTML(w, t, func(id string) ([]runtimes.Image, error) { return h.store.Images(ctx, id) })
	default:
		return export.JSON(w, t)
	}
}

// redact is for text that leaves Paddock. The store may still owe a scrub, and the
// environment may have a secret that no run or import has had.
func (h History) redact(t *Transcript) {
	r := h.store.Known().Redactor()
	t.Title = r.String(t.Title)
	for i := range t.Links {
		t.Links[i].Title = r.String(t.Links[i].Title)
	}
	for i := range t.Runs {
		t.Runs[i].Label = r.String(t.Runs[i].Label)
	}
	for i := range t.Messages {
		m := &t.Messages[i]
		for _, text := range []*string{&m.Text, &m.ToolName, &m.Summary, &m.Command, &m.Diff, &m.Fix} {
			*text = r.String(*text)
		}
		m.Input = r.JSON(m.Input)
		for j := range m.Todos {
			m.Todos[j].Text = r.String(m.Todos[j].Text)
		}
		m.Redacted = strings.Contains(m.Text, redact.Mark)
	}
}

// FileName returns a name for a session's export.
func (s Session) FileName(format string) string {
	const longest = 50
	words := strings.FieldsFunc(s.Title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	name := []rune(strings.Join(append([]string{s.Runtime}, words...), "-"))
	return string(name[:min(len(name), longest)]) + "." + format
}

// facts is the line below an export's title.
func (s Session) facts() string {
	started := s.StartedAt.Local().Format("2006-01-02 15:04 MST")
	dir := usage.ProjectKey(s.Machine, s.Dir)
	if s.TokensUnknown {
		return fmt.Sprintf("%s · %s · %s · tokens unknown", s.ID, dir, started)
	}
	return fmt.Sprintf("%s · %s · %s · %d tokens", s.ID, dir, started, s.Usage.Tokens())
}

// heading says who a message is from.
func heading(m Message) (text string) {
	switch {
	case m.Kind == store.KindToolCall:
		text = "Tool: " + m.ToolName
	case m.Kind == store.KindToolResult && m.Failed:
		text = "Output (failed)"
	case m.Kind == store.KindToolResult:
		text = "Output"
	case m.Kind == store.KindDenial:
		text = "Denied: " + m.ToolName
	case m.Kind == store.KindError:
		text = "Error"
	case m.Role == runtimes.RoleUser:
		text = "User"
	case m.Role == runtimes.RoleAssistant:
		text = "Assistant"
	case m.Role == runtimes.RoleReasoning:
		text = "Reasoning"
	default:
		text = "Notice"
	}
	if m.Subagent != "" {
		text = "Subagent · " + text
	}
	if m.Undone {
		text = "Undone · " + text
	}
	return text
}
