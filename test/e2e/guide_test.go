package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

var resumeHint = regexp.MustCompile(`--resume ([0-9a-f]{8})`)

// Each command of the guide runs in a terminal, and prints the lines that the guide shows.
func TestTheGuideLeadsToAMergedChange(t *testing.T) {
	t.Parallel()
	m := machine.New(t, map[string][]modelserver.Reply{
		machine.ShopPrompt:                   machine.Story[machine.ShopPrompt],
		"That removes only the first comma.": machine.Story[machine.ShopRetry],
	})
	shop, err := m.CreateShop()
	require.NoError(t, err)
	m.Dir = shop
	session := "3f2a"
	for _, block := range codeBlock.FindAllStringSubmatch(readText(t, machine.Checkout(), "docs", "guide.md"), -1) {
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			typed, shown, _ := strings.Cut(step, "\n")
			typed = strings.NewReplacer("3f2a", session, "paddock doctor", "paddock doctor claude").Replace(typed)
			script := `paddock() { ` + machine.Paddock + ` "$@"; }; ` + typed + `; echo "exit status $?"`
			term := openTerminal(t, m.Command("sh", "-c", script), 200)
			if strings.HasPrefix(typed, "paddock worktrees") {
				term.expect("[y/N]").send("y\n")
			}
			screen := term.expect("exit status").screen()
			require.Contains(t, screen, "exit status 0", typed)
			for line := range strings.Lines(shown) {
				if !strings.Contains(line, "…") {
					require.Contains(t, screen, strings.TrimSpace(line), typed)
				}
			}
			if found := resumeHint.FindStringSubmatch(screen); found != nil {
				session = found[1]
			}
		}
	}
	require.Contains(t, m.Git(t, shop, "log", "--format=%s"), "Parse prices that have commas")
	require.Empty(t, strings.TrimSpace(m.Git(t, shop, "status", "--porcelain")))
}
