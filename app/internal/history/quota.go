package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// nearLimit is the percentage from which a window gets a warning.
const nearLimit = 80

// A Quota is what an agent last said of a subscription's usage limits.
type Quota struct {
	Runtime string `json:"runtime"`
	// Account is empty for the agent's default one.
	Account string `json:"account"`
	// SeenAt is the time of the newest window.
	SeenAt time.Time `json:"seenAt"`
	// Windows has the shortest first.
	Windows []QuotaUse `json:"windows"`
}

// A QuotaUse says how much of one window, such as five hours or a week, is used.
type QuotaUse struct {
	Minutes int `json:"minutes"`
	// UsedPercent is from 0 to 100. It is nil once the window has been reset, since the
	// subscription may have been used elsewhere since.
	UsedPercent *float64 `json:"usedPercent"`
	// ResetsAt is nil where it is unknown or has passed.
	ResetsAt *time.Time `json:"resetsAt"`
	SeenAt   time.Time  `json:"seenAt"`
	// NearLimit asks a face to warn.
	NearLimit bool `json:"nearLimit"`
}

type account struct{ runtime, name string }

// Quotas returns what runs and the agents' own transcripts last said, for one runtime or for
// all if that is "". It imports nothing and takes no lock, so a status bar can ask often.
func (h History) Quotas(ctx context.Context, runtime string) ([]Quota, error) {
	if runtime != "" {
		var err error
		if runtime, err = h.runtimeID(runtime); err != nil {
			return nil, err
		}
	}
	seen, err := h.seenWindows(ctx, runtime)
	if err != nil {
		return nil, err
	}
	accounts := slices.SortedFunc(maps.Keys(seen), func(a, b account) int {
		return cmp.Or(cmp.Compare(a.runtime, b.runtime), cmp.Compare(a.name, b.name))
	})
	return viewsOf(accounts, func(a account) Quota { return quotaOf(a, seen[a], time.Now()) }), nil
}

func (h History) seenWindows(ctx context.Context, runtime string) (map[account][]transcript.QuotaWindow, error) {
	isWanted := func(id string) bool { return runtime == "" || id == runtime }
	seen := map[account][]transcript.QuotaWindow{}
	stored, err := h.store.Quotas(ctx)
	if err != nil {
		return nil, err
	}
	for _, window := range stored {
		if isWanted(window.Runtime) {
			a := account{runtime: window.Runtime, name: window.Account}
			seen[a] = append(seen[a], window.QuotaWindow)
		}
	}
	choice, choiceErr := h.choice(ctx)
	places, accountsErr := h.accountPlaces(ctx)
	// An added home is left out, since it may be anybody's.
	places = append(places, transcript.Place{Environ: os.Environ()})
	for _, agent := range h.agents {
		reader, hasQuota := agent.Reader.(transcript.QuotaReader)
		if !hasQuota || !isWanted(agent.ID) || slices.Contains(choice.Runtimes, agent.ID) {
			continue
		}
		for _, place := range agent.Among(places) {
			if windows := transcript.LatestQuota(reader, place); len(windows) > 0 {
				a := account{runtime: agent.ID, name: place.Account}
				seen[a] = append(seen[a], windows...)
			}
		}
	}
	return seen, errors.Join(choiceErr, accountsErr)
}

func quotaOf(a account, windows []transcript.QuotaWindow, now time.Time) Quota {
	quota := Quota{Runtime: a.runtime, Account: a.name}
	for _, window := range transcript.Newest(windows) {
		quota.Windows = append(quota.Windows, useOf(window, now))
		if window.SeenAt.After(quota.SeenAt) {
			quota.SeenAt = window.SeenAt.UTC()
		}
	}
	return quota
}

func useOf(window transcript.QuotaWindow, now time.Time) QuotaUse {
	use := QuotaUse{Minutes: window.Minutes, SeenAt: window.SeenAt.UTC()}
	end := window.ResetsAt
	if end.IsZero() { // It has been reset by then at the latest.
		end = window.SeenAt.Add(time.Duration(window.Minutes) * time.Minute)
	}
	if !now.Before(end) {
		return use
	}
	use.UsedPercent = new(min(max(window.UsedPercent, 0), 100))
	use.NearLimit = window.UsedPercent >= nearLimit
	if !window.ResetsAt.IsZero() {
		use.ResetsAt = new(window.ResetsAt.UTC())
	}
	return use
}
