//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/internal/termtest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func textIn(t *testing.T, names ...string) string {
	text, err := os.ReadFile(filepath.Join(names...))
	require.NoError(t, err)
	return string(text)
}

func TestAnAgentWorksInAWorktreeAndResolvesItsConflict(t *testing.T) {
	t.Parallel()
	m := machine.New(t, map[string][]modelserver.Reply{
		"remove the conflict markers": {{Call: &modelserver.Call{Shell: "echo both >a.txt"}}, {Text: []string{"Resolved."}}},
	})
	m.Commit(t, map[string]string{"project/web/a.txt": "old\n", "project/.gitignore": "*.log\n"})
	m.Run(t, "projects", "add", "shop", "--env", "SHOP=open", "--setup", `echo "$SHOP $PADDOCK_PORT" >>setup.log`)

	const work = `[[sh echo agent >a.txt && git commit -qam Edit && echo "$SHOP $PADDOCK_PORT" >env.txt]]`
	id := result(t, m, "claude", "--cwd", "web", "--worktree", "fix", "--on-permission", "allow", work)["session_id"].(string)
	tree := list(t, m, "worktrees", "list")[0]
	path, env := tree["path"].(string), fmt.Sprintln("open", tree["port"])
	require.Equal(t, []any{"fix", "paddock/fix", true, 1.0}, []any{tree["name"], tree["branch"], tree["dirty"], tree["commits"]})
	require.Equal(t, env, textIn(t, path, "web/env.txt"))
	require.Empty(t, m.Git(t, m.Dir, "status", "--porcelain"))

	m.Commit(t, map[string]string{"project/web/a.txt": "user\n"})
	conflict := m.Try(t, "worktrees", "merge", "fix", "--yes")
	require.Equal(t, 1, conflict.Status)
	require.Contains(t, conflict.Stderr, "web/a.txt\nTo let its agent resolve that: paddock worktrees merge fix --resolve")
	m.Run(t, "worktrees", "merge", "fix", "--yes", "--resolve")
	require.Equal(t, "both\n", textIn(t, m.Dir, "web/a.txt"))
	require.Equal(t, env, textIn(t, m.Dir, "web/env.txt"))
	require.Contains(t, m.Try(t, "undo", id).Stderr, "This work has been merged")

	require.Contains(t, m.Try(t, "worktrees", "rm", "fix").Stderr, "add --yes")
	m.Run(t, "worktrees", "rm", "fix", "--yes")
	require.Empty(t, list(t, m, "worktrees", "list"))
	require.Len(t, list(t, m, "history", "list", "--project", m.Dir), 1)
	resumed := m.Try(t, "run", "claude", "--resume", id, "[[say Back.]]")
	require.Equal(t, "Back.\n", resumed.Stdout)
	require.Contains(t, resumed.Stderr, "Restored the worktree fix")
	require.Equal(t, env, textIn(t, path, "setup.log"), "it was set up once")
}

func TestALiveRunIsWarnedOfAndKeepsItsWorktree(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Commit(t, map[string]string{"project/a.txt": "a\n"})
	m.Run(t, "projects", "add", "shop", "--trust=false", "--setup", "echo no such package >&2; exit 1")
	require.Equal(t, 2, m.Try(t, "run", "bash", "--worktree", "", "touch made").Status)

	inWorktree := detach(t, m, "bash", "--worktree", "fix", "sleep 600")
	require.NotContains(t, m.Try(t, "run", "bash", "true").Stderr, "Another run")
	require.Contains(t, m.Try(t, "worktrees", "rm", "fix", "--yes").Stderr, "a run is live in the worktree fix")
	require.Contains(t, m.Try(t, "worktrees", "merge", "fix", "--yes").Stderr, "a run is live in the worktree fix")
	inCheckout := detach(t, m, "bash", "sleep 600")
	require.Regexp(t, "Another run .* add --worktree NAME", m.Try(t, "run", "bash", "true").Stderr)
	m.Run(t, "stop", inWorktree)
	m.Run(t, "stop", inCheckout)

	failed := m.Try(t, "run", "bash", "--worktree", "fix", "--trust", "true")
	require.Equal(t, 1, failed.Status)
	require.Regexp(t, "(?s)set-up command failed.*no such package", failed.Stderr)
}

func TestCodexCommitsInTheWorktreeOfAChat(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	m := machine.New(t)
	m.Commit(t, map[string]string{"project/a.txt": "a\n"})
	u := onScreen(t, m, machine.Paddock, "chat", "codex", "--worktree", "fix", "--permission-mode", "accept-edits")
	u.Sees("paddock/fix.", "Type a message")
	u.say("[[sh echo sandboxed >a.txt]]", "Tool finished.")
	// As in any checkout, its sandbox keeps git's own files read-only, so a commit needs permission.
	u.Paste("[[escalate git commit -qam Edit]]").Type(termtest.Enter).Sees("enter chooses").Type(termtest.Enter)
	eventually(t, "the commit", func() bool { return m.Git(t, m.Dir, "show", "paddock/fix:a.txt") == "sandboxed" })
	u.Lacks("esc stops").Type("/quit", termtest.Enter).Sees("paddock worktrees merge fix")
	require.Equal(t, "a\n", textIn(t, m.Dir, "a.txt"))
}
