package window

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func TestAChatInAWorktreeIsMergedRemovedAndRestored(t *testing.T) {
	t.Parallel()
	writes := func(command, answer string) []modelserver.Reply {
		return []modelserver.Reply{{Call: &modelserver.Call{Shell: command}}, {Text: []string{answer}}}
	}
	w := newWindow(t, machine.New(t, map[string][]modelserver.Reply{
		"Greet in French":             writes("echo bonjour >greeting.txt", "It greets in French now."),
		"remove the conflict markers": writes("echo 'bonjour!' >greeting.txt", "I kept both changes."),
	}))
	w.Commit(t, map[string]string{"project/greeting.txt": "hello\n"})
	w.Git(t, w.Home, "init", "--quiet", "--bare", "remote.git")
	w.Git(t, w.Dir, "remote", "add", "origin", filepath.Join(w.Home, "remote.git"))
	w.Program(t, "gh", "echo https://example.com/shop/pull/7")
	w.Run(t, "trust", "add", ".")
	w.Run(t, "config", "set", "permission_mode", "accept-edits")
	other := machine.Decode[machine.Object](t, w.Run(t, "run", "bash", "--detach", "-o", "json", "sleep 600"))

	w.open().click("New chat").sees("Another run is live in this folder").screenshot("worktree-suggested")
	w.click("Use a worktree").sees("With uncommitted changes").screenshot("worktree-new")
	w.Run(t, "stop", other["sessionId"].(string))
	w.say("Greet in French").sees("It greets in French now.", "paddock/greet-in-french", "uncommitted changes").idle()
	w.screenshot("worktree-chat")
	require.Empty(t, w.Git(t, w.Dir, "status", "--porcelain"))

	w.click("Pull request").shows(`[aria-label="Files to push"]`).screenshot("worktree-pull-request")
	w.click("Push and open").sees("https://example.com/shop/pull/7").click("Close")

	w.Commit(t, map[string]string{"project/greeting.txt": "hello!\n"})
	w.click("Merge").sees("Nothing was merged").screenshot("worktree-conflict")
	w.click("Let the agent resolve it").sees("I kept both changes.").idle()
	w.click("Merge").shows(`[aria-label="Files to merge"]`).screenshot("worktree-merge").click("Merge now")
	w.sees("1 file went into main")
	merged, err := os.ReadFile(filepath.Join(w.Dir, "greeting.txt"))
	require.NoError(t, err)
	require.Equal(t, "bonjour!\n", string(merged))

	w.click("Remove the worktree").sees("It has nothing to merge").screenshot("worktree-remove").click("Remove worktree")
	w.sees("removed; a message restores it").reload().sees("removed; a message restores it", "Permissions:")
	w.click("All worktrees").sees("repository take").screenshot("worktree-list")
	w.click("Restore").sees("Open chat").click("Close").sees("Pull request")
}
