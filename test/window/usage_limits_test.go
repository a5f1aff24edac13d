//go:build linux

package window

import (
	"fmt"
	"testing"
	"time"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/webdriver"
)

func TestUsageShowsLimitsAndHistoryFollowsARun(t *testing.T) {
	m := machine.New(t)
	m.Subscribe()
	m.Run(t, "run", "claude", "[[quota 29 91]]")
	const line = `{"timestamp":%q,"type":"event_msg","payload":{"type":"token_count","rate_limits":{` +
		`"primary":{"window_minutes":300,"used_percent":97,"resets_at":%d},` +
		`"secondary":{"window_minutes":10080,"used_percent":40,"resets_at":%d}}}}` + "\n"
	seen := time.Now().Add(-6*time.Hour - time.Minute)
	m.Files(t, map[string]string{
		".codex/sessions/rollout-a.jsonl": fmt.Sprintf(line,
			seen.Format(time.RFC3339), seen.Add(time.Hour).Unix(), seen.Add(80*time.Hour).Unix()),
	})
	w := newWindow(t, m)
	w.open().click("Usage").sees("91% of the weekly limit is used.", "Unknown", "40%", "Reported 6 h", "Tokens by day")
	w.shows(`[aria-label="Usage limits of Claude Code"] [role=meter][aria-valuenow="29"]`)
	w.lacks(`[aria-label="Usage limits of Codex"] [role=meter][aria-label="5-hour limit"]`).screenshot("usage-limits")

	const script = `echo before; until [ -e go ]; do sleep 0.1; done; echo "after $((6 * 7))"`
	m.Run(t, "run", "bash", script, "--detach", "--name", "Two steps", "--cwd", m.Home)
	w.click("History").sees("2 sessions").shows(`[aria-current][aria-posinset="1"]`).write("Search", webdriver.Enter)
	w.holds(`document.querySelectorAll("[role=log] [data-index]").length === 2`)
	m.Files(t, map[string]string{"go": ""})
	w.sees("after 42").screenshot("history-followed")
}
