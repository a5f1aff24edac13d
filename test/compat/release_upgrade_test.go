//go:build linux

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

var agents = []string{"claude", "codex", "gemini", "opencode"}

// An earlierUser has used an earlier release, and is about to upgrade.
type earlierUser struct {
	*machine.Machine
	// command is that release's.
	command string
	// sessions has the one that it ran with each agent.
	sessions map[string]string
}

func (u earlierUser) runEarlier(t *testing.T, stdin string, args ...string) string {
	var stderr strings.Builder
	cmd := u.Command(u.command, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%v: %s", args, &stderr)
	return string(out)
}

// fill uses all that the first release can store.
func (u earlierUser) fill(t *testing.T) {
	stable := u.StartStable()
	defer stable.Close()
	writeInputs(t, u.Machine, stable.Document)
	u.runEarlier(t, shortKey, "keys", "set", "SHORT_KEY")
	u.runEarlier(t, longKey, "keys", "set", "LONG_KEY")
	for _, args := range firstSteps(u.Machine, stable.URL) {
		u.runEarlier(t, "", args...)
	}
	for _, agent := range agents {
		out := u.runEarlier(t, "", "run", agent, "--on-permission", "allow", "-o", "json", "[[sh echo ran-by-"+agent+"]]")
		u.sessions[agent] = machine.Decode[machine.Object](t, out)["session_id"].(string)
	}

	transcripts := corpus.New(u.Home)
	var ids []string
	for range 4 {
		id, err := transcripts.Add(2, 2)
		require.NoError(t, err)
		ids = append(ids, id)
	}
	require.NoError(t, transcripts.Fill(4<<20)) // Enough for a kill to meet each step of the upgrade.
	for _, args := range [][]string{
		{"history", "sync"},
		{"history", "rename", ids[0], "A title of one's own"},
		{"history", "star", ids[0]},
		{"run", "model", "--from", ids[1], "--cwd", ".", "[[say taken over]]"},
		{"history", "delete", ids[2]},
		{"history", "sources", "exclude", "aider"},
		{"history", "sync"},
	} {
		u.runEarlier(t, "", args...)
	}
	// Of this session, the store has the only copy.
	require.NoError(t, os.Remove(filepath.Join(u.Home, ".claude/projects/p", strings.TrimPrefix(ids[3], "claude:")+".jsonl")))
}

// answers has what the earlier release prints of all that it has stored, by command.
func (u earlierUser) answers(t *testing.T) map[string]any {
	commands := []string{
		"keys list --json", "config get timeout", "trust list --json", "projects list --json", "agents list --json",
		"transforms show trim", "apis show stable --json", "tools list stable --json",
		"history list --limit 0 --json", "usage --by day --json", "usage --by model --json",
	}
	for _, word := range append([]string{"ran-by", "überlauf"}, corpus.Planted...) {
		commands = append(commands, "history search --json --role tool "+word)
	}
	for _, session := range machine.Decode[[]machine.Object](t, u.runEarlier(t, "", "history", "list", "--limit", "0", "--json")) {
		commands = append(commands, fmt.Sprint("history show --json ", session["id"]))
	}
	answers := map[string]any{}
	for _, command := range commands {
		answers[command] = withoutOpinions(decoded(u.runEarlier(t, "", strings.Split(command, " ")...)))
	}
	return answers
}

// killUpgrades kills each attempt a little later than the one before, until one is done.
func (u earlierUser) killUpgrades(t *testing.T, delay time.Duration) (kills int) {
	for ; ; delay += delay / 8 {
		cmd := u.Command(machine.Paddock, "history", "sync")
		require.NoError(t, cmd.Start())
		timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		timer.Stop()
		if cmd.ProcessState.Exited() {
			require.NoError(t, err)
			return kills
		}
		kills++
	}
}

func (r release) testUpgrade(t *testing.T) {
	u := earlierUser{Machine: machine.New(t), command: filepath.Join(t.TempDir(), "paddock"), sessions: map[string]string{}}
	develop(t, r.dir, nil, "go", "build", "-o", u.command)
	keyring := u.StartKeyring(t)
	u.fill(t)
	answers, keys := u.answers(t), keyring.Entries()
	data, before := filepath.Join(u.Home, dataFolder), t.TempDir()
	require.NoError(t, os.CopyFS(before, os.DirFS(data)))

	for round := range 4 {
		require.NoError(t, os.RemoveAll(data))
		require.NoError(t, os.CopyFS(data, os.DirFS(before)))
		if round > 0 {
			require.Positive(t, u.killUpgrades(t, time.Duration(round)*5*time.Millisecond))
		}
		u.Run(t, "history", "sync")
		for command, want := range answers {
			requireWithin(t, fmt.Sprintf("round %d: %s: $", round, command), want, answer(t, u.Machine, command))
		}
		u.Run(t, "history", "check")
		require.Subset(t, keyring.Entries(), keys)
	}

	t.Run("the copy from before the upgrade opens in the earlier release", func(t *testing.T) {
		back := earlierUser{Machine: new(*u.Machine), command: u.command}
		folder := t.TempDir()
		back.Env = proc.Layer(u.Env, map[string]*string{"PADDOCK_HOME": &folder})
		require.NoError(t, os.Rename(filepath.Join(data, "paddock.db.format-2"), filepath.Join(folder, "paddock.db")))
		require.Equal(t, answers, back.answers(t))
	})
	t.Run("keys and sessions can be used", func(t *testing.T) {
		require.Equal(t, fmt.Sprintln(len(shortKey), len(longKey)), u.Run(t, "run", "keyed", "echo ${#SHORT_KEY} ${#LONG_KEY}"))
		for agent, id := range u.sessions {
			require.Equal(t, "Back.\n", u.Run(t, "run", agent, "--resume", id, "[[say Back.]]"))
			require.Contains(t, u.LastRequest(t), "ran-by-"+agent)
		}
	})
}
