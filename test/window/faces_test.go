package window

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestTheWindowAndATerminalAnswerEachOthersRuns(t *testing.T) {
	w := trusting(t)
	id := strings.TrimSpace(w.Run(t, "run", "claude", "--detach", "--name", "From a terminal", "[[sh touch a]]"))
	w.shows(`nav [aria-label="Waiting for you"]`).click("Doctor").sees("Live runs", "waits for an answer").screenshot("live-runs")
	w.click("From a terminal").sees("Allow Bash?").click("Allow once").sees("Tool finished.").idle()
	require.FileExists(t, filepath.Join(w.Dir, "a"))

	w.say("[[sh touch b]]").shows(`nav [aria-label="Waiting for you"]`)
	require.Equal(t, "waiting", machine.Decode[[]machine.Object](t, w.Run(t, "ps", "--json"))[0]["status"])
	w.Run(t, "answer", id, "deny", "--reason", "Not from here")
	w.sees("Denied").idle()
	require.Contains(t, w.LastRequest(t), "Not from here")
	require.NoFileExists(t, filepath.Join(w.Dir, "b"))

	// A run that comes and goes while the chat is open shows in it, once.
	w.Run(t, "run", "claude", "--resume", id, "[[say okapi]]")
	w.sees("\nokapi").idle().holds(`document.body.innerText.split("okapi").length === 3`)
}
