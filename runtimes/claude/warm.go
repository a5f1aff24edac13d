package claude

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A process is what is known of a running Claude Code, from one turn to the next.
type process struct {
	sessionID     string
	version       string
	transcript    string
	overridingKey string
	limit         rateLimit
	// backgroundTasks counts the commands and monitors that it still follows.
	backgroundTasks int
	// altered is set once its mode has changed, or one of its own commands may have changed
	// something else. A new process would start without that.
	altered bool
}

// keep leaves the process running for the next turn, if it would do there what a new one does.
func (c *conversation) keep() bool {
	// A budget is for the whole process.
	if !c.turn.WantsWarm() || c.altered || c.backgroundTasks > 0 || c.turn.BudgetUSD > 0 {
		return false
	}
	if filepath.Base(c.transcript) != c.sessionID+".jsonl" {
		c.transcript = transcriptOf(c.turn.Setup, c.sessionID)
	}
	path := c.transcript
	saved, err := os.Stat(path)
	if err != nil {
		return false
	}
	return c.conn.Keep(c.turn, agentcli.Idle{
		Settings: c.settings, State: c.process, Busy: isBusy,
		Transcript: func() string { return additionsTo(path, saved) },
	})
}

// isBusy reports a turn that Claude Code starts by itself, as for a timer or another session's message.
func isBusy(data []byte) bool {
	l := agentcli.As[struct{ Type, Subtype, State string }](data)
	working := l.Subtype == "session_state_changed" && l.State != "idle"
	return working || l.Type == "control_request" || l.Type == "stream_event"
}

// additionsTo returns "" while a transcript has the messages that it had. The waiting
// process itself may still add a title or the like.
func additionsTo(path string, before os.FileInfo) string {
	file, err := os.Open(path)
	if err != nil {
		return "removed"
	}
	defer file.Close()
	now, err := file.Stat()
	if err != nil || !os.SameFile(before, now) || now.Size() < before.Size() {
		return "replaced"
	}
	if now.Size() == before.Size() {
		return ""
	}
	added := io.NewSectionReader(file, before.Size(), now.Size()-before.Size())
	for data, err := range lines.All(added, lines.Limit) {
		var entry struct{ Type string }
		if err != nil || !agentcli.Decode(data, &entry) || entry.Type == "user" || entry.Type == "assistant" {
			return "continued"
		}
	}
	return ""
}

// settingsStamp covers all that Claude Code reads only when it starts.
func settingsStamp(ctx context.Context, turn *runtimes.Turn) string {
	if !turn.WantsWarm() {
		return ""
	}
	home := configDir(turn.Setup)
	// An untrusted folder's settings count too, for their restrictions.
	paths := append(commandSources(turn.Setup, turn.Trusted), projectSettings(turn.Setup)...)
	paths = append(paths, filepath.Join(home, ".credentials.json"))
	for _, dir := range ownFolders(turn.Setup, turn.Trusted) {
		paths = append(paths, within(dir, "CLAUDE.md", "rules", "agents", "output-styles")...)
	}
	if turn.Trusted {
		for dir := range agentcli.Ancestors(turn.Dir) {
			paths = append(paths, within(dir, ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")...)
		}
	}
	return agent.Stamp(ctx, turn, paths...) + stateStamp(turn.Setup)
}

// stateStamp has the servers and the login in .claude.json, which every start rewrites.
func stateStamp(setup runtimes.Setup) string {
	state := readState(setup)
	stamp, _ := json.Marshal([]any{
		state.Servers, state.APIKey, state.Account,
		state.Projects[filepath.ToSlash(setup.Dir)], state.Projects[filepath.ToSlash(repo.Root(setup.Dir))],
	})
	return string(stamp)
}
