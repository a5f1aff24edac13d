package apicall

import (
	"errors"
	"time"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

const (
	maxAttempts  = 3
	firstBackoff = 500 * time.Millisecond
	// A server that asks for a longer wait is not tried again: sooner is futile.
	maxRetryAfter = time.Minute
)

// retryDelay says whether another attempt follows this one, and after how long.
func retryDelay(err error, attempt int) (time.Duration, bool) {
	if attempt >= maxAttempts {
		return 0, false
	}
	backoff := firstBackoff << (attempt - 1)
	if refusal, ok := errors.AsType[*provider.StatusError](err); ok {
		if refusal.RetryAfter != nil {
			backoff = *refusal.RetryAfter
		}
		return backoff, refusal.Temporary() && backoff <= maxRetryAfter
	}
	return backoff, provider.IsNetworkFailure(err)
}
