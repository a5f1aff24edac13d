package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// shownTexts returns the texts of a session's messages that stand, and of those that were undone.
func shownTexts(t *testing.T, m *machine.Machine, id string) (kept, undone []string) {
	shown := machine.Decode[struct{ Messages []object }](t, m.Run(t, "history", "show", id, "--json"))
	for _, message := range shown.Messages {
		if message["undone"] == true {
			undone = append(undone, message["text"].(string))
		} else {
			kept = append(kept, message["text"].(string))
		}
	}
	return kept, undone
}

func TestClaudeCodesOwnCostRewindAndSideFileAreImported(t *testing.T) {
	m := machine.New(t)
	claude := func(prompt string, args ...string) object {
		args = append([]string{"-p", prompt, "--output-format", "json", "--allowedTools", "Bash,Agent"}, args...)
		output, err := m.Command(filepath.Join(m.Bin, "claude"), args...).Output()
		require.NoError(t, err)
		return machine.Decode[object](t, string(output))
	}
	first := claude("[[say one]]")
	id := first["session_id"].(string)
	paths, _ := filepath.Glob(filepath.Join(m.Home, ".claude", "projects", "*", id+".jsonl"))
	content, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	var answer string
	for line := range strings.Lines(string(content)) {
		if entry := machine.Decode[object](t, line); entry["type"] == "assistant" {
			answer = entry["uuid"].(string)
		}
	}
	shownTexts(t, m, "claude:"+id) // Once the session is known, "history show" must still take in what is new.
	claude("[[say two]]", "--resume", id)
	claude("[[sh seq 1 20000]]", "--resume", id, "--resume-session-at", answer)
	kept, undone := shownTexts(t, m, "claude:"+id)
	require.Equal(t, []string{"[[say two]]", "two"}, undone)
	require.Contains(t, strings.Join(kept, "\n"), "\n19999\n20000")

	result(t, m, "claude", "[[say by Paddock]]", "--resume", "claude:"+id)
	const subagent = `[[tool Agent {"description":"d","prompt":"hi","run_in_background":false}]]`
	fork := claude(subagent, "--resume", id, "--fork-session")
	for _, m := range []*machine.Machine{m, withOwnStore(t, m)} {
		total := machine.Decode[struct{ Total object }](t, m.Run(t, "usage", "--json")).Total
		require.InDelta(t, fork["total_cost_usd"], total["costUsd"], 1e-9)
		require.Equal(t, "reported", total["costSource"])
		require.Zero(t, total["unpricedTokens"])
	}
}

// appServer starts Codex's, and returns a function that calls it. A turn is waited for.
func appServer(t *testing.T, m *machine.Machine) (call func(method string, params object) object, stop func()) {
	cmd := m.Command(filepath.Join(m.Bin, "codex"), "app-server")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	require.NoError(t, cmd.Start())
	stop = func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	decoder := json.NewDecoder(stdout)
	call = func(method string, params object) object {
		require.NoError(t, json.NewEncoder(stdin).Encode(object{"id": method, "method": method, "params": params}))
		for {
			var message struct {
				ID, Method            any
				Result, Params, Error object
			}
			require.NoError(t, decoder.Decode(&message))
			require.Nil(t, message.Error)
			if method != "turn/start" && message.ID == method {
				return message.Result
			}
			if message.Method == "turn/completed" {
				return message.Params
			}
		}
	}
	call("initialize", object{
		"clientInfo": object{"name": "test", "version": "1"}, "capabilities": object{"experimentalApi": true},
	})
	return call, stop
}

func TestCodexsRevertAndMigrationLoseAndDoubleNothing(t *testing.T) {
	m := machine.New(t)
	call, stop := appServer(t, m)
	start := func(mode string) string {
		params := object{"historyMode": mode, "approvalPolicy": "never", "sandbox": "danger-full-access"}
		return call("thread/start", params)["thread"].(object)["id"].(string)
	}
	turn := func(thread, text string) any {
		params := object{"threadId": thread, "input": []object{{"type": "text", "text": text}}}
		return call("turn/start", params)["turn"].(object)["id"]
	}
	reverted, older := start("paginated"), start("legacy")
	turn(reverted, "[[say one]]")
	for _, prompt := range []string{"[[say two]]", "[[say three]]"} {
		call("thread/revert", object{"threadId": reverted, "beforeTurnId": turn(reverted, prompt)})
	}
	turn(reverted, "[[say four]]")
	turn(older, "[[sh echo $((6*7))zebra]]")
	turn(older, "[[think]]")
	stop()

	kept, undone := shownTexts(t, m, "codex:"+reverted)
	require.Equal(t, []string{"[[say one]]", "one", "[[say four]]", "four"}, kept)
	require.Equal(t, []string{"[[say two]]", "two", "[[say three]]", "three"}, undone)
	require.Contains(t, m.Run(t, "history", "list"), "[[say one]]")

	before, _ := shownTexts(t, m, "codex:"+older)
	require.Contains(t, strings.Join(before, "\n"), "42zebra")
	tokens := tokensBy(t, m, "session")
	output, err := m.Command(filepath.Join(m.Bin, "codex"), "migrate-rollouts", "--apply").Output()
	require.NoError(t, err)
	require.Contains(t, string(output), " 1 migrated")
	for _, m := range []*machine.Machine{m, withOwnStore(t, m)} {
		after, _ := shownTexts(t, m, "codex:"+older)
		require.Equal(t, before, after)
		require.Equal(t, tokens, tokensBy(t, m, "session"))
	}
}

func TestACodexForkFromAnEarlierTurnLeavesTheLaterOnesBehind(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	call, stop := appServer(t, m)
	idOf := func(result object, key string) string { return result[key].(object)["id"].(string) }
	turn := func(thread, text string) string {
		return idOf(call("turn/start", object{"threadId": thread, "input": []object{{"type": "text", "text": text}}}), "turn")
	}
	parent := idOf(call("thread/start", object{"historyMode": "paginated"}), "thread")
	first := turn(parent, "[[say one]]")
	turn(parent, "[[say two]]")
	fork := idOf(call("thread/fork", object{"threadId": parent, "lastTurnId": first}), "thread")
	turn(fork, "[[say three]]")
	stop()

	_, undone := shownTexts(t, m, "codex:"+parent)
	require.Empty(t, undone)
	for range 2 {
		kept, _ := shownTexts(t, m, "codex:"+fork)
		require.Equal(t, []string{"[[say one]]", "one", "[[say three]]", "three"}, kept)
		require.NotContains(t, m.Run(t, "history", "digest", "codex:"+fork), "two")
		m.Try(t, "history", "delete", "codex:"+parent)
	}
}
