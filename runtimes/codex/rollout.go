package codex

import (
	"bytes"
	"cmp"
	"os"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// rollout is what a thread's transcript says of its last turn.
type rollout struct {
	model string
	total execTokens
	// lastPrompt is the time of the user's last message.
	lastPrompt string
	context    runtimes.Context
	// quota was last reported at the time quotaSeen.
	quota     []runtimes.QuotaWindow
	quotaSeen string
}

// rolloutPath returns "" for a thread that has no transcript.
func rolloutPath(setup runtimes.Setup, threadID string) string {
	if threadID == "" {
		return ""
	}
	reverted, _ := transcript.Files(transcript.Pattern{
		Dir: configDir(setup), Glob: "sessions/*/*/*/rollout-*-" + threadID + "_*.jsonl",
	})
	if n := len(reverted); n > 0 {
		return reverted[n-1].Path // Names begin with the time.
	}
	return agentcli.SavedFile(configDir(setup), "sessions/*/*/*/rollout-*-"+threadID+".jsonl")
}

// readRollout returns nothing where there is no file.
func readRollout(path string) (r rollout) {
	file, err := os.Open(path)
	if err != nil {
		return r
	}
	defer file.Close()
	for data := range lines.All(file, lines.Limit) {
		head := data[:min(len(data), 300)]
		if bytes.Contains(head, []byte(`"UserMessage"`)) || bytes.Contains(head, []byte(`"user_message"`)) {
			r.lastPrompt = agentcli.As[struct{ Timestamp string }](data).Timestamp
		}
		if !bytes.Contains(head, []byte(`"turn_context"`)) && !bytes.Contains(head, []byte(`"token_count"`)) {
			continue
		}
		line, _ := transcript.Decode[record](data)
		info := line.Payload.Info
		r.model = cmp.Or(line.Payload.Model, r.model)
		r.total = cmp.Or(info.Total, r.total)
		fill := runtimes.Context{UsedTokens: info.Last.Input + info.Last.Output, MaxTokens: info.Window}
		r.context = cmp.Or(fill, r.context)
		if windows := line.Payload.Limits.live().mergeInto(nil); len(windows) > 0 {
			r.quota, r.quotaSeen = windows, line.Timestamp
		}
	}
	return r
}
