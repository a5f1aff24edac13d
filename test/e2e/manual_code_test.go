package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// A snippet is a block of code in the manual, and where it starts.
type snippet struct{ place, code string }

func snippets(t *testing.T, language string) (found []snippet) {
	for _, page := range manualPages() {
		text := readText(t, page)
		for _, at := range codeBlock.FindAllStringSubmatchIndex(text, -1) {
			if text[at[2]:at[3]] == language {
				found = append(found, snippet{fmt.Sprint(page, ":", 1+strings.Count(text[:at[4]], "\n")), text[at[4]:at[5]]})
			}
		}
	}
	require.NotEmpty(t, found)
	return found
}

// readersProgram has what the snippets take for granted.
const readersProgram = `package reader

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/runtimes/httpapi"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
	"github.com/paddock-app/paddock/runtimes/tools/openapi"
	"github.com/paddock-app/paddock/store"
)

var (
	ctx         context.Context
	user        string
	registry    *runtimes.Registry
	options     runtimes.Options
	catalog     *tools.Catalog
	mux         *http.ServeMux
	currentUser func(*http.Request) (string, error)
	mayUse      func(context.Context, string, tools.Tool) bool
)

func use(...any) error { return nil }
`

var declared = regexp.MustCompile(`(?m)^(\w+(?:, \w+)*) :=`)

func TestTheManualsGoCompiles(t *testing.T) {
	t.Parallel()
	program := readersProgram
	for _, s := range snippets(t, "go") {
		var names []string
		for _, found := range declared.FindAllStringSubmatch(s.code, -1) {
			names = append(names, found[1])
		}
		program += fmt.Sprintf("\nfunc _() error {\n//line %s\n%sreturn use(%s)\n}\n", s.place, s.code, strings.Join(names, ", "))
	}
	file := filepath.Join(t.TempDir(), "reader.go")
	require.NoError(t, os.WriteFile(file, []byte(program), 0o600))
	build := exec.Command("go", "build", file)
	build.Dir = machine.Checkout()
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// "make lint" checks the types of that file.
func TestTheManualsTSXIsFromTheExample(t *testing.T) {
	example := readText(t, machine.Checkout(), "frontend", "adapter", "example", "minimal.tsx")
	for _, s := range snippets(t, "tsx") {
		for paragraph := range strings.SplitSeq(s.code, "\n\n") {
			require.Contains(t, example, paragraph, s.place)
		}
	}
}
