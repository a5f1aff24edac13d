//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func accountOf(t *testing.T, m *machine.Machine, session any) any {
	return machine.Decode[object](t, m.Run(t, "history", "show", session.(string), "--json"))["account"]
}

func TestASessionStaysOnItsAccount(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Run(t, "accounts", "add", "Work", "--runtime", "claude-code")
	dir := list(t, m, "accounts", "list")[0]["dir"].(string)
	m.Files(t, map[string]string{"it's codex/config.toml": m.CodexConfig()})
	m.Run(t, "accounts", "add", "work", "--runtime", "codex", "--dir", "~/it's codex")

	m.Subscribe()
	id := result(t, m, "claude", "--account", "work", "[[say quokka]]")["session_id"].(string)
	m.Run(t, "run", "claude", "--resume", id, "[[quota 29 41]]")
	transcripts, _ := filepath.Glob(filepath.Join(dir, "projects", "*", "*.jsonl"))
	require.Len(t, transcripts, 1)
	require.NoDirExists(t, filepath.Join(m.Home, ".claude", "projects"))
	require.Equal(t, "claude/Work 5h 29% week 41%\n", m.Run(t, "quota", "--line"))

	fork := result(t, m, "claude", "--resume", id, "--fork", "[[recall]]")
	require.Contains(t, fork["output"], "quokka")
	require.Equal(t, "Work", accountOf(t, m, fork["session_id"]))
	refused := m.Try(t, "run", "claude", "--resume", id, "--account", "default", "hello")
	require.Equal(t, 2, refused.Status)
	require.Contains(t, refused.Stderr, `began on the account "Work"`)

	command := m.Run(t, "history", "resume", id)
	out, err := m.Command("sh", "-c", command[:len(command)-1]+" -p '[[recall]]'").CombinedOutput()
	require.NoError(t, err, string(out))
	require.Contains(t, string(out), "quokka")

	handed := result(t, m, "codex", "--from", id, "[[say okapi]]")["session_id"].(string)
	m.Run(t, "run", "codex", "--resume", handed, "[[quota 37 62]]")
	require.Equal(t, "work", accountOf(t, m, handed))
	require.Contains(t, m.Run(t, "history", "resume", handed), `/it'\''s codex' codex resume`)

	require.Contains(t, m.Try(t, "accounts", "rm", "work").Stderr, "choose one with --runtime")
	require.Contains(t, m.Try(t, "accounts", "rm", "work", "--runtime", "claude").Stderr, "is used by")
	require.FileExists(t, transcripts[0])
	require.Contains(t, m.Try(t, "run", "claude", "--resume", id, "hello").Stderr, "which was removed")

	// Under another name, the folder's sessions are found again.
	m.Run(t, "accounts", "add", "job", "--runtime", "claude", "--dir", dir)
	require.Len(t, list(t, m, "history", "list", "--account", "JOB"), 2)
	require.Contains(t, result(t, m, "claude", "--resume", id, "[[recall]]")["output"], "quokka")

	// A new store has only the account's own files to go by.
	m.Env = append(m.Env, "PADDOCK_HOME="+t.TempDir())
	m.Run(t, "accounts", "add", "work", "--runtime", "codex", "--dir", "~/it's codex")
	require.Equal(t, "codex/work 5h 37% week 62%\n", m.Run(t, "quota", "--line"))
	imported := list(t, m, "history", "list")
	require.Len(t, imported, 1)
	require.Equal(t, "work", imported[0]["account"])
	require.Equal(t, imported[0]["id"], result(t, m, "codex", "--continue", "hello")["session_id"])
	require.Contains(t, m.LastRequest(t), "okapi")
	usage := machine.Decode[struct{ Rows []object }](t, m.Run(t, "usage", "--by", "account", "--json"))
	require.Len(t, usage.Rows, 1)
	require.Equal(t, "work", usage.Rows[0]["key"])
}

