package store

import (
	"context"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A QuotaWindow is the latest that was seen of one limit of a subscription.
type QuotaWindow struct {
	Runtime string
	// Account is empty for the agent's default one.
	Account string
	transcript.QuotaWindow
}

const quotaColumns = `runtime, account, minutes, used_percent, resets_at, seen_at`

func quotaFields(q *QuotaWindow) []any {
	return []any{&q.Runtime, &q.Account, &q.Minutes, &q.UsedPercent, optionalMillis{&q.ResetsAt}, millis{&q.SeenAt}}
}

// Quotas returns the windows of this machine's agents, by runtime, account and length.
func (s *Store) Quotas(ctx context.Context) ([]QuotaWindow, error) {
	windows, err := query(ctx, s.db, quotaFields,
		`SELECT `+quotaColumns+` FROM quotas WHERE machine = '' ORDER BY runtime, account, minutes`)
	return windows, during("read the quotas", err)
}

func (s *script) noteQuota(machine string, q QuotaWindow) {
	var resetsAt int64
	if !q.ResetsAt.IsZero() {
		resetsAt = q.ResetsAt.UnixMilli()
	}
	s.exec(`INSERT INTO quotas VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
		ON CONFLICT DO UPDATE SET used_percent = ?5, resets_at = ?6, seen_at = ?7 WHERE seen_at <= ?7`,
		machine, q.Runtime, q.Account, q.Minutes, q.UsedPercent, resetsAt, q.SeenAt.UnixMilli())
}
