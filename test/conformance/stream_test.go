package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestUsageIsExactForEachRun(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		session := b.open(runtimes.Options{Model: map[string]string{"codex": "gpt-6.1-sol"}[b.id]})
		for range 2 {
			events, result := b.try(session, runtimes.Input{Text: "[[sh echo hi]]"})
			u := result.Usage
			require.Equal(b, []int64{300, 170, 25}, []int64{u.InputTokens, u.CacheReadTokens, u.OutputTokens})
			require.Equal(b, "Tool finished.", result.Output)
			if b.id == "claude" {
				require.EqualValues(b, 515, result.TokensUsed)
				require.InDelta(b, 0.001834, *result.CostUSD, 1e-9)
			} else {
				require.Equal(b, runtimes.CostEstimated, u.CostSource)
				require.InDelta(b, (300*2+170*0.1+25*10)/1e6, *result.CostUSD, 1e-9)
			}
			if b.name != codexExec.name {
				require.Len(b, runtimetest.Bodies[runtimes.Usage](events), 2)
			}
		}
	})
}

func TestASubagentIsCountedButIsNotTheAnswer(t *testing.T) {
	each(t, []driver{claudeCode, codexServer}, func(b bench) {
		_, result := b.run(runtimes.Options{}, map[string]string{
			"claude": `[[tool Agent {"description":"helper","prompt":"Say hello","subagent_type":"general-purpose"}]]`,
			"codex":  `[[tool collaboration.spawn_agent {"task_name":"helper","message":"Say hello","fork_turns":"none"}]]`,
		}[b.id])
		require.Equal(b, "Tool finished.", result.Output)
		requests := int64(len(b.Model.Requests()))
		require.GreaterOrEqual(b, requests, int64(3))
		require.Equal(b, 2*100+(requests-2)*200, result.Usage.InputTokens, "the first request of each agent has 100")
	})
}

func TestRetriedTextReplacesWhatWasCutOff(t *testing.T) {
	each(t, []driver{claudeCode, codexServer}, func(b bench) {
		events, result := b.try(b.open(runtimes.Options{Env: runtimes.Env{"CLAUDE_CODE_MAX_RETRIES": new("1")}}), runtimes.Input{Text: "[[drop]]"})
		require.Contains(b, noticeCodes(events), runtimes.NoticeRetrying)
		deltas := runtimetest.Bodies[runtimes.TextDelta](events)
		last := deltas[len(deltas)-1]
		require.True(b, last.Replace)
		require.Equal(b, deltas[0].PartID, last.PartID)
		require.Equal(b, 1, strings.Count(result.Output, "Hello"))
	})
}

func TestARateLimitIsNamed(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		_, result := b.try(b.open(runtimes.Options{Env: runtimes.Env{"CLAUDE_CODE_MAX_RETRIES": new("1")}}), runtimes.Input{Text: "[[status 429]]"})
		require.Equal(b, runtimes.CodeRateLimit, result.Error.Code)
		require.Empty(b, result.Output)
	})
}

func TestInputDuringTheFinalTextGetsItsAnswer(t *testing.T) {
	each(t, []driver{claudeCode, codexServer}, func(b bench) {
		run, err := b.open(runtimes.Options{}).Run(b.Context(), runtimes.Input{Text: "[[slow 15]]"})
		require.NoError(b, err)
		for event := range run.Events() {
			if event.Type() == "text_delta" {
				require.NoError(b, run.Send(b.Context(), runtimes.Input{Text: "[[say and this]]"}))
				break
			}
		}
		require.Equal(b, "and this", run.Wait().Output)
	})
}

func TestAnAnswerThatCodexCutsOffForNewInputIsKept(t *testing.T) {
	each(t, []driver{codexServer}, func(b bench) {
		run, err := b.open(runtimes.Options{Model: "gpt-6.3-astra"}).Run(b.Context(), runtimes.Input{Text: "[[slow 600]]"})
		require.NoError(b, err)
		var parts []string
		for event := range run.Events() {
			delta, isText := event.Body.(runtimes.TextDelta)
			if !isText {
				continue
			}
			assert.False(b, delta.Replace)
			if len(parts) == 0 {
				require.NoError(b, run.Send(b.Context(), runtimes.Input{Text: "[[say and this]]"}))
			}
			parts = append(parts, delta.PartID)
		}
		require.Len(b, slices.Compact(parts), 2)
		require.Equal(b, "and this", run.Wait().Output)
	})
}

