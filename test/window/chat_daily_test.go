//go:build linux

package window

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

const tabKey, upKey, backspaceKey = "\ue004", "\ue013", "\ue003"

// drafts waits until the message box has the focus and this text.
func (w *window) drafts(text string) *window {
	w.Helper()
	return w.holds(fmt.Sprintf(`document.querySelector("[aria-label=Message]:focus")?.value === %q`, text))
}

// answersWith presses a request's key, once the request has been there long enough to be read.
func (w *window) answersWith(key string) *window {
	w.shows("[role=alertdialog]:not([inert])")
	time.Sleep(350 * time.Millisecond)
	return w.presses(key)
}

// wholeThread returns the text of the chat, from its start.
func (w *window) wholeThread() (text string) {
	w.holds(`![...document.querySelectorAll("button")].some((b) => b.innerText.startsWith("Show earlier") && !b.click())`)
	require.NoError(w, w.page.Script(&text, `return document.querySelector("[role=log]").innerText`))
	return strings.TrimSpace(text)
}

func calls(tool, input string) modelserver.Reply {
	return modelserver.Reply{Call: &modelserver.Call{Name: tool, Input: input}}
}

func replies(text string) modelserver.Reply { return modelserver.Reply{Text: modelserver.Words(text)} }

var basket = map[string][]modelserver.Reply{
	"Plan a basket": {
		calls("AskUserQuestion", `{"questions":[{"question":"Which database?","header":"DB","multiSelect":false,
			"options":[{"label":"SQLite","description":"One file"},{"label":"Postgres","description":"A server"}]}]}`),
		calls("Agent", `{"description":"Find the prices","prompt":"Look for prices","run_in_background":false}`),
		calls("Write", `{"file_path":"PLAN_FILE","content":"## A basket\n\n1. Add a **Basket**\n2. Test it"}`),
		calls("ExitPlanMode", "{}"),
		calls("ExitPlanMode", "{}"),
		calls("TaskCreate", `{"subject":"Add the basket","description":"a"}`),
		calls("TaskCreate", `{"subject":"Test the basket","description":"b"}`),
		calls("Write", `{"file_path":"basket.txt","content":"apples"}`),
		calls("TaskUpdate", `{"taskId":"1","status":"completed"}`),
		calls("TaskUpdate", `{"taskId":"2","status":"in_progress"}`),
		{Call: &modelserver.Call{Shell: "sh total.sh > tested"}},
		replies("Done."),
	},
	"Look for prices": {calls("Read", `{"file_path":"total.sh"}`), replies("They are summed in total.sh.")},
}

func TestAPlanIsCarriedOutByKeyboardAndLooksTheSameAfterARestart(t *testing.T) {
	w := newNativeWindow(t, machine.New(t, basket))
	w.Files(t, map[string]string{".claude/settings.json": `{"hooks": {"UserPromptSubmit": [{"hooks": [
		{"type": "command", "command": "echo '{\"systemMessage\": \"Mind the okapi.\"}'"}]}]}}`})
	w.Env = append(w.Env, "CLAUDE_CODE_ENABLE_TODO_TOOLS=1")
	w.Run(t, "trust", "add", ".")
	setDark := w.startPortal(false)
	w.open().withAxe().click("New chat").click("Permissions").click("Plan").drafts("").say("Plan a basket")

	w.sees("Mind the okapi.", "Which database?").answersWith("alt+2").audited("chat-question").presses("Return")
	w.shows(`[aria-label=Plan] .markdown strong`).holds(`document.querySelector("dd").innerText.trim() === "Postgres"`)
	w.drafts("").click("Agent").holds(`/Read[^]*They are summed/.test(document.querySelector("[role=group]").innerText)`)
	w.audited("chat-plan").answersWith("alt+3").types("Add tests.").presses("Return").sees("Kept planning")
	w.holds(`document.querySelectorAll("[aria-label=Plan]").length === 2`)
	require.Contains(t, w.LastRequest(t), "Add tests.")

	w.answersWith("alt+1").sees("Accepted, with automatic edits", "Allow Bash?", "1 of 2 done").inMode("Accept edits")
	require.FileExists(t, filepath.Join(w.Dir, "basket.txt"))

	// Typing answers nothing, and a long draft hides no button.
	w.resize(900, 600).drafts("").types("123").presses(strings.Fields(strings.Repeat("shift+Return ", 12))...)
	w.drafts("123" + strings.Repeat("\n", 12)).audited("chat-small")
	w.holds(`[...document.querySelectorAll("[role=alertdialog] button, [aria-label=Send]")].every((button) => {
		const { x, right, bottom } = button.getBoundingClientRect();
		return button.contains(document.elementFromPoint((x + right) / 2, bottom - 2));
	})`)

	w.resize(1180, 780).presses("Escape").sees("Stopped").idle()
	require.NotContains(t, w.text(), "Denied")
	require.NoFileExists(t, filepath.Join(w.Dir, "tested"))

	live := w.click("Agent").lacks("[role=group]").wholeThread()
	w.restart(syscall.SIGTERM).sees("Stopped", "1 of 2 done", "Context ").inMode("Accept edits")
	require.Equal(t, live, w.wholeThread())
	setDark(true)
	w.withAxe().audited("chat-dark")
}

