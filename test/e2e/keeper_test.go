package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func detach(t *testing.T, m *machine.Machine, args ...string) string {
	started := machine.Decode[machine.Object](t, m.Run(t, append([]string{"run", "--detach", "-o", "json"}, args...)...))
	require.Equal(t, started["sessionId"], strings.Split(started["runId"].(string), ":run")[0])
	return started["sessionId"].(string)
}

func awaitWaiting(t *testing.T, m *machine.Machine) (row machine.Object) {
	eventually(t, "a run to wait", func() bool {
		for _, row = range list(t, m, "ps") {
			if row["status"] == "waiting" {
				return true
			}
		}
		return false
	})
	return row
}

func awaitNoProcess(t *testing.T, m *machine.Machine) {
	t.Helper()
	eventually(t, "every process to end", func() bool { return len(m.Processes()) == 0 })
}

func TestADetachedRunWaitsForAnAnswerFromAnyTerminal(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	id := detach(t, m, "claude", "--name", "Touch a file", "[[sh touch a]]")
	row := awaitWaiting(t, m)
	require.Equal(t, []any{id, "Touch a file", m.Dir}, []any{row["sessionId"], row["title"], row["cwd"]})
	require.Contains(t, m.Try(t, "ps").Stderr, "touch a")

	// An agent can approve neither its own requests nor another's.
	inside := m.Try(t, "run", "bash", machine.Paddock+" answer "+id+" allow")
	require.Contains(t, inside.Stderr, "a process that a run started can't answer")
	require.NoFileExists(t, filepath.Join(m.Dir, "a"))

	left := openTerminal(t, m.Command(machine.Paddock, "attach", id), 100).expect("$ touch a", "[y] yes")
	left.send("\x03").expect("The run goes on")
	watching := openTerminal(t, m.Command(machine.Paddock, "attach", id), 100).expect("Running a tool.", "[y] yes")
	m.Run(t, "answer", id[:8], "allow", "--reason", "It is safe")
	watching.expect("Tool finished.", "completed")
	require.FileExists(t, filepath.Join(m.Dir, "a"))
	require.Equal(t, 1, m.Try(t, "answer", id, "deny").Status)

	result := machine.Decode[machine.Object](t, m.Run(t, "attach", id, "--output", "json"))
	require.Equal(t, []any{true, "Tool finished."}, []any{result["success"], result["output"]})
	require.Contains(t, m.Run(t, "attach", id, "-o", "ndjson"), `"type":"permission_resolved"`)

	// A run that a terminal owns is answered in the same way.
	owner := openTerminal(t, m.Command(machine.Paddock, "run", "claude", "--continue", "[[sh touch b]]"), 100)
	require.Equal(t, id, awaitWaiting(t, m)["sessionId"])
	m.Run(t, "answer", id, "deny", "--reason", "Not today")
	owner.expect("Bash was denied. Not today", "completed")
	awaitNoProcess(t, m)
}

func TestAttachExitsAsRunDoesAndSendQueues(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	id := detach(t, m, "bash", "until [ -e go ]; do sleep 0.02; done; echo first")
	require.Contains(t, m.Try(t, "send", id, "echo second; exit 3").Stderr, "queued")
	m.Files(t, map[string]string{"project/go": ""})
	awaitNoProcess(t, m)
	require.Equal(t, machine.Output{Stdout: "second\n", Status: 1}, withoutStderr(m.Try(t, "attach", id)))

	id = detach(t, m, "bash", "sleep 300")
	m.Run(t, "stop", id)
	require.Equal(t, 130, m.Try(t, "attach", id).Status)
	require.Equal(t, 2, m.Try(t, "attach", "nothing").Status)
	require.Equal(t, 2, m.Try(t, "run", "bash", "--detach", "--model", "x", "true").Status)
	awaitNoProcess(t, m)
	sockets, err := filepath.Glob(filepath.Join(m.Home, ".local/share/paddock/keepers/*"))
	require.NoError(t, err)
	require.Empty(t, sockets)
}

