package export

import (
	"cmp"
	_ "embed" // For the page.
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

//go:embed session.html
var page string

// HTML writes one page that loads nothing and runs nothing.
func HTML(w io.Writer, session store.Session, messages []store.Message, images func(messageID string) ([]runtimes.Image, error)) error {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"heading": heading, "images": images, "lines": strings.Lines,
		"change": func(line string) string { return map[byte]string{'+': "added", '-': "removed"}[line[0]] },
		"source": func(image runtimes.Image) template.URL {
			return template.URL("data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)) //nolint:gosec // Only four types of image are accepted.
		},
	}).Parse(page)).Execute(w, map[string]any{"Title": cmp.Or(session.Title, session.ID), "Facts": facts(session), "Messages": messages})
}
