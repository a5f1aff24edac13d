package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A Score sums up one agent's entries in a repository.
type Score struct {
	// Target is the saved agent or the runtime, with the model if one was asked for.
	Target string `json:"target"`
	Trials int    `json:"trials"`
	// Checked counts the trials that a check judged. Passed counts those that it accepted, of
	// which FirstTry needed no retry.
	Checked  int `json:"checked"`
	Passed   int `json:"passed"`
	FirstTry int `json:"firstTry"`
	// TestsChanged counts the trials that passed with tests that they had changed, and were not
	// picked. Such a pass proves nothing, so they are not among the Checked.
	TestsChanged int `json:"testsChanged"`
	Picked       int `json:"picked"`
	// PassRate is nil where Checked is 0.
	PassRate         *Interval `json:"passRate"`
	MedianDurationMS int64     `json:"medianDurationMs"`
	// MedianCostUSD is that of the Priced trials, whose whole cost is known. It is nil without one.
	MedianCostUSD *float64 `json:"medianCostUsd"`
	Priced        int      `json:"priced"`
	// CostEstimated is set if any of those costs is an estimate.
	CostEstimated bool `json:"costEstimated"`
}

// An Interval holds a rate, from 0 to 1, with 95% confidence.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Scoreboard adds up the comparisons of a folder's repository. The best-proven pass rate comes first.
func (c Comparisons) Scoreboard(ctx context.Context, dir string) ([]Score, error) {
	comparisons, err := c.read(ctx, store.ComparisonFilter{Root: rootOf(dir)})
	return scoreboard(comparisons), err
}

func scoreboard(comparisons []Comparison) []Score {
	trials := map[string][]Entry{}
	for _, comparison := range comparisons {
		for _, entry := range comparison.Entries {
			if entry.isTrial() {
				target := Target{Name: cmp.Or(entry.Agent, entry.Runtime), Model: entry.Model, Machine: entry.Machine}
				trials[target.String()] = append(trials[target.String()], entry)
			}
		}
	}
	scores := []Score{}
	for target, entries := range trials {
		scores = append(scores, scoreOf(target, entries))
	}
	low := func(s Score) float64 { return cmp.Or(s.PassRate, &Interval{Low: -1}).Low }
	slices.SortFunc(scores, func(a, b Score) int {
		return cmp.Or(cmp.Compare(low(b), low(a)), b.Picked-a.Picked, cmp.Compare(a.Target, b.Target))
	})
	return scores
}

// isTrial leaves out what says nothing of the agent's work: an entry that was stopped, that
// could not start or sign in, or that met its provider's limit.
func (e Entry) isTrial() bool {
	switch e.Status {
	case runtimes.StatusCompleted, runtimes.StatusTimeout:
		return true
	case runtimes.StatusFailed:
		excused := []runtimes.ErrorCode{"", runtimes.CodeAuth, runtimes.CodeRateLimit, runtimes.CodeProcessError}
		return !slices.Contains(excused, e.ErrorCode) && !e.LackedPrice()
	default:
		return false
	}
}

// LackedPrice reports whether the entry could not start because its budget needs a price.
func (e Entry) LackedPrice() bool { return e.ErrorCode == runtimes.CodeBudget && e.CostUSD == nil }

func scoreOf(target string, entries []Entry) Score {
	score := Score{Target: target, Trials: len(entries)}
	count := func(counter *int, condition bool) {
		if condition {
			*counter++
		}
	}
	var durations, costs []float64
	for _, entry := range entries {
		switch {
		case entry.Passed() && len(entry.TestsChanged) > 0 && !entry.Picked:
			score.TestsChanged++
		case entry.Passed() && len(entry.FilesChanged) == 0: // The check would have passed without it.
		default:
			count(&score.Checked, entry.Check != nil)
			count(&score.Passed, entry.Passed())
			count(&score.FirstTry, entry.Passed() && entry.Check.Attempts == 1)
		}
		count(&score.Picked, entry.Picked)
		durations = append(durations, float64(entry.DurationMS))
		if entry.CostUSD != nil && !entry.CostPartial {
			costs = append(costs, *entry.CostUSD)
			score.CostEstimated = score.CostEstimated || entry.CostSource == runtimes.CostEstimated
		}
	}
	score.MedianDurationMS = int64(stats.Median(durations))
	score.Priced = len(costs)
	if score.Priced > 0 {
		score.MedianCostUSD = new(stats.Median(costs))
	}
	if score.Checked > 0 {
		score.PassRate = new(wilson(score.Passed, score.Checked))
	}
	return score
}

// wilson returns the Wilson score interval, which stays honest for few trials and for rates of 0 and 1.
func wilson(successes, trials int) Interval {
	const z = 1.96
	n := float64(trials)
	rate := float64(successes) / n
	centre := rate + z*z/(2*n)
	spread := z * math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	bound := func(x float64) float64 { return math.Abs(math.Round(1000*x/(1+z*z/n))) / 1000 }
	return Interval{Low: bound(centre - spread), High: bound(centre + spread)}
}
