//go:build linux

package window

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

// appends types at the end of a form's field.
func (w *window) appends(name, text string) *window {
	w.Helper()
	return w.shows(`label [title="`+name+`"]`).script(`
		const control = document.querySelector("label [title=" + arguments[0] + "]").parentElement.control;
		control.focus(); control.setSelectionRange(control.value.length, control.value.length);
		document.execCommand("insertText", false, arguments[1])`, name, text)
}

func (w *window) savedConfig(name string) machine.Object {
	agent := machine.Decode[machine.Object](w, w.Run(w, "agents", "show", name, "--json"))
	return agent["runtime_config"].(machine.Object)
}

func TestEditingAnAgentKeepsWhatWasNotTyped(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.Run(t, "agents", "add", "a", "--template", "ollama", "-m", "m", "--config", `{"system_prompt":"One.\n\nTwo."}`)
	w.open().click("Agents").click("Edit").appends("system_prompt", "\nThree.").screenshot("agent-system-prompt")
	w.click("Save").sees("New agent")
	require.Equal(t, "One.\n\nTwo.\nThree.", w.savedConfig("a")["system_prompt"])

	w.Run(t, "agents", "add", "a", "--replace", "--template", "ollama-generate", "-m", "m",
		"--config", `{"request_template":{"chat":1234567890123456789,"scale":1.0}}`)
	w.reload().click("Edit").fill("More", `{"model_id": "n", "seed": 9007199254740993}`).click("Save").sees("· n ·")
	shown := w.Run(t, "agents", "show", "a")
	for _, number := range []string{"chat: 1234567890123456789", "scale: 1.0", "seed: 9007199254740993"} {
		require.Contains(t, shown, number)
	}

	w.Files(t, map[string]string{"project/a.json": `{"runtime_id":"claude","runtime_config":{"extra_args":["x\ny",""],
		"env":{"LINES":"a\n b\nALONE\n","CR":"a\r\n\\\"$","QUOTED":"'it's'",
		"HASH":"a #b","REF":"${HOME}","GONE":null}}}`})
	w.Run(t, "agents", "add", "a", "a.json", "--replace")
	want := w.savedConfig("a")
	want["env"].(machine.Object)["NEW"] = "two words"
	w.reload().click("Edit").appends("extra_args", " ").appends("env", "\nexport NEW=\"two words\"")
	w.screenshot("agent-variables").click("Save").sees("New agent")
	require.Equal(t, want, w.savedConfig("a"))
}

func TestAProjectsFormReadsVariablesAndSetsTrust(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.Files(t, map[string]string{"project/web/file": "", "old/file": ""})
	w.Run(t, "trust", "add", ".")
	w.Run(t, "projects", "add", "Shop", filepath.Join(w.Home, "old"))
	w.open().click("Projects").click("Edit").fill("folder", "~/project/web").click("checkbox")
	w.appends("env_vars", "export A=1\nB='two").sees("Line 2: the quote is not closed").screenshot("project-variables")
	w.appends("env_vars", " words'\nSORT_KEY=created_at").click("Save").sees("~/project/web · not trusted")
	require.Equal(t, "1|two words|created_at\n", w.Run(t, "run", "bash", "--project", "Shop", `echo "$A|$B|$SORT_KEY"`))
	require.Equal(t, w.Dir+"\n", w.Run(t, "trust", "list"))
	w.click("Settings").sees("never another repository inside it").screenshot("settings-trust")
}

func TestNoFormLosesItsEditsUnasked(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	stable := w.StartStable()
	defer stable.Close()
	w.Run(t, "apis", "add", "stable", stable.Document, "--base-url", stable.URL)
	w.Run(t, "agents", "add", "groom", "--template", "ollama", "-m", "m")
	const question = "Discard your changes?"
	w.open().click("Agents").click("Edit").click("Attached APIs").click("stable").click("Keys").sees(question)
	w.click("Keep editing").click("Cancel").sees(question).screenshot("unsaved").click("Discard").sees("New agent")
	w.click("APIs").click("Open stable").click("Select all that match").click("Keys").sees(question).click("Discard")
	w.click("Add a key").write("Value", planted).click("Cancel").sees(question).click("Discard").lacks("[role=dialog]")

	// A shortcut leaves the screen while the field still has the focus.
	const shortcut = `window.dispatchEvent(new KeyboardEvent("keydown", { key: "h", ctrlKey: true }))`
	w.click("Settings").fill("timeout", "soon").script(shortcut).sees(question).click("Keep editing").sees("Not saved")
	w.fill("timeout", "30m").script(shortcut).lacks(`[aria-label="Every run"]`)
	require.Equal(t, "30m\n", w.Run(t, "config", "get", "timeout"))
}

