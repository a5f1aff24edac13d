//go:build linux

package compat

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/sshd"
)

// The long key lies in the keyring in parts.
var shortKey, longKey = "made-up-short-value", strings.Repeat("made-up-", 320)

// dataFolder is relative to a machine's home.
const dataFolder = ".local/share/paddock"

func currentSample(t *testing.T) string {
	migrations, err := os.ReadDir(filepath.Join(machine.Checkout(), "store", "migrations"))
	require.NoError(t, err)
	return fmt.Sprint("testdata/format-", len(migrations))
}

func exists(path string) bool { _, err := os.Stat(path); return err == nil }

// writeInputs writes the files that firstSteps name.
func writeInputs(t *testing.T, m *machine.Machine, apiDocument string) {
	document, err := os.ReadFile(apiDocument)
	require.NoError(t, err)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	m.Files(t, map[string]string{
		"project/stable.yaml": string(document), "project/dot.png": picture.String(), "project/trim.js": "const run = (state) => state",
		"project/keyed.yaml": "runtime_id: bash\nkeys: [SHORT_KEY, LONG_KEY]",
	})
}

// firstSteps save and run things in ways that every release has.
func firstSteps(m *machine.Machine, apiURL string) [][]string {
	return [][]string{
		{"keys", "link", "SHORT_KEY", "codex"},
		{"config", "set", "timeout", "5m"},
		{"transforms", "add", "trim", "trim.js"},
		{"projects", "add", "shop", m.Dir, "--env", "NODE_ENV=test"},
		{"apis", "add", "stable", "stable.yaml", "--base-url", apiURL, "--auth", machine.StableAuth, "--header", "X-Yard=north", "--tag", "horses"},
		{"agents", "add", "keyed", "keyed.yaml"},
		{"agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"` + m.Model.URL + `/v1"}`},
		{"run", "bash", "echo 数据库 Überlauf"},
		{"run", "model", `[[tool addHorse {"name":"Comet"}]]`, "--api", "stable", "--on-permission", "allow", "--image", "dot.png"},
	}
}

// storeEverything leaves some of each kind of thing that Paddock stores.
func storeEverything(t *testing.T, m *machine.Machine) {
	stable := m.StartStable()
	defer stable.Close()
	writeInputs(t, m, stable.Document)
	for name, value := range map[string]string{"SHORT_KEY": shortKey, "LONG_KEY": longKey} {
		require.Zero(t, m.Pipe(t, value, "keys", "set", name).Status)
	}
	for _, args := range firstSteps(m, stable.URL) {
		m.Run(t, args...)
	}
	m.Run(t, "accounts", "add", "work", "--runtime", "claude")
	require.Equal(t, 1, m.Try(t, "run", "bash", "echo failing >&2; exit 3").Status)

	// A stop leaves a detached run's queue, picks and result.
	id := strings.TrimSpace(m.Run(t, "run", "bash", "--detach", "--name", "Left waiting", "sleep 300"))
	m.Run(t, "send", id, "echo queued")
	m.Run(t, "stop", id)
	m.EndKeepers()

	m.Commit(t, map[string]string{"project/a.txt": "a\n"})
	m.Run(t, "compare", "bash,bash", "echo b >a.txt", "--check", "grep b a.txt")
	m.EndKeepers()

	transcripts := corpus.New(m.Home)
	var ids []string
	for range 3 {
		id, err := transcripts.Add(1, 1)
		require.NoError(t, err)
		ids = append(ids, id)
	}
	m.Run(t, "history", "sync")
	m.Run(t, "history", "rename", ids[0], "A title of one's own")
	m.Run(t, "history", "star", ids[0])
	m.Run(t, "run", "model", "--from", ids[1], "--cwd", ".", "[[say taken over]]")
	m.Run(t, "history", "delete", ids[2])
	m.Run(t, "history", "sources", "exclude", "aider")
	m.Run(t, "history", "sync")
}

// storeAMachine leaves a saved machine, a session that came from it, and one that was deleted here.
func storeAMachine(t *testing.T, m *machine.Machine) {
	far := machine.Bare(t)
	server := sshd.Start(t, far)
	m.Run(t, "machines", "add", "box", "--ssh", server.Host, "--ssh-config", server.Config, "--yes")
	far.Run(t, "run", "bash", "echo kept")
	far.Run(t, "run", "bash", "echo deleted")
	m.Run(t, "history", "sync")
	latest := machine.Decode[[]machine.Object](t, m.Run(t, "history", "list", "--machine", "box", "--json"))[0]
	m.Run(t, "history", "delete", latest["id"].(string))
}

func makeSample(t *testing.T, dir string) {
	m := machine.Bare(t)
	keyring := m.StartKeyring(t)
	storeEverything(t, m)
	storeAMachine(t, m)
	database, err := os.ReadFile(filepath.Join(m.Home, dataFolder, "paddock.db"))
	require.NoError(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(database)
	require.NoError(t, errors.Join(packer.Close(), os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "paddock.db.gz"), packed.Bytes(), 0o600)))

	s := sample{keyring.Entries(), map[string]any{}}
	m = restore(t, dir, s.Keyring)
	commands := []string{
		"keys list", "config get timeout", "trust list", "projects list", "agents list", "transforms list", "transforms show trim", "apis show stable", "tools list stable",
		"history list", "history search 数据", "history search überlauf", "history search the --limit 3", "usage --by day", "usage --by model",
		"accounts list", "comparisons list --all", "usage --by machine",
	}
	for _, session := range machine.Decode[[]machine.Object](t, m.Run(t, "history", "list", "--json")) {
		commands = append(commands, fmt.Sprint("history show ", session["id"]))
	}
	for _, command := range commands {
		if strings.Contains(m.Run(t, append(strings.Split(command, " "), "--help")...), "--json") {
			command += " --json"
		}
		s.Answers[command] = withoutOpinions(answer(t, m, command))
	}
	text, err := json.MarshalIndent(s, "", "\t")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sample.json"), append(text, '\n'), 0o600))
}

// withoutOpinions leaves out estimates and help texts, which a release may better.
func withoutOpinions(node any) any {
	switch node := node.(type) {
	case map[string]any:
		maps.DeleteFunc(node, func(key string, value any) bool {
			withoutOpinions(value)
			return strings.HasPrefix(key, "cost") || slices.Contains([]string{"unpricedTokens", "weight", "description"}, key)
		})
	case []any:
		for _, item := range node {
			withoutOpinions(item)
		}
	}
	return node
}
