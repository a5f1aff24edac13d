//go:build linux

package window

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// codes replaces the text in the editor, as a paste would.
func (w *window) codes(source string) *window {
	w.Helper()
	return w.shows(".cm-content").script(`const editor = document.querySelector(".cm-content"); editor.focus();
		getSelection().selectAllChildren(editor); document.execCommand("insertText", false, arguments[0])`, source)
}

func TestATransformIsWrittenTriedAndSaved(t *testing.T) {
	w := newWindow(t, machine.Bare(t)).open().click("Transforms").sees("No transforms yet")
	w.click("New transform").click("code-only").sees(`"output": "make test\n"`, "Code blocks found: 1", " ms · ").shows(".cm-content").screenshot("transform")
	w.codes("function run(state) {\n  return state.none.more;\n}").sees("Line 2, column").shows(".cm-lint-marker-error").screenshot("transform-error")
	w.codes("function run() { for (;;); }").sees("time limit of 5s")
	w.codes(`const run = ({ output }) => ({ output: "<b>" + output.length })`).sees(`"<b>50"`)
	w.click("Close").click("Keep editing").reload().sees(`"<b>50"`).click("Save").sees("Saved").click("Close").sees("JavaScript · ").screenshot("transforms")
	require.JSONEq(t, `{"output":"<b>2"}`, w.Pipe(t, `{"output":"ab"}`, "transform", "code-only").Stdout)
	w.click("Open code-only").sees(`"<b>50"`).click("Close").click("Remove code-only").click("Remove").sees("No transforms yet")
}

func TestAnHTTPAgentIsPreviewedAsItIsWritten(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Model, Prompt string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		_ = json.NewEncoder(w).Encode(machine.Object{"response": request.Model + " heard " + request.Prompt, "eval_count": 3})
	}))
	defer service.Close()
	w := newWindow(t, machine.Bare(t)).open().click("Agents").click("New agent").click("Python function").sees("with your permissions, outside the sandbox").screenshot("python-form")
	w.click("Cancel").click("New agent").click("ollama-generate").fill("url", service.URL).sees("Sends prompts to", "model_id").screenshot("http-form")
	w.holds(`document.querySelector("output.text-bad")?.textContent.includes("model_id")`)
	w.fill("More", `{"model_id": "tiny"}`).sees(`"model": "tiny"`).click("Send it").sees(`"output": "tiny heard Hello"`)
	w.fill("Response", `{"response": "pasted"}`).sees(`"output": "pasted"`).screenshot("http-preview")
	w.click("Save").sees("HTTP service · tiny").click("Chat").say("this").sees("tiny heard this")
}