func TestClaudeWithoutALoginSaysHowToSignIn(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		_, result := b.try(b.open(runtimes.Options{Env: runtimes.Env{"ANTHROPIC_API_KEY": nil}}), runtimes.Input{Text: "hello"})
		require.Equal(b, runtimes.CodeAuth, result.Error.Code)
		require.Contains(b, result.Error.Fix, "paddock login claude")
	})
}

func TestClaudeFailsWhereAHookBlocksThePrompt(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		b.Files(b, map[string]string{".claude/settings.json": `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"echo Not now. >&2; exit 2"}]}]}}`})
		_, result := b.try(b.open(runtimes.Options{}), runtimes.Input{Text: "hello"})
		require.Equal(b, runtimes.StatusFailed, result.Status)
		require.Contains(b, result.Error.Message, "Not now.")
	})
}

func TestClaudeStopsAtTheBudget(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		_, result := b.try(b.open(runtimes.Options{BudgetUSD: 0.0001}), runtimes.Input{Text: "[[sh echo hi]]"})
		require.Equal(b, runtimes.CodeBudget, result.Error.Code)
		require.Len(b, b.Model.Requests(), 1)
	})
}

func TestAnEstimateCountsAgainstTheBudget(t *testing.T) {
	each(t, []driver{codexServer}, func(b bench) {
		b.Files(b, map[string]string{"data/prices.json": `{"gemini-priced": {"input": 1, "output": 1}}`})
		opts := runtimes.Options{BudgetUSD: 0.0001, Model: "gemini-priced", Env: runtimes.Env{"PADDOCK_HOME": new(filepath.Join(b.Home, "data"))}}
		_, result := b.try(b.open(opts), runtimes.Input{Text: "hello"})
		require.Equal(b, runtimes.CodeBudget, result.Error.Code)
		require.InDelta(b, float64(result.TokensUsed)/1e6, *result.CostUSD, 1e-12)
		require.Equal(b, runtimes.CostEstimated, *result.CostSource)

		opts.Model = "gemini-unpriced"
		b.refuses(opts, "gemini-unpriced has no known price")
	})
}

func TestABudgetFailsWhereTheAgentsOwnModelHasNoPrice(t *testing.T) {
	each(t, []driver{codexServer}, func(b bench) {
		b.Files(b, map[string]string{"data/prices.json": "{"})
		opts := runtimes.Options{BudgetUSD: 1, Env: runtimes.Env{"PADDOCK_HOME": new(filepath.Join(b.Home, "data"))}}
		_, result := b.try(b.open(opts), runtimes.Input{Text: "hello"})
		require.Equal(b, runtimes.CodeBudget, result.Error.Code)
		require.Contains(b, result.Error.Message, "prices.json")
		require.Nil(b, result.CostUSD)
	})
}

func TestClaudesBackgroundCommandDoesNotHoldTheRun(t *testing.T) {
	each(t, []driver{claudeCode}, func(b bench) {
		_, result := b.run(runtimes.Options{OnPermission: allow}, `[[tool Bash {"command":"sleep 600","run_in_background":true}]]`)
		require.Equal(b, "Tool finished.", result.Output)
	})
}

func TestAClaudeThatLacksAFlagIsNamedAsTooOld(t *testing.T) {
	b := bench{t, machine.Bare(t), claudeCode}
	b.Program(t, "claude", `[ "$1" = --version ] && echo "2.1.9 (Claude Code)" && exit; echo "error: unknown option" >&2; exit 1`)
	_, result := b.try(b.open(runtimes.Options{}), runtimes.Input{Text: "hello"})
	require.Equal(t, "Claude Code 2.1.9 is too old: Paddock needs 2.1.114 or later.", result.Error.Message)
}

func TestABrokenAgentGivesAClearError(t *testing.T) {
	each(t, allDrivers, func(b bench) {
		for script, want := range map[string]string{
			`echo garbage; echo '[1]'; printf '{"type":"resu'`: "exited before it had finished",
			`echo "bad key $ANTHROPIC_API_KEY" >&2; exit 7`:    "exited with status 7: bad key [redacted]",
			`kill -9 $$`: "was ended by SIGKILL",
		} {
			b.Program(b, b.id, script)
			_, result := b.try(b.open(runtimes.Options{}), runtimes.Input{Text: strings.Repeat("long ", 100_000)})
			require.Contains(b, result.Error.Message, want)
		}
	})
}
