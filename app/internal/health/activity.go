package health

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// Activity is how much one account of an agent has been used, as far as the history has it.
type Activity struct {
	// LastUsed is zero if it never was.
	LastUsed time.Time `json:"lastUsed,omitzero"`
	// Week is what it has used since Monday.
	Week usage.Spend `json:"week"`
}

// ActivityOf takes "" for the default account.
func ActivityOf(ctx context.Context, h history.History, runtime, account string) (Activity, error) {
	filter := store.Filter{Runtime: runtime, Account: cmp.Or(account, store.DefaultAccount)}
	newest := filter
	newest.Limit = 1
	sessions, listErr := h.List(ctx, newest)
	if len(sessions) == 0 {
		return Activity{}, listErr
	}
	filter.Since = startOfWeek(time.Now())
	week, err := h.Usage(ctx, filter, usage.ByRuntime)
	return Activity{LastUsed: sessions[0].UpdatedAt, Week: week.Total}, errors.Join(listErr, err)
}

func startOfWeek(now time.Time) time.Time {
	sinceMonday := (int(now.Weekday()) + 6) % 7
	return time.Date(now.Year(), now.Month(), now.Day()-sinceMonday, 0, 0, 0, 0, now.Location())
}