func TestAProjectChoosesTheAccountOfItsNewSessions(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Run(t, "accounts", "add", "work", "--runtime", "claude")
	m.Run(t, "projects", "add", "shop", "--account", "work")
	require.Equal(t, "work", accountOf(t, m, result(t, m, "claude", "hello")["session_id"]))
	require.Equal(t, "", accountOf(t, m, result(t, m, "codex", "hello")["session_id"]))

	own := result(t, m, "claude", "--account", "default", "[[say quokka]]")["session_id"]
	require.Contains(t, result(t, m, "claude", "--continue", "[[recall]]")["output"], "quokka")
	require.Equal(t, "", accountOf(t, m, own))

	require.Contains(t, m.Try(t, "accounts", "rm", "work").Stderr, `the project "shop"`)
	require.Contains(t, m.Try(t, "run", "claude", "hello").Stderr, `the project "shop"`)
	require.Equal(t, "hi\n", m.Run(t, "run", "bash", "echo hi"))
}

func TestAnAccountsOwnSignInWinsOverATokenInTheEnvironment(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Subscribe()
	m.Files(t, map[string]string{"work/.credentials.json": `{"claudeAiOauth":{"accessToken":"token-of-the-work-account",
		"expiresAt":4102444800000,"scopes":["user:inference"],"subscriptionType":"max"}}`})
	m.Run(t, "accounts", "add", "work", "--runtime", "claude", "--dir", "~/work")
	id := result(t, m, "claude", "--account", "work", "hello")["session_id"].(string)
	requests := m.Model.Requests()
	require.Equal(t, "Bearer token-of-the-work-account", requests[len(requests)-1].Header.Get("Authorization"))
	require.Contains(t, m.Run(t, "history", "resume", id), "CLAUDE_CODE_OAUTH_TOKEN=''")
}

func TestTheResumeCommandHasASavedAgentsConfigFolder(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	dir := filepath.Join(m.Home, "second")
	require.NoError(t, os.Mkdir(dir, 0o700))
	m.Run(t, "agents", "add", "second", "--runtime", "claude", "--config", `{"env":{"CLAUDE_CONFIG_DIR":"`+dir+`"}}`)
	id := result(t, m, "second", "hello")["session_id"].(string)
	require.Contains(t, m.Run(t, "history", "resume", id), "CLAUDE_CONFIG_DIR='"+dir+"' claude --resume")
}

func TestAnAccountThatCantWorkIsRefused(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Run(t, "accounts", "add", "work", "--runtime", "claude", "--dir", "~/work")
	m.Files(t, map[string]string{"file": ""})
	for want, args := range map[string][]string{
		"has an account":          {"accounts", "add", "WORK", "--runtime", "claude"},
		"belongs to the account":  {"accounts", "add", "other", "--runtime", "codex", "--dir", "~/work"},
		"is the default account":  {"accounts", "add", "other", "--runtime", "codex", "--dir", "~/.codex"},
		"a folder of the account": {"accounts", "add", "other", "--runtime", "codex", "--dir", "~"},
		"can't be made":           {"accounts", "add", "other", "--runtime", "codex", "--dir", "~/file"},
		"uses by itself":          {"accounts", "add", "Default", "--runtime", "codex"},
		"letters, digits":         {"accounts", "add", "../up", "--runtime", "codex"},
		"only claude and codex":   {"accounts", "add", "other", "--runtime", "gemini"},
		"has no accounts":         {"run", "bash", "--account", "work", "true"},
		`"work"`:                  {"run", "claude", "--account", "worg", "hello"},
		"account: ":               {"projects", "add", "shop", "--account", "home"},
	} {
		out := m.Try(t, args...)
		require.Equal(t, 2, out.Status, args)
		require.Contains(t, out.Stderr, want)
	}
	require.Len(t, list(t, m, "accounts", "list"), 1)

	require.NoError(t, os.Remove(filepath.Join(m.Home, "work")))
	require.Contains(t, m.Try(t, "run", "claude", "--account", "work", "hello").Stderr, "is missing")
}