func TestARemovalNamesItsUsersWhichThenSayWhatTheyLack(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	stable := w.StartStable()
	defer stable.Close()
	w.Run(t, "apis", "add", "stable", stable.Document, "--base-url", stable.URL)
	w.Run(t, "agents", "add", "groom", "--template", "ollama", "-m", "m", "--api", "stable",
		"--config", `{"base_url":"`+w.Model.URL+`/v1"}`)
	w.Run(t, "run", "groom", "First words")
	w.open().click("APIs").click("Remove stable").sees(`the agent "groom"`).click("Remove").sees("No APIs yet")
	w.click("Agents").click("Edit").click("Test run").sees(`unknown API "stable"`).click("Save").sees("Not saved")
	w.screenshot("agent-lacks-api").click("Cancel")
	w.click("Remove groom").sees(`the chat "First words"`).screenshot("remove-agent")
	w.click("Remove").sees("No saved agents")
	w.continues("First words").sees("was removed. To go on").screenshot("chat-of-removed-agent")
	w.click("Hand over").sees("Hand over to another agent")
}

func TestAKeysTestSpeaksOnlyOfItsValue(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if !strings.HasSuffix(r.Header.Get("Authorization"), planted) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write([]byte(`{"data":[{"id":"m"}]}`))
	}))
	defer provider.Close()
	w := newWindow(t, machine.Bare(t))
	w.StartKeyring(t)
	w.Pipe(t, planted, "keys", "set", "PHRASE")
	w.Run(t, "agents", "add", "a", "--template", "groq", "-m", "m",
		"--config", `{"api_key_env":"PHRASE","base_url":"`+provider.URL+`"}`)
	w.open().click("Keys").sees("PHRASE").click("Test").sees("The provider accepts it")
	w.click("Replace").write("Value", "another-value-1234"+webdriver.Enter)
	w.holds(`!document.body.innerText.includes("accepts it")`).click("Test").sees("401")
	w.reload().sees("401").screenshot("key-rejected")

	w.click("Replace").shows("[type=password]").script(`const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", "first line\r\nsecond line\n");
		const field = document.querySelector("[type=password]");
		field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }))`)
	w.click("submit").lacks("[role=dialog]").holds(`!document.body.innerText.includes("401")`)
	require.Equal(t, "2\n", w.Run(t, "run", "bash", "--key", "PHRASE", `echo "$PHRASE" | wc -l`))
	w.click("Remove PHRASE").sees(`the agent "a"`).screenshot("remove-key")
}

func TestClosingTheWindowAsksAboutAFormsEdits(t *testing.T) {
	const question = "A form has changes"
	w := onADesktop(t).open().click("Projects").click("New project").fill("name", "Half written")
	w.close().find(question)
	w.screenshot("quit-unsaved").answers(question, "Return")
	w.until("the question to go", func() bool { return len(w.search(question)) == 0 })
	w.click("Cancel").click("Discard").sees("No projects yet").close().ends()
}

func TestAnImportSaysWhichKeysItSkips(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	w.StartKeyring(t)
	w.Files(t, map[string]string{"keys.env": "A_API_KEY=" + planted + "\nB_API_KEY=${OTHER}"})
	require.Contains(t, w.Try(t, "keys", "import", "../keys.env").Stderr, "Skipped: B_API_KEY")
	w.open().click("Keys").click("Import").click("From a .env")
	w.chooses("Choose a file", filepath.Join(w.Home, "keys.env"))
	w.sees("A_API_KEY", "Skipped: B_API_KEY").screenshot("key-import-skipped")
}
