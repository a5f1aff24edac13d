//go:build linux

package window

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

const (
	endKey, downKey, escapeKey = "\ue010", "\ue015", "\ue00c"

	transcriptFile = ".claude/projects/shop/cafe0001.jsonl"
)

type fields = map[string]any

// A scribe writes lines as Claude Code does, a second apart.
type scribe struct{ at time.Time }

func (s *scribe) line(kind string, content any) string {
	s.at = s.at.Add(time.Second)
	id := s.at.Format(time.RFC3339Nano)
	line, _ := json.Marshal(fields{"type": kind, "uuid": id, "timestamp": s.at, "cwd": "/home/dev/shop", "sessionId": "cafe0001", "message": fields{
		"id": id, "model": "claude-sonnet-4-6", "content": content, "usage": fields{"input_tokens": 900, "output_tokens": 100},
	}})
	return string(line) + "\n"
}

func (s *scribe) tool(name string, input fields, output string) string {
	id := s.at.String()
	return s.line("assistant", []fields{{"type": "tool_use", "id": id, "name": name, "input": input}}) +
		s.line("user", []fields{{"type": "tool_result", "tool_use_id": id, "content": output}})
}

// writeCheckoutSession writes one with a diff, a subagent and text that looks like HTML.
func (w *window) writeCheckoutSession() *scribe {
	s := &scribe{time.Now().Add(-time.Hour)}
	main := s.line("user", "Why does checkout time out?") +
		s.line("assistant", []fields{{"type": "thinking", "thinking": "The pool may be too small."}, {"type": "text", "text": "I'll have the logs searched."}})
	subagent := s.line("user", "Search the logs for time-outs") +
		s.tool("Bash", fields{"command": "rg ETIMEDOUT logs"}, strings.Repeat("GET /cart 200\n", 80)+"ETIMEDOUT 连接池 Überlauf after 30s")
	main += s.tool("Edit", fields{"file_path": "/home/dev/shop/db.go", "old_string": "maxConns = 2", "new_string": "maxConns = 20"}, "Updated") +
		s.line("assistant", "The pool had **two** connections. It now has twenty.") + s.line("user", "Add a test that <img src=x> in a name is escaped") + s.line("assistant", "Done.")
	w.Files(w, map[string]string{transcriptFile: main, ".claude/projects/shop/cafe0001/subagents/agent-a1.jsonl": subagent})
	return s
}

func (w *window) press(keys string) *window {
	w.Helper()
	var focused webdriver.Element
	require.NoError(w, w.page.Script(&focused, `return document.activeElement`))
	require.NoError(w, w.page.Type(focused, keys))
	return w
}

// inView waits until an element has some text, and is not scrolled out of sight.
func (w *window) inView(selector, text string) *window {
	w.Helper()
	return w.holds(fmt.Sprintf(`[...document.querySelectorAll(%q)].some((e) => e.textContent.includes(%q) &&
		e.getBoundingClientRect().top < innerHeight - 10 && e.getBoundingClientRect().bottom > 90)`, selector, text))
}

func TestFindReadAndTendASession(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	truth := corpus.New(w.Home)
	require.NoError(t, truth.Fill(8e6))
	w.open().click("History").sees(fmt.Sprint(truth.Sessions, " sessions"))
	s := w.writeCheckoutSession()
	w.sees(fmt.Sprint(truth.Sessions+1, " sessions")).screenshot("history")

	w.write("Search", "连接 üBERL").sees("1 message").inView("mark", "Überl")
	w.click("Role").click("Prompt").sees("Nothing was found").click("Role").click("All messages").inView("mark", "连接")
	w.write("Search", webdriver.Enter).inView("[role=log] [aria-current]", "after 30s")
	w.holds(`CSS.highlights.get("found")?.size === 2 && document.querySelector("[aria-current] .max-h-96").scrollTop > 0`).screenshot("transcript-hit")
	w.click("Subagent").sees("-maxConns = 2", "+maxConns = 20", "<img src=x", "2 prompts").lacks("[role=log] img").screenshot("transcript")
	require.NotContains(t, w.text(), "ETIMEDOUT")

	earlier, err := os.ReadFile(filepath.Join(w.Home, transcriptFile))
	require.NoError(t, err)
	w.Files(t, map[string]string{transcriptFile: string(earlier) + s.line("user", "Typed in a terminal just now")})
	w.sees("Typed in a terminal just now", "3 prompts")

	w.click("More").screenshot("session-menu").click("Copy the resume command")
	w.until("the command", func() bool { return w.clipboard() == "cd '/home/dev/shop' && claude --resume cafe0001" })
	exported := filepath.Join(w.Home, "exported.html")
	w.click("More").click("Export as HTML").chooses("Export as", exported).until("the file", func() bool {
		data, _ := os.ReadFile(exported)
		return strings.Contains(string(data), "&lt;img src=x")
	})
	w.click("More").click("Rename").write("Title", "Pool size"+webdriver.Enter).inView("nav li", "Pool size")
	w.click("Star").shows(`[aria-label="Remove the star"]`).click("Back to History").sees("1 message")
	w.write("Search", escapeKey+"the to").sees("Find the rest").screenshot("search")
	w.write("Search", escapeKey).shows("[aria-label=Sessions]").click("Only starred").sees("1 session\n").inView("[aria-current] button", "Pool size")

	require.NoError(t, os.RemoveAll(filepath.Join(w.Home, ".claude/projects/shop")))
	w.write("Search", webdriver.Enter).sees("The agent no longer has it to resume", "Add a test")
	require.NotContains(t, w.text(), "Continue")
	w.click("More").click("Delete").click("Delete for good").sees("No session fits these filters")
	require.NotContains(t, w.Run(t, "history", "list", "--limit", "0"), "Pool size")
}

