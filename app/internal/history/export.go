package history

import (
	"context"
	"io"
	"strings"

	"github.com/paddock-app/paddock/app/internal/export"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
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
		return export.Markdown(w, t.Session, t.Messages)
	case "html":
		return export.HTML(w, t.Session, t.Messages, func(id string) ([]runtimes.Image, error) { return h.store.Images(ctx, id) })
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
		for _, text := range []*string{&m.Text, &m.Summary, &m.Command, &m.Diff, &m.Fix} {
			*text = r.String(*text)
		}
		m.Input = r.JSON(m.Input)
		m.Redacted = strings.Contains(m.Text, redact.Mark)
	}
}
