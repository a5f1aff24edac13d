//go:build linux

package compat

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

var (
	commandLine = regexp.MustCompile(`(?m)^([a-z-]+)\t`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)( \S)?`)
)

func TestCommandsAndFlagsOnlyGrow(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	shown := readManual(t)
	today := features{}
	var walk func(words ...string)
	walk = func(words ...string) {
		command := strings.Join(append([]string{"paddock"}, words...), " ")
		today[command] = shown.showsAll(words)
		help := m.Run(t, append(slices.Clone(words), "--help")...)
		_, flags, _ := strings.Cut(help, "\nFlags:")
		for _, flag := range flagLine.FindAllStringSubmatch(flags, -1) {
			for _, name := range flag[1:3] {
				if name != "" && flag[3] != "" {
					today[command+" "+name+" VALUE"] = today[command] && shown[name]
				} else if name != "" {
					today[command+" "+name] = today[command] && shown[name]
				}
			}
		}
		if strings.Contains(help, " [command]") {
			for _, sub := range commandLine.FindAllStringSubmatch(m.Run(t, slices.Concat([]string{"__complete"}, words, []string{""})...), -1) {
				walk(append(slices.Clone(words), sub[1])...)
			}
		}
	}
	walk()
	keeps(t, "commands.txt", today)
}

// leaves calls visit with each value in a JSON tree. An array's items share one path.
func leaves(path string, node any, visit func(path string, value any)) {
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			leaves(path+"."+key, node[key], visit)
		}
	case []any:
		for _, item := range node {
			leaves(path+"[]", item, visit)
		}
	default:
		visit(path, node)
	}
}

// The JSON of what is stored is held by TestEveryEarlierStoreOpensWhole.
func TestCommandsJSONOnlyGrows(t *testing.T) {
	t.Parallel()
	built.Worker(t)
	m := machine.Bare(t)
	stable := m.StartStable()
	defer stable.Close()
	m.Files(t, map[string]string{"project/t.js": `const run = () => { console.log("hi"); return { a: 1 } }`, ".claude/skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\n"})
	m.Run(t, "apis", "add", "stable", stable.Document, "--base-url", stable.URL, "--auth", machine.StableAuth, "--header", "X-Yard=north")
	m.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"`+m.Model.URL+`/v1"}`)

	shown := readManual(t)
	today := features{}
	for _, args := range [][]string{
		{"run", "bash", "echo hi; exit 3", "-o", "json"},
		{"run", "bash", "echo hi; exit 3", "-o", "ndjson"},
		{"run", "model", "[[say hi]]", "-o", "json"},
		{"run", "model", `[[tool addHorse {"name":"a"}]]`, "--api", "stable", "-o", "ndjson"},
		{"run", "bash", machine.Paddock + " ps --json"},
		{"doctor", "claude", "bash", "--json"},
		{"inspect", "claude", "skills", "--json"},
		{"runtimes", "--json"},
		{"agents", "templates", "--json"},
		{"transform", "t.js"},
		{"transforms", "examples", "--json"},
		{"tools", "list", "stable", "--json"},
		{"tools", "call", "stable", "horses_list"},
		{"tools", "call", "stable", "nothing"},
		{"history", "sync", "--json"},
	} {
		command, out := strings.ReplaceAll(strings.Join(args, " "), machine.Paddock, "paddock"), m.Try(t, args...)
		require.NotEmpty(t, out.Stdout, "%s: %s", command, out.Stderr)
		today[fmt.Sprintf("%s: exit status %d", command, out.Status)] = true
		if args[len(args)-1] == "ndjson" {
			out.Stdout = "[" + strings.ReplaceAll(strings.TrimSpace(out.Stdout), "\n", ",") + "]"
		}
		leaves("$", machine.Decode[any](t, out.Stdout), func(path string, value any) {
			if !ownShape.MatchString(path) {
				key := strings.TrimRight(path[strings.LastIndex(path, ".")+1:], "[]")
				today[fmt.Sprintf("%s: %s %T", command, path, value)] = shown[key]
			}
		})
	}
	keeps(t, "json.txt", today)
}

// ownShape matches what has the shape of a schema or of the user's data.
var ownShape = regexp.MustCompile(`(?i)(schema|\.input|\.result)\.`)

var prose = regexp.MustCompile(`\.(description|summary|title)$|^\$\.info\.`)

// The OpenAPI document is the manual of the routes.
func TestRoutesOnlyGrow(t *testing.T) {
	document, err := os.ReadFile(filepath.Join(machine.Checkout(), "runtimes", "httpapi", "openapi.json"))
	require.NoError(t, err)
	today := features{}
	leaves("$", machine.Decode[any](t, string(document)), func(path string, value any) {
		if !prose.MatchString(path) {
			today[fmt.Sprint(path, " ", value)] = true
		}
	})
	keeps(t, "routes.txt", today)
}
