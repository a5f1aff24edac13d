package e2e

import (
	"bufio"
	"bytes"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func requireNotStored(t *testing.T, m *machine.Machine, secret string) {
	for _, dir := range []string{".local/share/paddock", ".cache/paddock/probes"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(m.Home, dir), func(path string, _ fs.DirEntry, _ error) error {
			content, _ := os.ReadFile(path)
			require.False(t, bytes.Contains(content, []byte(secret)), path)
			return nil
		}))
	}
}

// The machine's proxy is the model server, so the code goes no further. No test opens the address.
func TestClaudeCodeSignsInByAddressAndCode(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Env = proc.Layer(m.Env, map[string]*string{"ANTHROPIC_API_KEY": nil})
	m.Run(t, "accounts", "add", "work", "--runtime", "claude")
	require.Contains(t, m.Try(t, "doctor", "claude", "--account", "work").Stdout, "paddock login claude --account work")
	require.Contains(t, m.Try(t, "inspect", "claude", "auth", "--account", "work").Stderr, "None.")
	failed := m.Try(t, "run", "claude", "--account", "work", "hello").Stderr
	require.Contains(t, failed, "paddock login claude --account work")
	require.NotContains(t, failed, "/login")

	const code = "made-up-code-4f9c2e71#made-up-state"
	out := m.Pipe(t, code+"\n", "login", "claude", "--account", "work")
	require.Equal(t, 1, out.Status)
	require.Regexp(t, `^https://claude\.\w+/\S+\n$`, out.Stdout)
	require.Contains(t, out.Stderr, "Couldn't log in") // So it got the code.
	require.NotContains(t, out.Stderr, "made-up")
	requireNotStored(t, m, "made-up-code")
}

func TestGivingUpOnASignInKeepsCodexsOldLogin(t *testing.T) {
	t.Parallel()
	callback, err := net.Listen("tcp", "127.0.0.1:1455")
	if err != nil {
		t.Skip("Codex would ask the program that has its port to give it up")
	}
	require.NoError(t, callback.Close())
	m := machine.New(t)
	const old = `{"OPENAI_API_KEY":"fake"}`
	m.Files(t, map[string]string{".codex/auth.json": old})

	login := m.Command(machine.Paddock, "login", "codex")
	printed, err := login.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, login.Start())
	address, _ := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, login.Process.Signal(os.Interrupt))
	_ = login.Wait()
	require.True(t, strings.HasPrefix(address, "https://auth.openai.com/"), address)
	require.Equal(t, 130, login.ProcessState.ExitCode())
	kept, _ := os.ReadFile(filepath.Join(m.Home, ".codex/auth.json"))
	require.Equal(t, old, string(kept))
}

func TestASignInThatSucceedsEndsARejection(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Subscribe()
	require.Contains(t, m.Try(t, "run", "claude", "[[status 401]]").Stderr, "the key in CLAUDE_CODE_OAUTH_TOKEN")
	expectFindings(t, m, 1, "claude/auth-rejected", "claude")
	m.Run(t, "run", "claude", "[[say fine]]")
	expectFindings(t, m, 0, "", "claude")

	// The same with a login that the agent keeps, and a sign-in that echoes its code.
	m.Env = proc.Layer(m.Env, map[string]*string{"CLAUDE_CODE_OAUTH_TOKEN": nil})
	m.Files(t, map[string]string{".claude/.credentials.json": `{"claudeAiOauth":{"accessToken":"fake","expiresAt":9999999999999,"scopes":["user:inference"],"subscriptionType":"max"}}`})
	pinned, _ := os.Readlink(filepath.Join(m.Bin, "claude"))
	m.Program(t, "claude", `[ "$2" = login ] || exec `+pinned+` "$@"; echo https://example.invalid/a; read code; echo "got $code"`)
	require.Contains(t, m.Try(t, "run", "claude", "[[status 401]]").Stderr, "paddock login claude")
	expectFindings(t, m, 1, "claude/auth-rejected", "claude")
	out := m.Pipe(t, "made-up-code\n", "login", "claude")
	require.Zero(t, out.Status, out.Stdout+out.Stderr)
	require.Contains(t, out.Stderr, "got [redacted]")
	require.Contains(t, out.Stdout, "Billed to your subscription")
}

func TestAnAPIKeyIsTestedStoredAndLinkedInOneStep(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	keyring := m.StartKeyring(t)
	m.TakeKeyAway(t)

	out := m.Pipe(t, machine.Key+"\r\n", "login", "claude", "--api-key")
	require.Contains(t, out.Stdout, "The provider accepts it.", out.Stderr)
	wrong := m.Pipe(t, "another-key-with-a-typo-9x", "login", "claude", "--api-key")
	require.Equal(t, 2, wrong.Status)
	require.Contains(t, wrong.Stderr, "it was not stored")
	require.Equal(t, machine.Key, keyring.Entries()["ANTHROPIC_API_KEY"])
	require.Equal(t, "hello\n", m.Run(t, "run", "claude", "[[say hello]]"))
	requireNotStored(t, m, machine.Key)
}

func TestAPersonalGoogleLoginIsNotGreen(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Program(t, "gemini", `case $1 in --version) echo 0.72.0;; *) echo '[{"id":"auto"}]';; esac`)
	m.Files(t, map[string]string{
		machine.GeminiSettings:     `{"security":{"auth":{"selectedType":"oauth-personal"}}}`,
		".gemini/oauth_creds.json": `{}`, ".gemini/google_accounts.json": `{"active":"someone@gmail.com"}`,
	})
	expectFindings(t, m, 1, "gemini/auth-retired", "gemini")
	require.Contains(t, m.Try(t, "login", "gemini").Stderr, "signs in only in a terminal, with: gemini")
	m.Env = append(m.Env, "GOOGLE_CLOUD_PROJECT=licensed")
	require.Contains(t, m.Run(t, "doctor", "gemini"), "Billed to your subscription")
}
