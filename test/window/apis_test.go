//go:build linux

package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// picks sets the select element that has this option.
func (w *window) picks(option string) *window {
	w.Helper()
	return w.script(`const option = [...document.querySelectorAll("select option")].findLast((o) => o.text === arguments[0]);
		option.selected = true; option.parentElement.dispatchEvent(new Event("change", { bubbles: true }))`, option)
}

func TestAnAPIIsImportedTriedAndGivenToAChat(t *testing.T) {
	w := newWindow(t, machine.Bare(t))
	stable := w.StartStable()
	defer stable.Close()
	w.Run(t, "agents", "add", "groom", "--template", "ollama", "--model", "scripted", "--config", `{"base_url":"`+w.Model.URL+`/v1"}`)
	w.open().click("APIs").sees("No APIs yet").click("Import an API").write("File or URL", "absent.yaml").click("submit").sees("absent.yaml", "no such file")
	w.click("Cancel").click("Import an API").write("File or URL", stable.Document).screenshot("api-import").click("submit")
	w.sees("8 tools, 7 can change data", "need a value for X-Yard", "asks for a key in a header")
	w.fill("name", "stable").fill("base_url", stable.URL).picks("A key in a header").fill("key", machine.StableKeyName).fill("headers", "X-Yard=north")
	w.sees(machine.StableKeyName + " to " + stable.URL).screenshot("api-form")

	w.click("Select all that match").sees("0 tools").picks("horses").click("Select all that match").sees("4 tools")
	w.write("Search operations", "put").sees("1 of 1").click("PUT /horses/{name}").sees("3 tools").screenshot("api-search")
	w.click("Try PUT /horses/{name}").sees("may change data").click("Call it").sees("invalid_arguments").click("Close")
	w.click("Save").sees("Stable · 3 tools").screenshot("apis")

	w.click("Open stable").sees("3 of 8").screenshot("api-operations").click("Try GET /horses").fill("ids", "[9007199254740993]").fill("Tool’s", "herd")
	w.click("Call it").sees("Bucephalus", `"id": 9007199254740993`, "[redacted]").screenshot("api-try").click("Close").click("Save").sees("Stable · 3 tools")

	w.click("Agents").click("Chat").click("Attached APIs").screenshot("api-picker").click("stable")
	w.say("[[tool herd {}]]").sees("Tool finished").idle()
	w.say(`[[tool delete_horses_name {"name":"Ed"}]]`).sees("Allow once").screenshot("api-chat").click("Allow once").idle()
	require.Equal(t, []string{"GET /horses?ids=9007199254740993", "GET /horses", "DELETE /horses/Ed"}, stable.Requests())

	w.click("Agents").click("Edit").click("Attached APIs").click("stable").sees("Calls the APIs").click("Save").sees("New agent")
	require.Contains(t, w.Run(t, "agents", "show", "groom"), "- stable")
	w.click("APIs").click("Remove stable").click("Remove").sees("No APIs yet")
}
