package provider

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

const maxErrorBody = 64 << 10

// A StatusError is a server's refusal of a call, before or during its reply.
type StatusError struct {
	// Status is 0 where an error in a stream has none.
	Status  int
	Message string
	// Reason is the provider's code, such as "insufficient_quota".
	Reason string
	// RetryAfter is nil unless the server said when to come back.
	RetryAfter *time.Duration
}

func (e *StatusError) Error() string { return e.Message }

var badKey = lazyregexp.New(
	`(?i)(invalid|incorrect|missing|expired|revoked|wrong|bad|no)[ _](x-)?(api[ _-]?)?(key|token)|` +
		`(key|token)[^.]{0,30}\b(invalid|not valid|expired|revoked|leaked|suspended)|unregistered callers|` +
		`not authenticated|authentication (failed|error)`)

// RejectsKey reports whether the key is at fault. Gemini says so with status 400. A 403
// more often means a model, a country or a network that is not allowed.
func (e *StatusError) RejectsKey() bool {
	if e.Status == http.StatusForbidden {
		return badKey().MatchString(e.Reason + ". " + e.Message)
	}
	return e.Status == http.StatusUnauthorized || e.Reason == "API_KEY_INVALID"
}

// Temporary reports whether the same call may succeed soon.
func (e *StatusError) Temporary() bool {
	return e.Status == http.StatusRequestTimeout || e.Status >= http.StatusInternalServerError ||
		e.Status == http.StatusTooManyRequests && e.Reason != "insufficient_quota"
}

// statusOf has the status for an error's type or code, which is all that a stream gives.
var statusOf = map[string]int{
	"authentication_error": 401, "permission_error": 403, "rate_limit_error": 429, "rate_limit_exceeded": 429,
	"insufficient_quota": 429, "api_error": 500, "server_error": 500, "server_is_overloaded": 503,
	"overloaded_error": 529,
}

// ParseError reads an error in the form of any provider. Status is 0 for one that
// came in a stream.
func ParseError(status int, body []byte) *StatusError {
	var outer struct {
		Error   json.RawMessage
		Message string
	}
	var inner struct {
		Message, Type string
		Code          any
		Details       []struct{ Reason, RetryDelay string }
	}
	// A field of another type is skipped, and the rest is still read.
	_ = json.Unmarshal(body, &outer)
	if json.Unmarshal(outer.Error, &inner.Message) != nil {
		_ = json.Unmarshal(outer.Error, &inner)
	}
	number, _ := inner.Code.(float64)
	word, _ := inner.Code.(string)
	e := &StatusError{Status: cmp.Or(status, int(number), statusOf[inner.Type], statusOf[word]), Reason: word}
	for _, detail := range inner.Details {
		e.Reason = cmp.Or(e.Reason, detail.Reason)
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			e.RetryAfter = &delay
		}
	}
	text := strings.TrimSpace(string(body))
	if strings.HasPrefix(text, "<") || len(body) >= maxErrorBody {
		text = "" // A page is no message, and a cut could split a secret.
	}
	e.Message = cmp.Or(inner.Message, outer.Message, text, http.StatusText(e.Status), "no reason given")
	return e
}

func readStatusError(response *http.Response) *StatusError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	e := ParseError(response.StatusCode, body)
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		e.RetryAfter = new(time.Duration(min(seconds, 1e9) * float64(time.Second)))
	} else if when, err := http.ParseTime(header); err == nil {
		e.RetryAfter = new(max(0, time.Until(when)))
	}
	return e
}