func TestCommandsFilesRecallAndForks(t *testing.T) {
	w := newWindow(t, machine.New(t))
	w.Files(t, map[string]string{
		"project/.claude/commands/greet.md": "---\ndescription: Says hello\n---\nGreet the quokka and $ARGUMENTS",
		"project/docs/my notes.md":          "The password is marzipan.",
	})
	w.Run(t, "trust", "add", ".")
	w.open().click("New chat").holds(`/Model:\n(?!Default)/.test(document.body.innerText)`)

	w.write("Message", "/gree").sees("Says hello").screenshot("chat-commands").write("Message", tabKey).drafts("/greet ")
	w.write("Message", "@myno").sees("my notes.md").screenshot("chat-files").write("Message", webdriver.Enter)
	w.drafts(`/greet @"docs/my notes.md" `).write("Message", webdriver.Enter).sees("Hello from the mock.").idle()
	require.Contains(t, w.LastRequest(t), "Greet the quokka")
	require.Contains(t, w.LastRequest(t), "marzipan")

	w.say("/gret you").shows(".composer [role=alert]").drafts("/gret you").screenshot("chat-unknown-command")
	w.script(`document.activeElement.select()`).say("[[say first]]").sees("\nfirst").idle()
	require.NotContains(t, w.LastRequest(t), "/gret")
	w.write("Message", upKey).drafts("[[say first]]").write("Message", downKey).drafts("")
	w.say("[[say second]]").sees("\nsecond").idle()

	// Each of these leaves a new session, without what came after.
	w.click("Edit and resend").drafts("[[say second]]").screenshot("chat-edit")
	w.script(`document.activeElement.select()`).say("[[say edited]]").sees("\nedited", "\nfirst").idle()
	require.NotContains(t, w.wholeThread()+w.LastRequest(t), "second]]")
	sessions := func() []any { return machine.Decode[[]any](t, w.Run(t, "history", "list", "--json")) }
	before := len(sessions())
	w.script(`window.old = document.querySelector("[role=log]");
		const retry = [...document.querySelectorAll("[aria-label=Retry]")].at(-1);
		for (const detail of [1, 2]) retry.dispatchEvent(new MouseEvent("click", { detail, bubbles: true }))`)
	w.holds("!old.isConnected").sees("\nedited").idle()
	require.Len(t, sessions(), before+1, "a double click retries once")
	require.Equal(t, 1, strings.Count(w.LastRequest(t), "[[say edited]]"))
	w.script(`document.querySelector("[aria-label='Fork from here']").click()`).sees("Forking")
	w.say("[[say forked]]").sees("\nforked").idle()
	require.NotContains(t, w.wholeThread()+w.LastRequest(t), "first]]")
	require.Contains(t, w.LastRequest(t), "quokka")

	w.click("Context").screenshot("chat-context").click("Compact").sees("summarised the conversation").idle().drafts("")
}

func TestSwitchingChatsKeepsTheirPlaceAndAnyRunCanBeAnswered(t *testing.T) {
	long := map[string][]modelserver.Reply{"Tell all": {{Text: numberedParagraphs(1500)}}}
	w := newWindow(t, machine.New(t, long))
	w.Run(t, "trust", "add", ".")
	w.open().click("New chat").say("Tell all").sees("Paragraph 1499.").idle()
	require.NotContains(t, w.text(), "Paragraph 0.", "only the end of a long chat is drawn")

	const log, inMiddle = `document.querySelector("[role=log]")`, `document.elementFromPoint(700, 300).innerText`
	w.script(`window.height = ` + log + `.scrollHeight; ` + log + `.scrollTop = 300; window.seen = ` + inMiddle)
	w.holds(log+".scrollHeight > height").holds(inMiddle+" === seen").write("Message", "a draft")

	w.Run(t, "run", "claude", "--detach", "[[sh touch detached]]")
	w.click("[[sh touch detached]]").click("Allow once").sees("Tool finished.").idle()
	require.FileExists(t, filepath.Join(w.Dir, "detached"))
	w.click("Tell all").drafts("a draft").holds(inMiddle + " === seen")
}

func numberedParagraphs(count int) (paragraphs []string) {
	for n := range count {
		paragraphs = append(paragraphs, fmt.Sprintf("Paragraph %d. It has a few more words.\n\n", n))
	}
	return paragraphs
}
