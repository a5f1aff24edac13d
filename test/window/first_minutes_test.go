//go:build linux

package window

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/npmregistry"
)

func TestTheFirstFiveMinutesNeedNoTerminal(t *testing.T) {
	built.ReleaseOnly(t) // npm unpacks 300 MB.
	w := newWindow(t, machine.Bare(t))
	keyring := w.StartKeyring(t)
	w.TakeKeyAway(t)
	registry := w.StartNPM(t)
	pinned := filepath.Join(machine.Checkout(), "test", "agents", "node_modules", "@anthropic-ai")
	registry.Publish(t, npmregistry.Package{Dir: filepath.Join(pinned, "claude-code"), Stubs: []string{"bin/claude.exe"}})
	binaries, _ := filepath.Glob(filepath.Join(pinned, "claude-code-linux-*"))
	registry.Publish(t, npmregistry.Package{Dir: binaries[0]})

	w.open().sees("Welcome to Paddock").withAxe()
	w.click("Install Claude Code").sees("npm install -g @anthropic-ai/claude-code@latest").audited("install")
	require.NoDirExists(t, filepath.Join(w.Home, ".npm-global"))
	w.click("Install").shows(`[role="log"]`).screenshot("installing").sees("Checking that it starts", "Paddock now uses Claude Code 2.")
	w.click("Continue to sign in").sees("Use an API key").audited("sign-in")

	// The address is never opened.
	w.click("Sign in with your browser").sees("Open claude.").audited("sign-in-browser")
	w.write("Code", "made-up-code#made-up-state").click("Send").sees("Couldn't log in")

	w.click("Use an API key").write("API key", machine.Key).click("Use this key")
	w.sees("Claude Code is ready.", "The provider accepts it.").audited("signed-in")
	require.Equal(t, machine.Key, keyring.Entries()["ANTHROPIC_API_KEY"])
	w.click("Start a chat").say("[[say Hello from the new install.]]").idle()
	w.shows(`[aria-label="Copy the answer"]`).screenshot("first-answer")
	require.Contains(t, w.Run(t, "history", "list"), "claude")

	const plain = "sk-or-v1-Zq8vN2mXw7Lp4Rt9Yb6Hc3Jd5Kf1Gs0A"
	w.Files(t, map[string]string{"dotfiles/bashrc": "export OPENROUTER_API_KEY=" + plain + "\nalias l=ls\n"})
	require.NoError(t, os.Symlink("dotfiles/bashrc", filepath.Join(w.Home, ".bashrc")))
	w.click("Doctor").click("Check again").click("Move to the keyring").sees("OPENROUTER_API_KEY").audited("move-keys")
	w.click("Move OPENROUTER_API_KEY").sees("No key is left in plain text.")
	require.Equal(t, plain, keyring.Entries()["OPENROUTER_API_KEY"])
	profile, _ := os.ReadFile(filepath.Join(w.Home, "dotfiles/bashrc"))
	require.Regexp(t, "^: # OPENROUTER_API_KEY is now in the keyring.*\nalias l=ls\n$", string(profile))
}

func TestTheDashboardPutsWhatNeedsAttentionFirst(t *testing.T) {
	built.ReleaseOnly(t)
	w := newNativeWindow(t, machine.New(t), "1920x1080")
	setDark := w.startPortal(false)
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data":[{"id":"coder:7b"}]}`))
	}))
	defer ollama.Close()
	w.Env = append(w.Env, "OLLAMA_HOST="+ollama.URL)
	w.Subscribe()
	w.Run(t, "run", "claude", "[[quota 29 91]]")
	w.Run(t, "accounts", "add", "work", "--runtime", "codex")
	w.Run(t, "config", "set", "codex.binary_path", filepath.Join(w.Home, "gone"))

	w.open().resize(900, 600).withAxe().sees("Ollama is running", "Subscription", "91%")
	w.holds(`[...document.querySelectorAll("main section[aria-label]")].map((s) => s.ariaLabel).join() === "Codex,Codex · work,Paddock,Claude Code"`)
	w.audited("dashboard-small").click("Unpin").sees("SCRIPTED_API_KEY")
	w.resize(1920, 1080).audited("dashboard-large")
	setDark(true)
	w.audited("dashboard-large-dark").resize(900, 600).audited("dashboard-small-dark")

	// The next start shows the cards while the agents have yet to answer.
	w.Program(t, "codex", "sleep 600")
	w.restart(syscall.SIGTERM).shows(`section[aria-label="Codex"] [aria-label="Checking"]`).sees("SCRIPTED_API_KEY")
	w.sees("Slow to answer").screenshot("dashboard-slow")
	w.click("Use Ollama").sees("answered a call with no key")
}
