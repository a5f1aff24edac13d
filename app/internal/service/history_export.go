package service

import (
	"context"
	"io"

	"github.com/paddock-app/paddock/app/internal/export"
	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
)

// ExportFormats are also the files' extensions.
var ExportFormats = []string{"md", "html", "json"}

// Export writes a whole session in one of the formats.
func (h History) Export(ctx context.Context, w io.Writer, ref, format string) error {
	if err := suggest.Check("format", format, ExportFormats); err != nil {
		return Invalid(err)
	}
	t, err := h.Show(ctx, ref, store.Page{})
	if err != nil {
		return err
	}
	switch format {
	case "md":
		return export.Markdown(w, t.Session, t.Messages)
	case "html":
		return export.HTML(w, t.Session, t.Messages, func(id string) ([]runtimes.Image, error) { return h.store.Images(ctx, id) })
	default:
		return export.JSON(w, t)
	}
}
