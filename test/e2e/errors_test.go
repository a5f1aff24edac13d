package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestErrorsAreNotInGosWords(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	taken := m.Model.URL[len("http://"):]
	m.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "m", "--config", `{"base_url":"`+gone.URL+`"}`)
	m.Files(t, map[string]string{"project/folder/a": "", "project/api.yaml": "openapi: 3.0.0\npaths: {/a: {get: {}}}", "project/junk": "junk"})
	require.NoError(t, os.Chmod(filepath.Join(m.Dir, "junk"), 0o700))
	m.Run(t, "apis", "add", "saved", "api.yaml")
	for want, args := range map[string][]string{
		`--budget takes a number, not "x"`:                      {"run", "bash", "--budget", "x"},
		`--limit takes a whole number from 0 up, not "-1"`:      {"history", "list", "--limit=-1"},
		`"a b" can't name a worktree`:                           {"run", "bash", "--worktree", "a b", "true"},
		`--json takes true or false, not "yes"`:                 {"ps", "--json=yes"},
		gone.URL + ": connection refused":                       {"apis", "add", "a", gone.URL},
		" failed: connection refused.":                          {"run", "model", "Hi"},
		"can't listen on " + taken + ": address already in use": {"serve", "--agent", "model", "--listen", taken},
		"can't listen on x: missing port":                       {"serve", "--agent", "model", "--listen", "x"},
		`--memory takes a smaller number, not "99999"`:          {"transform", "a.js", "--memory", "99999"},
		"--api takes names with commas between them":            {"serve", "--api", `"`},
		"give either --cwd or --project":                        {"run", "bash", "--cwd", ".", "--project", "x"},
		"add --history or --api NAME":                           {"mcp"},
		"paddock: gone.png: no such file":                       {"run", "claude", "--image", "gone.png", "Hi"},
		"paddock: gone.js: no such file":                        {"transform", "gone.js"},
		"paddock: folder: is a directory":                       {"keys", "import", "folder"},
		"did not start: " + m.Dir + "/junk: exec format":        {"run", "acp", "--config", `{"command":"` + m.Dir + `/junk"}`, "Hi"},
		"the proxy refused the connection with ":                {"apis", "add", "a", "https://stable.test"},
		"it does not speak HTTPS on that port":                  {"apis", "add", "a", "https://" + taken},
	} {
		assert.Contains(t, m.Try(t, args...).Stderr, want)
	}
	assert.Contains(t, m.Pipe(t, "[1]\n", "mcp", "--api", "saved").Stderr, "each line must be one JSON-RPC message")

	m.Env = append(m.Env, "PADDOCK_HOME="+m.Dir+"/junk")
	for _, command := range []string{"ps", "doctor"} {
		out := m.Try(t, command)
		assert.Contains(t, out.Stdout+out.Stderr, "paddock.db: "+m.Dir+"/junk: not a directory")
	}
}

func TestATransformsOwnTroubleIsNotBlamedOnTheStore(t *testing.T) {
	t.Parallel()
	built.Worker(t)
	m := machine.Bare(t)
	m.Files(t, map[string]string{"project/a.js": `function run() { throw new Error("the disk is full") }`})
	said := m.Try(t, "transform", "a.js").Stderr
	require.Contains(t, said, "the disk is full")
	require.NotContains(t, said, "paddock.db")
}

func TestAFolderThatIsGoneIsNotSaved(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	for _, command := range []string{"trust add .", "projects add gone"} {
		out, _ := m.Command("sh", "-c", `mkdir gone && cd gone && rmdir ../gone && exec "$0" `+command, machine.Paddock).CombinedOutput()
		require.Contains(t, string(out), "is not a folder")
	}
}
