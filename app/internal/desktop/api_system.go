package desktop

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// ChooseFolder shows the system's dialog, and returns "" if it is dismissed.
func (a *API) ChooseFolder(_ context.Context, start string) (string, error) {
	return a.system.chooseFolder(start)
}

// ChooseFile is ChooseFolder for a file to read.
func (a *API) ChooseFile(context.Context, None) (string, error) { return a.system.chooseFile("") }

// Copy puts text on the clipboard.
func (a *API) Copy(_ context.Context, text string) (None, error) { return None{}, a.system.copy(text) }

// refusedInLinks is what Wails drops a link for, in silence.
var refusedInLinks = lazyregexp.New("[;|`$\\\\<>*{}\\[\\]()~! \t]")

// OpenLink opens a web or mail link in the system's browser. The link is an
// agent's text, so other schemes, which could start a program, are refused.
func (a *API) OpenLink(_ context.Context, link string) (None, error) {
	parsed, err := url.Parse(link)
	if err != nil || !slices.Contains([]string{"http", "https", "mailto"}, parsed.Scheme) {
		return None{}, fmt.Errorf("only web and mail links are opened, and this is %.100q", link)
	}
	escape := func(c string) string { return fmt.Sprintf("%%%02X", c[0]) }
	a.system.openLink(refusedInLinks().ReplaceAllStringFunc(parsed.String(), escape))
	return None{}, nil
}