func withoutStderr(out machine.Output) machine.Output {
	out.Stderr = ""
	return out
}

func TestRunsAtOnceLoseAndCrossNothing(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	var running sync.WaitGroup
	for n := range built.Rounds(8, 64) {
		running.Go(func() {
			script := fmt.Sprintf("until [ -e go ]; do sleep 0.2; done; for i in $(seq 200); do echo %d.$i; done", n)
			id := strings.TrimSpace(m.Try(t, "run", "bash", "--detach", script).Stdout)
			assert.NoError(t, os.WriteFile(filepath.Join(m.Dir, fmt.Sprint("started", n)), nil, 0o600))
			var want strings.Builder
			for i := range 200 {
				fmt.Fprintf(&want, "%d.%d\n", n, i+1)
			}
			assert.Equal(t, machine.Output{Stdout: want.String()}, m.Try(t, "attach", id))
		})
	}
	eventually(t, "all to start", func() bool {
		started, _ := filepath.Glob(filepath.Join(m.Dir, "started*"))
		return len(started) == built.Rounds(8, 64)
	})
	assert.Len(t, list(t, m, "ps"), built.Rounds(8, 64))
	m.Files(t, map[string]string{"project/go": ""})
	running.Wait()
	awaitNoProcess(t, m)
}

// The starter, the keeper and a watcher are each killed at a random moment.
func TestAKillOfAnyPartyLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	const script = `(trap "" TERM; exec setsid sleep 300) & for i in $(seq 60); do echo $i; sleep 0.005; done`
	var whole strings.Builder
	for i := range 60 {
		fmt.Fprintln(&whole, i+1)
	}
	random := rand.New(rand.NewPCG(17, 4))
	m := machine.Bare(t)
	for round := range built.Rounds(8, 120) {
		pause := func() { time.Sleep(time.Duration(random.IntN(250)) * time.Millisecond) }
		killDuring := func(args ...string) {
			cmd := m.Command(machine.Paddock, args...)
			require.NoError(t, cmd.Start())
			pause()
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
		switch round % 4 {
		case 0:
			killDuring("run", "bash", script)
		case 1:
			killDuring("run", "bash", "--detach", script)
		case 2:
			id := detach(t, m, "bash", script)
			killDuring("attach", id)
			require.Equal(t, whole.String(), m.Run(t, "attach", id))
		case 3:
			id := detach(t, m, "bash", script)
			watched := make(chan machine.Output)
			go func() { watched <- m.Try(t, "attach", id, "-o", "ndjson") }()
			pause()
			for _, pid := range m.Keepers() {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			out := <-watched
			require.Equal(t, 1, strings.Count(out.Stdout, `"type":"done"`), out)
			require.Equal(t, out.Status == 0, strings.Contains(out.Stdout, `"status":"completed"`), out)
		}
		awaitNoProcess(t, m)
	}
	require.Empty(t, list(t, m, "ps"))
	m.Run(t, "history", "check")
}

func TestAPlanIsCarriedOutOnlyOnAPersonsWord(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	const prompt = "[[say <proposed_plan><NL>Plant the quince<NL></proposed_plan>]]"
	scripted := m.Try(t, "run", "codex", "--permission-mode", "plan", "--on-permission", "allow", prompt)
	require.Zero(t, scripted.Status)
	require.Contains(t, scripted.Stdout, "Plant the quince")
	require.Contains(t, scripted.Stderr, "The plan was not carried out")
	require.Len(t, m.Model.Requests(), 1)

	id := detach(t, m, "codex", "--permission-mode", "plan", prompt)
	awaitWaiting(t, m)
	m.Run(t, "answer", id, "allow", "--permission-mode", "accept-edits")
	require.Contains(t, m.Run(t, "attach", id, "-o", "ndjson"), `"mode":"accept-edits"`)
	require.Len(t, m.Model.Requests(), 3)
}
