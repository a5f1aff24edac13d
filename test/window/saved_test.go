//go:build linux

package window

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

const planted = "planted-7c1e9b0a55d2"

// fill types into the control of a form's field, by its key or its label's first word.
func (w *window) fill(label, keys string) *window {
	w.Helper()
	w.until("the field "+label, func() bool {
		var e webdriver.Element
		err := w.page.Script(&e, `const control = [...document.querySelectorAll("label")].find((l) => (l.firstChild.title || l.firstChild.textContent.split(" ")[0]) === arguments[0])?.control;
			control?.select(); return control`, label)
		return err == nil && e.ID != "" && w.page.Type(e, keys) == nil
	})
	return w
}

// chooses answers the system's file dialog.
func (w *window) chooses(title, path string) *window {
	w.Helper()
	w.find(title + ".*")
	require.NoError(w, w.Command("xdotool", "search", "--onlyvisible", "--name", title, "windowfocus", "--sync", "mousemove", "--window", "%1", "300", "200",
		"sleep", "1", "key", "--window", "0", "ctrl+l", "ctrl+a", "type", "--window", "0", path).Run())
	require.NoError(w, w.Command("xdotool", "sleep", "0.5", "key", "Return").Run())
	return w
}

func TestAKeyIsStoredAndUsedByASavedModel(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	keyring := w.StartKeyring(t)
	w.open().click("Keys").click("Add a key").write("Name", "LOCAL_API_KEY").write("Value", " "+planted).screenshot("key-dialog").click("Store").sees("In the keyring")
	w.click("Import").click("From the environment").sees("SCRIPTED_API_KEY").screenshot("key-import").click("Store these").sees("wins over the keyring")
	w.click("Link").click("Codex").sees("Given to Codex").screenshot("keys").click("Take back: Given to Codex")
	stored := keyring.Len()
	w.click("Remove SCRIPTED_API_KEY").click("Remove").until("the removal", func() bool { return keyring.Len() == stored-1 })

	w.click("Agents").sees("No saved agents").click("New agent").screenshot("agent-menu").click("openrouter")
	w.sees("OPENROUTER_API_KEY to https://openrouter.ai").click("Save").sees("model_id is required").screenshot("agent-form")
	w.fill("name", "Local").fill("model_id", "m").fill("base_url", w.Model.URL+"/v1").fill("api_key_env", "LOCAL_API_KEY")
	w.click("Test run").sees("It answered: Hello").click("Save").sees("Model API · m").screenshot("agents")
	require.Equal(t, "Bearer "+planted, w.Model.Requests()[0].Header.Get("Authorization"))

	w.click("Chat").sees("Agent:").holds(`!document.body.innerText.includes("Folder:")`).say("[[say " + planted + " kumquat]]").sees("[redacted] kumquat").idle()
	w.reload().say("[[recall]]").holds(`document.querySelectorAll(".markdown")[1]?.textContent === "[redacted] kumquat"`).idle().screenshot("saved-chat")
	require.NotContains(t, w.text(), planted)
}

func TestAnImportedAgentIsReviewedAndAProjectGivesItsVariables(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.Files(t, map[string]string{"shared.yaml": "runtime_id: bash\nruntime_config:\n  command: echo $STAGE ${#MY_TOKEN}\n  env: {MY_TOKEN: " + planted + "}"})
	w.open().click("Keys").sees("No keyring is running").screenshot("keys-no-keyring")
	w.StartKeyring(t)

	w.click("Projects").click("New project").fill("name", "Shop").fill("folder", "~/nowhere").fill("env_vars", "STAGE=test").click("Save").sees("is not a folder")
	w.screenshot("project-form").click("Browse").chooses("Choose a folder", w.Dir).holds(`[...document.querySelectorAll("input")].some((i) => i.value.endsWith("/project"))`)
	w.click("Save").sees("~/project · trusted").screenshot("projects")

	w.click("Agents").click("Import").chooses("Choose a file", filepath.Join(w.Home, "shared.yaml")).sees("Runs, with your permissions", "echo $STAGE")
	w.click("Save").sees("never saved in plain text").screenshot("agent-import").click("Move it to the keyring")
	exported := filepath.Join(w.Home, "exported.json")
	w.click("Export").chooses("Export as", exported).until("the file", func() bool { data, _ := os.ReadFile(exported); return len(data) > 0 })
	data, _ := os.ReadFile(exported)
	require.Subset(t, machine.Decode[machine.Object](t, string(data)), machine.Object{"name": "shared", "keys": []any{"MY_TOKEN"}})

	w.click("New chat").click("Agent:").click("shared").sees("Shop").say("go").sees("test 20")
}