func TestSourcesAreChosenInTheWindow(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	other := corpus.New(filepath.Join(w.Home, "laptop"))
	require.NoError(t, other.Fill(6e6))
	w.writeCheckoutSession()
	w.open().click("History").sees("1 session\n").click("Sources")
	w.write("Other homes", "~/laptop"+webdriver.Enter).sees(fmt.Sprint(other.Sessions+1, " sessions"))
	w.click("Codex").sees(fmt.Sprintf("Paddock still keeps %d sessions from Codex", other.Sessions/3)).screenshot("sources")
	w.click("Delete from Paddock").sees("The agents still have all of them")
	w.click(fmt.Sprint("Delete ", other.Sessions/3)).sees(fmt.Sprint(other.Sessions+1-other.Sessions/3, " sessions"))
	// Claude Code's row had that number before, so wait for the old total to go too.
	w.holds(fmt.Sprintf(`!document.body.innerText.includes("%d sessions")`, other.Sessions+1)).lacks("[role=dialog] [role=status]")
	w.click("Codex").sees(fmt.Sprint(other.Sessions+1, " sessions"))
	w.write("Excluded folders", "/home/dev"+webdriver.Enter).click("Delete from Paddock")
	w.click(fmt.Sprint("Delete ", other.Sessions+1)).lacks("[role=dialog] [role=status]").click("Done").sees("No sessions yet")
}

func TestUsageLeadsToTheSessionsBehindIt(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	truth := corpus.New(w.Home)
	require.NoError(t, truth.Fill(20e6))
	w.writeCheckoutSession()
	total := int64(5 * 1000)
	for _, tokens := range truth.Tokens {
		total += tokens
	}
	w.open().click("Usage").click("Time").click("Last 90 days")
	w.holds(fmt.Sprintf(`document.querySelector("dd[title]")?.title.replaceAll(",", "") === "%d"`, total)).sees("gpt-5-codex").screenshot("usage")
	w.click("gpt-5-codex").sees(fmt.Sprint(truth.Sessions/3, " sessions · ")).screenshot("usage-sessions").click("Close")
	w.script(`document.querySelector("figure [role=application]").focus()`).press(strings.Repeat("\ue014", 90)) // Right.
	w.shows("figure [role=status]").press(webdriver.Enter).inView("[role=dialog] li", "Why does checkout")
	w.click("Why does checkout").sees("It now has twenty.", "5K tokens")
}

func TestAnImportedSessionIsContinuedAndHandedOver(t *testing.T) {
	w := newWindow(t, machine.New(t))
	w.Run(t, "trust", "add", ".")
	terminal := w.Command(filepath.Join(w.Bin, "codex"), "exec", "--skip-git-repo-check", "[[say quince]]")
	require.NoError(t, terminal.Run())

	w.open().click("History").sees("1 session\n").click("[[say quince]]").click("Continue").say("[[recall]]")
	w.holds(`document.querySelectorAll(".markdown")[1]?.textContent === "quince"`).idle()
	w.say("[[spent 3600]]").sees("Wait and continue").screenshot("rate-limit").click("Hand over")
	w.holds(`document.querySelector("[aria-label=Digest]")?.value.includes("Agent: quince")`)
	w.write("Digest", " And a medlar.").write("Instruction", " [[say planted]]").screenshot("handoff").click("Send to Claude Code")
	w.holds(`document.querySelector(".markdown")?.textContent === "planted"`).idle()
	require.Contains(t, w.LastRequest(t), "And a medlar.")
	w.click("Show in History").click("Taken over from Codex").sees("Handed to Claude Code", "3 prompts")
	w.click("History").sees("2 sessions")
}

