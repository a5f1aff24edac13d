package gemini

import (
	"net/http"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zones for Go to read.

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

var (
	retry = lazyregexp.New(`(?s)^\[Retry (\d+)/(\d+)\] (.*)\. Retrying in (\d+s)\.\.\.$`)
	// statusCode finds the status in a name for the failure, or in the provider's whole response.
	statusCode  = lazyregexp.New(`(?:^HTTP_|\bcode\\*":\s*)(\d{3})\b`)
	interrupted = lazyregexp.New(`^_\[Stream interrupted\. .*\]_$`)
)

// aside picks out what Gemini CLI says in the model's voice.
func aside(text string) (runtimes.Notice, bool) {
	if interrupted().MatchString(text) {
		return agent.Retry(agentcli.Retry{Cause: "connection lost"}), true
	}
	found := retry().FindStringSubmatch(text)
	if found == nil {
		return runtimes.Notice{}, strings.HasPrefix(text, "[MODE_UPDATE] ")
	}
	var r agentcli.Retry
	r.Attempt, _ = strconv.Atoi(found[1])
	r.Attempts, _ = strconv.Atoi(found[2])
	r.Wait, _ = time.ParseDuration(found[4])
	switch cause := found[3]; cause {
	case "QUOTA_EXCEEDED": // That is its name for any 429.
		r.Status = http.StatusTooManyRequests
	case "SERVER_ERROR":
		r.Status = http.StatusInternalServerError
	case "FETCH_FAILED":
		r.Cause = "fetch failed"
	default:
		if status := statusCode().FindStringSubmatch(cause); status != nil {
			r.Status, _ = strconv.Atoi(status[1])
		}
		r.Cause = cause
	}
	return agent.Retry(r), true
}

// dailyReset returns the next midnight in California, when Google resets a daily quota.
func dailyReset(message string, now time.Time) *time.Time {
	pacific, err := time.LoadLocation("America/Los_Angeles")
	if err != nil || !strings.Contains(message, "daily quota") {
		return nil
	}
	year, month, day := now.In(pacific).Date()
	return new(time.Date(year, month, day+1, 0, 0, 0, 0, pacific).UTC())
}
