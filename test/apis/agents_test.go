// Package apis tests API tools against the real thing: the agent CLIs, Prism, a
// browser and public OpenAPI documents.
package apis

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func TestMain(m *testing.M) { machine.Main(m) }

const keyName, key = machine.StableKeyName, machine.StableKey

var agents = []string{"claude", "codex", "opencode", "gemini"}

func fixture(name string) string {
	return filepath.Join(machine.Checkout(), "runtimes", "tools", "openapi", "testdata", name)
}

// attach saves the API "stable", and gives the machine its key.
func attach(t *testing.T, m *machine.Machine) *machine.Stable {
	s := m.StartStable()
	t.Cleanup(s.Close)
	m.Run(t, "apis", "add", "stable", s.Document, "--base-url", s.URL, "--auth", machine.StableAuth)
	return s
}

// scenes has one prompt that reads, makes a change and has the agent's shell write down
// its environment, and one that only makes a change.
func scenes(id string) map[string][]modelserver.Reply {
	prefix := map[string]string{"claude": "mcp__paddock__", "codex": "mcp__paddock__", "gemini": "mcp_paddock_", "opencode": "paddock_"}[id]
	calls := func(name, args string) modelserver.Reply {
		call := modelserver.Call{Name: prefix + name, Input: args}
		if id == "codex" {
			call = modelserver.Call{Name: "exec", Input: "text(await tools." + call.Name + "(" + args + "));"}
		}
		return modelserver.Reply{Text: []string{"Calling."}, Call: &call}
	}
	tend, done := []modelserver.Reply{calls("horses_list", `{"ids":[1,2]}`), calls("addHorse", `{"name":"Allowed"}`)}, modelserver.Reply{Text: []string{"Done."}}
	if id != "api-call" {
		tend = append(tend, modelserver.Reply{Text: []string{"Looking."}, Call: &modelserver.Call{Shell: "env > env.txt", Escalate: true}})
	}
	return map[string][]modelserver.Reply{"Tend the stable": append(tend, done), "Buy a horse": {calls("addHorse", `{"name":"Denied"}`), done}}
}

// eventsOf returns the events of one type that are about the API's tools.
func eventsOf(t *testing.T, output, kind string) (events []machine.Object) {
	for line := range strings.Lines(output) {
		event := machine.Decode[machine.Object](t, line)
		if event["type"] == kind && strings.Contains(strings.ToLower(fmt.Sprint(event["name"], event["toolName"])), "horse") {
			events = append(events, event)
		}
	}
	return events
}

func TestAgentsCallAnAPIWithoutItsKey(t *testing.T) {
	for _, id := range append([]string{"api-call"}, agents...) {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			m := machine.New(t, scenes(id))
			api := attach(t, m)
			m.Env = append(m.Env, "NO_PROXY=") // The proxy then stands between the agent and all of loopback.
			run := []string{"run", id, "--api", "stable", "--output", "ndjson", "--timeout", "5m"}
			if id == "api-call" {
				run = append(run, "--config", `{"model_id":"m","base_url":"`+m.Model.URL+`"}`)
			} else { // Each start of the agent writes down its environment too.
				agent, err := os.Readlink(filepath.Join(m.Bin, id))
				require.NoError(t, err)
				m.Program(t, id, fmt.Sprintf(`(echo "ARGUMENTS=$*"; env) >> "$HOME/starts.txt"; exec %q "$@"`, agent))
			}
			settings := func() (texts []string) {
				for _, name := range []string{".claude/settings.json", ".codex/config.toml", machine.GeminiSettings, machine.OpencodeSettings} {
					text, _ := os.ReadFile(filepath.Join(m.Home, name))
					texts = append(texts, string(text))
				}
				return texts
			}
			before := settings()

			allowed := m.Run(t, append(run, "--on-permission", "allow", "Tend the stable.")...)
			started, asked := eventsOf(t, allowed, "tool_started"), eventsOf(t, allowed, "permission_request")
			require.Len(t, started, 2, allowed)
			require.Len(t, asked, 1, "a change asks once, and a read never: %s", allowed)
			require.Equal(t, []any{started[1]["id"], started[1]["name"]}, []any{asked[0]["toolId"], asked[0]["toolName"]})
			require.Contains(t, m.LastRequest(t), "Bucephalus")

			denied := m.Run(t, append(run, "Buy a horse.")...)
			require.Len(t, eventsOf(t, denied, "permission_denied"), 1, denied)
			require.Equal(t, []string{"GET /horses?ids=1,2", `POST /horses {"name":"Allowed"}`}, api.Requests())
			require.Equal(t, before, settings())

			require.NotContains(t, fmt.Sprint(allowed, denied, m.Model.Requests()), key)
			require.Empty(t, filesWithTheKey(t, filepath.Dir(m.Home)))
			if id != "api-call" {
				require.FileExists(t, filepath.Join(m.Home, "starts.txt"))
				environment, _ := os.ReadFile(filepath.Join(m.Dir, "env.txt"))
				require.Contains(t, string(environment), "HOME=")
			}
		})
	}
}

func TestAgentsUsePaddockAsAnMCPServer(t *testing.T) {
	for _, id := range agents {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			m := machine.New(t, scenes(id))
			api := attach(t, m)
			server := m.Program(t, "stable-mcp", fmt.Sprintf("HOME=%q %s %s=%s exec %q mcp --api stable", m.Home, m.OwnBus(), keyName, key, machine.Paddock))
			m.Files(t, map[string]string{"mcp.json": fmt.Sprintf(`{"mcpServers": {"paddock": {"command": %q}}}`, server)})
			m.Run(t, "run", id, "Tend the stable.", "--mcp-config", filepath.Join(m.Home, "mcp.json"), "--on-permission", "allow", "--timeout", "5m")
			require.Equal(t, []string{"GET /horses?ids=1,2", `POST /horses {"name":"Allowed"}`}, api.Requests())
			require.Contains(t, m.LastRequest(t), "Bucephalus")
			require.NotContains(t, m.LastRequest(t), key)
		})
	}
}

// filesWithTheKey searches the written environments, the transcripts and the database.
func filesWithTheKey(t *testing.T, root string) (paths []string) {
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(key)) {
				paths = append(paths, path)
			}
		}
		return err
	}))
	return paths
}
