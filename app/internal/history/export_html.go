package history

import (
	"cmp"
	_ "embed" // For the page.
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
)

//go:embed session.html
var page string

// writeHTML writes one page that loads nothing and runs nothing.
func writeHTML(w io.Writer, t Transcript, images func(messageID string) ([]runtimes.Image, error)) error {
	functions := template.FuncMap{
		"heading": heading, "images": images, "lines": strings.Lines, "change": classOfDiffLine, "source": dataURL,
		"checklist": Checklist,
	}
	data := map[string]any{"Title": cmp.Or(t.Title, t.ID), "Facts": t.facts(), "Messages": t.Messages}
	return template.Must(template.New("").Funcs(functions).Parse(page)).Execute(w, data)
}

func classOfDiffLine(line string) string {
	switch line[0] {
	case '+':
		return "added"
	case '-':
		return "removed"
	default:
		return ""
	}
}

func dataURL(image runtimes.Image) template.URL {
	address := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
	return template.URL(address) //nolint:gosec // Only four types of image are accepted.
}
