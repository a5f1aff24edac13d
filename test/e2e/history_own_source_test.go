package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASourceOfTheUsersOwn(t *testing.T) {
	const reader = `function run({ text }) {
		if (text.startsWith("bad")) throw new Error("failed at " + Math.random());
		return { cwd: "/work", messages: text.trim().split("\n").map((text) => ({ role: "user", text })) };
	}`
	m := withSandbox(t, map[string]string{
		"lines.js": reader, "all.js": `const run = ({ text }) => ({ messages: text.trim().split("\n").map((text) => ({ role: "user", text })) })`,
		"wrong.js": `const run = () => ({ messages: [{ role: "human" }] })`,
	})
	require.NoError(t, m.Write(".notes/2026/a.txt", "\ufeffFirst walrus\n"))
	add := func(name, file string, more ...string) []string {
		return append([]string{"history", "sources", "add", name, "--glob", "~/.notes/**/*.txt", "--transform", file}, more...)
	}
	require.Contains(t, m.Try(t, add("notes", "wrong.js")...).Stderr, `a.txt: the transform's result: messages/0: unknown role "human"`)
	require.Contains(t, m.Try(t, add("cursor", "lines.js")...).Stderr, "built in")
	require.Empty(t, list(t, m, "transforms", "list"), "a refused source leaves nothing")
	m.Run(t, add("notes", "lines.js")...)
	require.Contains(t, m.Try(t, add("notes", "all.js")...).Stderr, "exists already")

	require.NoError(t, m.Write(".notes/b.txt", "bad start\n"))
	sessions := list(t, m, "history", "list", "--runtime", "notes")
	require.Len(t, sessions, 1)
	require.Subset(t, sessions[0], object{"id": "notes:2026-a", "title": "First walrus", "cwd": "/work", "tokensUnknown": true})
	problems := m.Run(t, "history", "sources", "list")
	require.Contains(t, problems, "failed at 0.")
	require.Contains(t, problems, "Your source notes: ~/.notes/**/*.txt")

	require.NoError(t, m.Write(".notes/2026/a.txt", "First walrus\nSecond walrus\n"))
	require.Contains(t, m.Run(t, "history", "search", "second walrus"), "2026-a")
	require.Equal(t, problems, m.Run(t, "history", "sources", "list"), "a file that failed is not run again")
	require.Contains(t, m.Run(t, "usage"), "tokens are unknown: 1 session of notes")

	m.Run(t, add("notes", "all.js", "--replace")...)
	require.Len(t, list(t, m, "history", "list"), 2, "a new transform reads every file again")
	require.Equal(t, 2, strings.Count(m.Run(t, "history", "search", "walrus", "--json"), "snippet"))

	m.Run(t, "history", "sources", "rm", "notes")
	require.Len(t, list(t, m, "history", "list", "--runtime", "notes"), 2)
	m.Run(t, "history", "sources", "rm", "notes", "--delete")
	require.Empty(t, list(t, m, "history", "list"))
	m.Run(t, add("notes", "all.js")...)
	require.Len(t, list(t, m, "history", "list"), 2)
}
