//go:build linux

package window

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

func TestHitsAreGroupedRankedAndFoundInTheirTranscript(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	picture, err := os.ReadFile(w.picture("shot.png", 160))
	require.NoError(t, err)
	s := &scribe{time.Now().Add(-time.Hour)}
	w.writeSession("old", "/work/orchard", "m", s.line("user", "Where does the quince go?")+s.line("assistant", "By the wall."))
	todos := []fields{{"content": "Dig", "status": "completed"}, {"content": "Plant", "status": "in_progress"}}
	lines := s.line("user", []fields{{"type": "image", "source": fields{"data": picture}}, {"type": "text", "text": "Plant this"}}) +
		s.tool("TodoWrite", fields{"todos": todos}, "Noted")
	for i := range 5 {
		lines += s.tool("Bash", fields{"command": "ls"}, fmt.Sprint("quinces-", i, ".txt"))
		lines += s.line("assistant", strings.Repeat("Nothing here.\n\n", 40))
	}
	w.writeSession("new", "/work/garden", "m", lines)

	const first = `[aria-label=Hits] [aria-posinset="1"]`
	w.open().click("History").withAxe().write("Search", "quince").sees("More than 4 messages in 2 sessions").inView(first, "Plant this")
	w.click("Order").click("Best match first").inView(first, "Where does the quince").audited("search-grouped")
	w.click("Find the rest").sees("1 of 5").inView("[role=log] [aria-current]", "quinces-0")
	w.click("Previous match").sees("5 of 5").inView("[role=log] [aria-current]", "quinces-4")
	w.holds(`CSS.highlights.get("found")?.size === 1`).audited("transcript-find")
	w.write("Text to find", webdriver.Enter).sees("1 of 5").write("Text to find", "z").sees("No match")
	w.write("Text to find", escapeKey).lacks("[role=search]").press("\ue011") // Home.
	w.shows(`[role=log] img[src^="data:image/png"]`).sees("1 of 2 done", "Dig").audited("transcript-image-todos")
	w.holds(`!document.querySelector("[role=log]").innerText.includes("[image]") && document.querySelector("h1").innerText === "Plant this"`)
	w.presses("ctrl+f").write("Text to find", "nothing here").sees("1 of 5")
}

func TestUsageHasChartsAndABudget(t *testing.T) {
	built.ReleaseOnly(t)
	w := newNativeWindow(t, machine.Bare(t), "1500x1300")
	setDark := w.startPortal(false)
	for day := range 200 {
		s := &scribe{time.Now().AddDate(0, 0, -day).Add(-time.Minute)}
		lines := s.line("user", fmt.Sprint("Task of day ", day))
		for range (day + 1) * 7 % 11 {
			failed := strings.Replace(s.tool("Edit", fields{}, "No"), `"content":"No"`, `"content":"No","is_error":true`, 1)
			lines += s.tool("Bash", fields{"command": "ls"}, "a") + failed
		}
		lines = strings.ReplaceAll(lines, `"input_tokens":900`, `"input_tokens":10000,"cache_read_input_tokens":30000`)
		w.writeSession(fmt.Sprint("s", day), fmt.Sprint("/work/project-", day%3), "claude-sonnet-4-6", lines)
	}
	w.open().withAxe().sees("Welcome to Paddock").resize(1500, 1300).click("Usage").sees("75%", "on the period before", "Task of day", "100.0%", "in the last year")
	w.screenshot("usage-overview").click("Budget").write("US dollars", "ten"+webdriver.Enter).sees("is not an amount")
	w.write("US dollars", erase+"$0.25"+webdriver.Enter).sees("is over your budget of $0.25")
	point := func(selector string) {
		var at []int
		require.NoError(t, w.page.Script(&at, `const box = document.querySelector(arguments[0]).getBoundingClientRect();
			return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)`, selector))
		w.xdotool("mousemove", "--window", w.main(), fmt.Sprint(at[0]), fmt.Sprint(at[1]))
	}
	point(`figure[aria-label="Tokens by day"] svg`)
	w.inView("figure [role=status]", "Cache read").audited("usage-charts")
	point(`figure[aria-label=Activity] [data-day]:last-child`)
	w.inView("figure [role=status]", time.Now().Format("Jan 2, 2006"))
	setDark(true)
	w.audited("usage-charts-dark").xdotool("click", "1")
	w.inView("[role=dialog] li", "Task of day 0").click("Close")
	w.click("Time").click("Last 365 days").sees("Cost by week").resize(900, 600).audited("usage-small-dark")
	setDark(false)
	w.click("Months").sees("Tokens by month").audited("usage-small")
	w.click("Time").write("Type a day, or Jan 1..Jan 31", "2020-01"+webdriver.Enter).sees("No usage in this time").audited("usage-empty")
	w.click("New chat").sees("claude was not found")
	require.Contains(t, w.Try(t, "run", "bash", "true").Stderr, "over your budget")
	w.click("Agent:").click("Shell").sees("is over your budget")
}
