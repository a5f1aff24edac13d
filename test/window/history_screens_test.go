//go:build linux

package window

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

// erase is enough presses of Backspace to empty a field.
var erase = strings.Repeat("\ue003", 12)

// writeSession files a scribe's lines under another id, folder and model.
func (w *window) writeSession(id, dir, model, lines string) {
	lines = strings.NewReplacer("cafe0001", id, "/home/dev/shop", dir, "claude-sonnet-4-6", model).Replace(lines)
	w.Files(w, map[string]string{".claude/projects/p/" + id + ".jsonl": lines})
}

func TestHistoryTakesWhatPeopleType(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	s := &scribe{time.Now().AddDate(0, 0, -3)}
	filler := strings.Repeat("GET /cart 200\n", 20_000)
	w.writeSession("long", "/work/api", "m", s.line("user", "Read the log")+
		s.tool("Bash", fields{"command": "rg -C 20000 quince"}, filler+"a quince fell\n"+filler))
	s.at = time.Now().Add(-time.Minute)
	w.writeSession("short", "/oss/api", "m", s.line("user", "Tidy up")+s.line("assistant", "Done."))
	w.Run(t, "history", "rename", "short", "Medlar release")
	w.open().click("History").sees("2 sessions", "work/api", "oss/api")

	const day = "Type a day, or Jan 1..Jan 31"
	w.click("Time").write(day, "3/4/2026"+webdriver.Enter).sees("can be March 4 or 3 April").screenshot("history-time")
	w.write(day, erase+"soon"+webdriver.Enter).sees("is not a time", "2 sessions")
	w.write(day, erase+"12/25/2020"+webdriver.Enter).sees("No session fits these filters")
	w.click("Time").write(day, "yesterday.."+webdriver.Enter).sees("1 session\n", "Medlar release")
	w.click("Time").write(day, "any"+webdriver.Enter).sees("2 sessions")
	const folder = "Type a folder’s name or path"
	w.click("Project").write(folder, "ap").screenshot("history-projects").write(folder, webdriver.Enter).sees("1 session\n")
	w.click("Project").click("All projects")

	w.write("Search", "medlar").sees("1 title").screenshot("history-title").write("Search", webdriver.Enter).sees("1 prompt")
	w.click("Back to History").write("Search", escapeKey+"quince fell").sees("1 message").write("Search", webdriver.Enter)
	w.holds(`[...CSS.highlights.get("found") ?? []].some((range) => {
		const {x, y} = range.getBoundingClientRect();
		return document.elementFromPoint(x + 2, y + 2)?.matches("[data-output]");
	})`).screenshot("transcript-long-hit")
}

func TestUsageFollowsPricesAndTakesOne(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	publisher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		const model = `{"id": "new", "match": {"equals": "new"}, "prices": {"input_mtok": 1000, "output_mtok": 1000}}`
		const table = `[{"id": "anthropic", "models": [%[1]s]}, {"id": "openai", "models": [%[1]s]}, {"id": "google", "models": [%[1]s]}]`
		_, _ = fmt.Fprintf(w, table, model)
	}))
	defer publisher.Close()
	w.Env = append(w.Env, "PADDOCK_PRICES_URL="+publisher.URL)
	s := &scribe{time.Now().Add(-time.Minute)}
	w.writeSession("one", "/work/api", "new", s.line("user", "One")+s.line("assistant", "Done."))
	w.writeSession("two", "/oss/api", "local", s.line("user", "Two")+s.line("assistant", "Done."))
	w.open().click("Usage").sees("what has no price: local, new", "work/api", "oss/api")

	w.Run(t, "prices", "update")
	w.sees("what has no price: local\n", "$1.00").screenshot("usage-unpriced").click("Set a price")
	w.write("Input rate of local", "2000").write("Output rate of local", "a lot"+webdriver.Enter).sees("is not a rate")
	w.write("Output rate of local", erase+"2000"+webdriver.Enter).sees("your price", "$3.00")
	w.click("Update the price table").sees("Downloaded a table of 3 models").screenshot("usage-prices")
	w.click("Remove").sees("what has no price: local\n")
}

func TestSourcesWarnBeforeALoss(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	s := &scribe{time.Now().Add(-time.Minute)}
	w.writeSession("one", "/work/clients", "m", s.line("user", "One"))
	w.writeSession("two", "/work/clients", "m", s.line("user", "Two"))
	w.writeSession("odd", "", "", `{"kind": "of the future"}`+"\n")
	w.open().click("History").sees("2 sessions").click("Sources").sees("odd.jsonl: ")
	w.write("Excluded folders", "/work/clinets"+webdriver.Enter).sees("Did you mean /work/clients?")
	w.write("Excluded folders", "/work/clients"+webdriver.Enter).sees("still keeps 2 sessions").screenshot("sources-problems")

	require.NoError(t, os.Remove(filepath.Join(w.Home, ".claude/projects/p/one.jsonl")))
	w.click("Delete from Paddock").sees("1 session can never come back").screenshot("sources-delete").click("Cancel")
	require.Contains(t, w.Run(t, "history", "list"), "One")
	w.click("Delete from Paddock").click("Delete 2 sessions").sees("No sessions yet")
}

func TestUndoneAndInheritedTurnsAreMarked(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	s := &scribe{time.Now().Add(-time.Hour)}
	// after writes a line that follows the one written at a time.
	after := func(parent time.Time, kind, text string) string {
		return fmt.Sprintf(`{"parentUuid":%q,`, parent.Format(time.RFC3339Nano)) + s.line(kind, text)[1:]
	}
	start := s.line("user", "Plant a tree")
	start += after(s.at, "assistant", "Which one?")
	asked := s.at
	rewound := after(asked, "user", "A quince") + after(s.at, "assistant", "The quince is planted.")
	rewound += after(asked, "user", "A medlar") + after(s.at, "assistant", "The medlar is planted.")
	w.writeSession("parent", "/work", "m", start+rewound)
	w.Run(t, "history", "sync")
	w.writeSession("fork", "/work", "m", start+after(asked, "user", "A walnut"))
	require.Contains(t, w.Run(t, "history", "search", "quince"), "(undone) A quince")
	require.NotContains(t, w.Run(t, "history", "search", "medlar"), "undone")

	w.open().click("History").write("Search", "planted").sees("2 messages", "Undone").screenshot("search-undone")
	w.write("Search", webdriver.Enter).sees("The quince is planted.", "The medlar is planted.")
	w.holds(`document.querySelector("[role=log]").innerText.match(/Undone/g)?.length === 2`).screenshot("transcript-undone")
	w.click("Forked in").sees("Which one?", "The fork starts here", "A walnut").screenshot("transcript-fork")
}
