//go:build linux

package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAChatWarnsOfALimitAndWaitsForItsReset(t *testing.T) {
	w := newWindow(t, machine.New(t))
	w.Subscribe()
	w.open().click("New chat").say("[[quota 91 40]]").sees("91% of the 5-hour limit is used.", "Weekly 40%").idle()
	w.click("5-hour").shows(`[role=meter][aria-valuenow="91"]`).screenshot("chat-quota").press(escapeKey).drafts("")

	w.say("[[limited 2]]").sees("etrying").screenshot("chat-retrying").idle()
	require.NotContains(t, w.text(), "etrying")

	w.say("[[spent 3600]]").sees("has reached its usage limit", "Hand over").screenshot("chat-limit")
	w.reload().click("Wait and continue").sees("Waiting for the limit to reset", "in 59 min").screenshot("chat-waiting")
	w.click("Stop waiting").sees("Wait and continue").idle()
	w.say("[[spent 6 again]]").sees("in 1 min").click("Wait and continue")
	w.holds(`/again[^]*The limit has passed/.test(document.body.innerText)`).idle()
	require.NotContains(t, w.text(), "Hand over")
}