// longHistory has that many sessions. The starred one has 20,000 messages.
func longHistory(t testing.TB, sessions int) *window {
	w := newWindow(t, machine.Bare(t))
	truth := corpus.New(w.Home)
	id, err := truth.Add(1000, 6)
	for err == nil && truth.Sessions < sessions {
		_, err = truth.Add(1, 0)
	}
	require.NoError(t, err)
	w.Run(t, "history", "sync")
	w.Run(t, "history", "star", id)
	return w.open()
}

func TestLongListsAndTranscriptsAreWalkedByKeyboard(t *testing.T) {
	built.ReleaseOnly(t)
	const few = `document.querySelectorAll("main *").length < 2000`
	w := longHistory(t, 1500).click("History").sees("1,500 sessions")
	w.write("Search", "e").sees("The newest 100 messages").click("Find more").sees("The newest 400 messages").write("Search", escapeKey).sees("1,500 sessions")
	w.write("Search", downKey+downKey).shows(`[aria-current][aria-posinset="3"] button`)
	w.script(`document.querySelector("[aria-label=Sessions]").parentElement.focus()`).press(endKey)
	w.inView(`[aria-current][aria-posinset="1500"]`, "$").holds(few)

	w.click("Only starred").sees("1 session\n").shows(`[aria-label="Starred"]`).write("Search", webdriver.Enter).sees("1,000 prompts")
	// A prompt, its answer and six commands with their reasoning are 14 steps.
	w.press("n").inView(`[aria-current][data-index="14"]`, "").press("jj").inView(`[aria-current][data-index="16"]`, "Bash")
	w.press("o").shows(`[aria-current] [aria-expanded="true"]`).press(endKey).inView(`[aria-current][data-index="13999"] .markdown`, "").holds(few)
	w.press("p").inView(`[aria-current][data-index="13986"]`, "").screenshot("transcript-long")
	w.click("Continue").sees("Show earlier messages")
	w.holds(`(document.querySelector("[role=log]").scrollTop = 0, document.body.innerText.includes("19700 earlier messages"))`)
	w.click("Show in History").sees("1,000 prompts").press(escapeKey).sees("1 session\n")
}

// scroll moves a list on at each frame, and reports the time from one to the next.
func (w *window) scroll(b *testing.B, name, list string) {
	w.script(`const [box, times] = [` + list + `, []];
		window.frameTimes = undefined;
		box.scrollTop = box.scrollHeight / 2;
		requestAnimationFrame(function next(now) {
			box.scrollTop += 40;
			if (times.push(now) <= 300) requestAnimationFrame(next);
			else window.frameTimes = times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
		})`).holds("window.frameTimes")
	var times []float64
	require.NoError(b, w.page.Script(&times, "return window.frameTimes"))
	b.ReportMetric(times[len(times)/2], name+"-frame-ms")
	b.ReportMetric(times[len(times)*95/100], name+"-p95-frame-ms")
}

func BenchmarkHistoryScreens(b *testing.B) {
	w := longHistory(b, 50_000)
	timed := func(name string, work func()) {
		started := time.Now()
		work()
		b.ReportMetric(float64(time.Since(started).Milliseconds()), name+"-ms")
	}
	for b.Loop() {
		w.reload().sees("Welcome to Paddock")
		timed("usage", func() { w.click("Usage").sees("gpt-5-codex") })
		timed("list", func() { w.click("History").shows("[aria-label=Sessions] button") })
		w.scroll(b, "list", `document.querySelector("[aria-label=Sessions]").parentElement`)
		w.click("Only starred").sees("1 session\n").shows(`[aria-label="Starred"]`)
		timed("transcript", func() { w.write("Search", webdriver.Enter).shows("[role=log] .markdown") })
		w.scroll(b, "transcript", `document.querySelector("[role=log]")`)
		w.click("Doctor")
	}
}
