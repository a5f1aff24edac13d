package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	link      = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\pL\d _-]`)
)

func readText(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func manualPages() (pages []string) {
	for _, folder := range []string{".", "docs", "frontend/adapter"} {
		found, _ := filepath.Glob(filepath.Join(machine.Checkout(), folder, "*.md"))
		pages = append(pages, found...)
	}
	return pages
}

func TestTheManualsLinksLead(t *testing.T) {
	for _, page := range manualPages() {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(readText(t, page), ""), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || found[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(readText(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, found[2], "%s: %s", page, found[0])
		}
	}
}

// reader is a user who has what the manual's examples speak of. The replacer puts
// this user's sessions and servers in place of the manual's.
func reader(t *testing.T) (*machine.Machine, *strings.Replacer) {
	m := machine.New(t)
	built.Worker(t)
	m.StartKeyring(t)
	stable := m.StartStable()
	t.Cleanup(stable.Close)
	m.Files(t, map[string]string{
		"project/stable.yaml": readText(t, stable.Document), "project/reviewer.yaml": "runtime_id: claude",
		"project/.env": "GROQ_API_KEY=" + machine.Key, "src/shop/README": "",
	})
	session := result(t, m, "claude", "Hello")
	return m, strings.NewReplacer(
		"3f2a", session["session_id"].(string)[:8], "0b6c7e1a-…", session["structured"].(object)["native_session_id"].(string),
		"--template ollama", fmt.Sprintf(`--template ollama --config '{"base_url":"%s/v1"}'`, m.Model.URL),
		`'{"type":"bearer","env":"STABLE_KEY"}'`, `'{"type":"header","name":"X-Key","env":"STABLE_KEY"}' --base-url `+stable.URL,
		`"claude-sonnet-5-5"}`, fmt.Sprintf(`"claude-sonnet-5-5", "base_url": %q}`, m.Model.URL),
		"keys test ANTHROPIC_API_KEY", "keys test ANTHROPIC_API_KEY || [ $? = 1 ]", // No provider is in reach.
		"paddock keys set", "echo "+machine.StableKey+" | paddock keys set",
		"paddock history list --project shop", "paddock projects add shop ~/src/shop; paddock history list --project shop",
	)
}

func TestTheManualsExamplesRun(t *testing.T) {
	for _, page := range []string{
		"agents", "backup", "command", "history", "keys", "runtimes", "saved", "scripting", "sources", "tools", "transforms", "usage",
	} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			m, here := reader(t)
			for i, block := range codeBlock.FindAllStringSubmatch(readText(t, machine.Checkout(), "docs", page+".md"), -1) {
				switch language, code := block[1], block[2]; {
				case language == "js": // Its first line is a comment with its name.
					m.Files(t, map[string]string{"project/" + strings.Fields(code)[1]: code})
				case language == "yaml":
					m.Files(t, map[string]string{"project/example.yaml": code})
					m.Run(t, "agents", "add", fmt.Sprint("example", i), "example.yaml")
				case language == "sh" && strings.Contains(code, "paddock "):
					out, err := m.Command("sh", "-exc", `paddock() { `+machine.Paddock+` "$@"; }`+"\n"+here.Replace(code)).CombinedOutput()
					require.NoError(t, err, "%s", out)
				}
			}
		})
	}
}
