//go:build linux

package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAnAccountIsAddedChosenAndRemoved(t *testing.T) {
	built.ReleaseOnly(t)
	w := newWindow(t, machine.New(t)).only("claude")
	w.Env = proc.Layer(w.Env, map[string]*string{"ANTHROPIC_API_KEY": nil})
	w.Run(t, "trust", "add", ".")
	w.Files(t, map[string]string{"work/.credentials.json": `{"claudeAiOauth":{"accessToken":"fake","expiresAt":9999999999999,"scopes":["user:inference"],"subscriptionType":"max"}}`})

	w.open().withAxe().click("More for Claude Code").click("Add an account").fill("Name", "work")
	w.fill("Config", "~/work").audited("account-add").click("Add account")
	w.sees("Sign in to Claude Code · work").click("Cancel").inView(`section[aria-label="Claude Code · work"]`, "Subscription · max")
	w.inView(`section[aria-label="Claude Code"]`, "Not signed in").audited("accounts")

	w.click("New chat").sees("Not signed in").click("Account").screenshot("account-picker").click("work").sees("Billed to your subscription")
	w.say("[[quota 29 91]]").sees("91% of the weekly limit").idle().screenshot("account-chat")
	require.Contains(t, w.Run(t, "history", "list", "--account", "work"), "quota")
	w.click("New chat").click("Account").click("Default account").sees("Not signed in")
	require.NotContains(t, w.text(), "91%")

	w.click("Account").click("work").sees("91% of the weekly limit")
	w.click("Doctor").inView(`section[aria-label="Claude Code · work"]`, "91%").click("Remove work").sees("its sign-in stays in ~/work")
	w.screenshot("account-remove").click("Remove").lacks(`section[aria-label="Claude Code · work"]`)
	require.FileExists(t, w.Home+"/work/.credentials.json")
	w.click("New chat").sees("Claude Code in project").holds(`!document.body.innerText.includes("Account:")`)
}
