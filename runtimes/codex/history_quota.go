package codex

import (
	"bytes"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

var _ transcript.QuotaReader = history{}

// loggedLimits is a rollout's token_count line, as far as it is about the subscription.
type loggedLimits struct {
	Timestamp time.Time `json:"timestamp"`
	Payload   struct {
		Type   string `json:"type"`
		Limits struct {
			ID        string        `json:"limit_id"`
			Primary   *loggedWindow `json:"primary"`
			Secondary *loggedWindow `json:"secondary"`
		} `json:"rate_limits"`
	} `json:"payload"`
}

type loggedWindow struct {
	UsedPercent float64 `json:"used_percent"`
	Minutes     int     `json:"window_minutes"`
	ResetsAt    int64   `json:"resets_at"`
}

// QuotaIn leaves out the limits that single models have besides the account's.
func (history) QuotaIn(line []byte) (windows []transcript.QuotaWindow) {
	if !bytes.Contains(line, []byte(`"window_minutes"`)) {
		return nil
	}
	entry, err := transcript.Decode[loggedLimits](line)
	limits := entry.Payload.Limits
	if err != nil || entry.Payload.Type != "token_count" || limits.ID != "" && limits.ID != "codex" {
		return nil
	}
	for _, logged := range []*loggedWindow{limits.Primary, limits.Secondary} {
		if logged == nil || logged.Minutes <= 0 {
			continue
		}
		window := transcript.QuotaWindow{
			Minutes: logged.Minutes, UsedPercent: logged.UsedPercent, SeenAt: entry.Timestamp,
		}
		if logged.ResetsAt > 0 {
			window.ResetsAt = time.Unix(logged.ResetsAt, 0)
		}
		windows = append(windows, window)
	}
	return windows
}
