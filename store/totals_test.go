package store

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/usage"
)

// A costedSession writes what Claude Code does, for a model that has no price. A token costs a cent.
type costedSession struct {
	id, content string
	clock       *time.Time
	since       int64
	counted     int
}

func (s *costedSession) requestLine(tokens int) string {
	*s.clock = s.clock.Add(time.Second)
	s.counted += tokens
	return encoded(object{"type": "assistant", "uuid": s.clock.String(), "timestamp": s.clock, "message": object{
		"id": fmt.Sprintf("msg_%024d", s.clock.Unix()), "model": "new-model", "content": "Done",
		"usage": object{"input_tokens": tokens},
	}}) + "\n"
}

func (s *costedSession) request(tokens int) { s.content += s.requestLine(tokens) }

func (s *costedSession) totalLine() string {
	cost := float64(s.counted) / 100
	return encoded(object{"type": "cost-state", "startTime": s.since, "totalCostUSD": cost, "modelUsage": object{
		"new-model[1m]": object{"inputTokens": s.counted, "costUSD": cost},
	}}) + "\n"
}

func newCostedSession() *costedSession {
	clock := time.Date(2026, 9, 1, 10, 0, 0, 0, time.Local)
	return &costedSession{id: "s", clock: &clock, since: clock.UnixMilli()}
}

func TestRunningTotalsAreCountedOnceThroughResumesAndForks(t *testing.T) {
	for seed := range uint64(6) {
		r, h := rand.New(rand.NewPCG(seed, 0)), newHome(t)
		sessions := []*costedSession{newCostedSession()}
		files, want := map[string]string{}, map[string]int{}
		for step := range 12 {
			s := sessions[r.IntN(len(sessions))]
			if step > 0 && r.IntN(3) == 0 {
				fork := *s
				fork.id = fmt.Sprint("fork", step)
				s, files[fork.id] = &fork, fork.content
				sessions = append(sessions, s)
			} else if r.IntN(4) == 0 { // A resume that counts anew.
				s.since, s.counted = s.clock.UnixMilli()+1, 0
			}
			before := s.counted
			line := s.requestLine(1 + r.IntN(100))
			s.content += line
			if r.IntN(2) == 0 {
				h.put(fmt.Sprintf(".claude/projects/p/%s/subagents/agent-%d.jsonl", s.id, step), s.requestLine(1+r.IntN(100)))
			}
			s.counted += r.IntN(2) * 7 // A side call.
			files[s.id] += line + s.totalLine()
			want[s.id] += s.counted - before
			h.put(claudeFile(s.id), files[s.id])
			h.sync()
		}
		for id, tokens := range want {
			usage := h.usageOf("claude:" + id)
			require.EqualValues(t, tokens, usage.Tokens(), "seed %d, %s", seed, id)
			require.InDelta(t, float64(tokens)/100, *usage.CostUSD, 1e-9, "seed %d, %s", seed, id)
			require.Equal(t, runtimes.CostReported, usage.CostSource)
			require.False(t, usage.CostPartial)
		}
	}
}

func TestACostThatLeavesRequestsOutIsPartial(t *testing.T) {
	h, s := newHome(t), newCostedSession()
	s.request(100)
	s.content += s.totalLine()
	s.request(30) // Its process is killed, and the next starts from the last total.
	s.counted -= 30
	h.put(claudeFile("s"), s.content)
	h.sync()
	require.True(t, h.usageOf(h.list()[0].ID).CostPartial)

	s.request(50)
	h.put(claudeFile("s"), s.content+s.totalLine())
	h.sync()
	require.InDelta(t, 1.5, *h.spent().CostUSD, 1e-9)
	require.EqualValues(t, 30, h.spent().UnpricedTokens)
	require.True(t, h.spent().CostPartial)
}

func TestADaysShareOfATotalIsAnEstimate(t *testing.T) {
	h, s := newHome(t), newCostedSession()
	s.request(100)
	*s.clock = s.clock.AddDate(0, 0, 1)
	s.request(300)
	h.put(claudeFile("s"), s.content+s.totalLine())
	h.sync()
	report := h.report(by(usage.ByDay))
	require.Equal(t, runtimes.CostReported, report.Total.CostSource)
	require.Equal(t, runtimes.CostEstimated, report.Rows[1].CostSource)
	require.InDelta(t, 3, *report.Rows[1].CostUSD, 1e-9)
}

func TestARunThatIsCutOffAfterAPricedTurnHasAPartialCost(t *testing.T) {
	h := newHome(t)
	unpriced := runtimes.Usage{InputTokens: 10}
	priced := runtimes.Usage{InputTokens: 10, CostUSD: new(1.0), CostSource: runtimes.CostReported}
	for id, events := range map[string][]runtimes.Body{"whole": {unpriced, priced}, "cut": {priced, unpriced}} {
		record(t, h.Store, runtimes.RunStart{SessionID: id}, events...)
		runs, err := h.Runs(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, id == "cut", runs[0].Usage.CostPartial)
		require.Equal(t, id == "cut", h.usageOf(id).CostPartial)
	}
}

func TestADeletedParentsCostDoesNotReturnInItsForks(t *testing.T) {
	h, s := newHome(t), newCostedSession()
	s.request(100)
	h.put(claudeFile("s"), s.content+s.totalLine())
	for _, id := range []string{"a", "b"} {
		fork := *s
		fork.request(10)
		h.put(claudeFile(id), fork.content+fork.totalLine())
	}
	h.sync()
	require.NoError(t, h.Delete(t.Context(), "claude:s"))
	require.EqualValues(t, 20, h.spent().Tokens())
}
