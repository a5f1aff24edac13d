package modelserver

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// An api is one of the providers' protocols.
type api int

const (
	anthropicAPI api = iota
	responsesAPI
	chatAPI
	geminiAPI
)

// A Quota is how much of a subscription's two windows is used, in percent.
type Quota struct{ FiveHours, Week float64 }

// A limit is a [[spent]] or [[limited]] marker.
type limit struct {
	spent  bool
	number int
	tag    string
}

type limitState struct {
	resetsAt time.Time
	refusals int
}

func newLimit(marker, arg string) *limit {
	digits, tag, _ := strings.Cut(arg, " ")
	number, _ := strconv.Atoi(digits)
	return &limit{spent: marker == "spent", number: number, tag: tag}
}

// refused sets the reply's headers, and reports whether it has answered with an error.
func (s *Server) refused(w http.ResponseWriter, reply Reply, protocol api) bool {
	if reply.Quota != nil {
		reportQuota(w.Header(), *reply.Quota, time.Now().Add(2*time.Hour))
	}
	if reply.Status != 0 {
		refuse(w, reply.Status)
		return true
	}
	if reply.limit == nil {
		return false
	}
	resetsAt, holds := s.meet(*reply.limit)
	switch {
	case holds && reply.limit.spent:
		refuseSpent(w, protocol, resetsAt)
	case holds:
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests)
	}
	return holds
}

// meet counts a call against a limit, and reports whether the limit still holds.
func (s *Server) meet(l limit) (resetsAt time.Time, holds bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.limits[l]
	if state == nil {
		// Headers have whole seconds.
		state = &limitState{resetsAt: time.Now().Truncate(time.Second).Add(time.Duration(l.number+1) * time.Second)}
		s.limits[l] = state
	}
	if l.spent {
		return state.resetsAt, time.Now().Before(state.resetsAt)
	}
	state.refusals++
	return time.Time{}, state.refusals <= l.number
}

// reportQuota sets the headers of both Anthropic and OpenAI. The week resets in three days.
func reportQuota(header http.Header, quota Quota, resetsAt time.Time) {
	status := func(percent float64) string {
		switch {
		case percent >= 100:
			return "rejected"
		case percent >= 90:
			return "allowed_warning"
		default:
			return "allowed"
		}
	}
	const unified = "anthropic-ratelimit-unified-"
	header.Set(unified+"status", status(max(quota.FiveHours, quota.Week)))
	header.Set(unified+"reset", fmt.Sprint(resetsAt.Unix()))
	header.Set(unified+"representative-claim", "five_hour")
	for _, window := range []struct {
		anthropic, codex string
		minutes          int
		percent          float64
		resetsAt         time.Time
	}{
		{anthropic: "5h-", codex: "primary-", minutes: 5 * 60, percent: quota.FiveHours, resetsAt: resetsAt},
		{
			anthropic: "7d-", codex: "secondary-", minutes: 7 * 24 * 60, percent: quota.Week,
			resetsAt: resetsAt.Add(72 * time.Hour),
		},
	} {
		reset := fmt.Sprint(window.resetsAt.Unix())
		header.Set(unified+window.anthropic+"utilization", fmt.Sprint(window.percent/100))
		header.Set(unified+window.anthropic+"reset", reset)
		header.Set(unified+window.anthropic+"status", status(window.percent))
		header.Set("x-codex-"+window.codex+"used-percent", fmt.Sprint(window.percent))
		header.Set("x-codex-"+window.codex+"window-minutes", fmt.Sprint(window.minutes))
		header.Set("x-codex-"+window.codex+"reset-at", reset)
	}
}

func refuseSpent(w http.ResponseWriter, protocol api, resetsAt time.Time) {
	wait := int(math.Ceil(time.Until(resetsAt).Seconds()))
	failure := object{"message": "The usage limit has been reached"}
	switch protocol {
	case anthropicAPI:
		reportQuota(w.Header(), Quota{FiveHours: 100, Week: 40}, resetsAt)
		failure["type"] = "rate_limit_error"
	case responsesAPI:
		reportQuota(w.Header(), Quota{FiveHours: 100, Week: 40}, resetsAt)
		failure["type"] = "usage_limit_reached"
		failure["plan_type"] = "plus"
		failure["resets_at"] = resetsAt.Unix()
	case chatAPI:
		failure["type"] = "insufficient_quota"
		failure["code"] = "insufficient_quota"
	case geminiAPI:
		failure["code"] = http.StatusTooManyRequests
		failure["status"] = "RESOURCE_EXHAUSTED"
		violation := object{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
		failure["details"] = []object{
			{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{violation}},
			{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprint(wait, "s")},
		}
	}
	w.Header().Set("Retry-After", strconv.Itoa(wait))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusTooManyRequests)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": failure})
}
