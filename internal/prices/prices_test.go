package prices

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTable(t *testing.T) {
	const k = 1000
	for name, c := range map[string]struct {
		provider Provider
		model    string
		tokens   Tokens
		want     float64
	}{
		"each kind of token has its rate": {
			Anthropic, "claude-sonnet-4-5", Tokens{Input: k, Output: 2 * k, CacheRead: 10 * k, CacheWrite: 12 * k, CacheWrite1h: 8 * k},
			(3 + 2*15 + 10*0.3 + 4*3.75 + 8*6) / k,
		},
		"a prompt at a tier's edge is below it": {Anthropic, "claude-sonnet-4-5-20250929", Tokens{Input: 200 * k}, 0.6},
		"the cache counts towards a tier, which prices the whole request": {
			Anthropic, "claude-sonnet-4-5", Tokens{Input: k, CacheRead: 200 * k, Output: k}, (6 + 200*0.6 + 22.5) / k,
		},
		"a snapshot may have its own price":      {OpenAI, "gpt-4o-2024-05-13", Tokens{Input: k}, 0.005},
		"a new snapshot has its model's price":   {OpenAI, "GPT-4o-2031-01-31", Tokens{Input: k}, 0.0025},
		"without a rate the cache is like input": {OpenAI, "gpt-4", Tokens{CacheRead: k, CacheWrite: k}, 0.06},
		"any provider's model is found":          {Any, "claude-sonnet-4.5", Tokens{Input: k}, 0.003},
		"so is one that a gateway names":         {Any, "moonshotai/kimi-k2-0905-preview", Tokens{Input: k}, 0.0006},
		"Gemini's prefix is no part of the id":   {Google, "models/gemini-2.5-pro", Tokens{Output: k}, 0.01},
	} {
		t.Run(name, func(t *testing.T) {
			price, err := Find(nil, c.provider, c.model)
			require.NoError(t, err)
			require.InDelta(t, c.want, price.Cost(c.tokens), 1e-12)
		})
	}
}

func TestUnknownModelsHaveNoPrice(t *testing.T) {
	for model, provider := range map[string]Provider{"gpt-99": OpenAI, "gpt-4o": Other, "gpt-5": Anthropic, "gemma-3": Google, "": OpenAI} {
		_, err := Find(nil, provider, model)
		require.ErrorAs(t, err, new(*UnknownError), model)
	}
}

func TestPricesChangeOnTheirDate(t *testing.T) {
	change := time.Date(2025, 6, 10, 0, 0, 0, 0, time.UTC)
	before, _ := edition{}.lookUp(OpenAI, "o3", change.Add(-time.Second))
	after, _ := edition{}.lookUp(OpenAI, "o3", change)
	require.Equal(t, []float64{10, 2}, []float64{*before.Input, *after.Input})
}

func TestEveryEntryIsUsable(t *testing.T) {
	var check func(rule)
	check = func(r rule) {
		require.NotZero(t, r)
		_, err := regexp.Compile(r.Regex)
		require.NoError(t, err)
		for _, inner := range append(r.Or, r.And...) {
			check(inner)
		}
		if r.Not != nil {
			check(*r.Not)
		}
	}
	require.NotEmpty(t, builtIn().Models)
	for _, e := range builtIn().Models {
		check(e.Match)
		for _, period := range e.Periods {
			require.NoError(t, period.Price.validate(false))
		}
	}
}

func TestClaudeCodesDefaultModelCostsWhatClaudeCodeReports(t *testing.T) {
	price, err := Find(withFile(t, "{}"), Anthropic, "claude-opus-5-6[1m]")
	require.NoError(t, err)
	require.InDelta(t, 0.00071, price.Cost(Tokens{Input: 100, Output: 10, CacheRead: 50, CacheWrite: 20}), 1e-12)
}

func withFile(t *testing.T, text string) []string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prices.json"), []byte(text), 0o600))
	return []string{"PADDOCK_HOME=" + dir}
}

func TestTheUsersFileWins(t *testing.T) {
	environ := withFile(t, "\ufeff"+`{
		"gpt-4o": {"input": 1, "output": 2, "tiers": [{"above": 2000000, "input": 9, "output": 9}, {"above": 1000000, "input": 4, "output": 8}]},
		"Qwen3:8B": {"input": 0, "output": 0}}`)
	price, err := Find(environ, OpenAI, "gpt-4o-2024-08-06")
	require.NoError(t, err)
	require.InDelta(t, 3, price.Cost(Tokens{Input: 1e6, Output: 1e6}), 1e-9)
	require.InDelta(t, 8, price.Cost(Tokens{Input: 2e6}), 1e-9)
	require.InDelta(t, 27, price.Cost(Tokens{Input: 3e6}), 1e-9)
	require.InDelta(t, 3, price.CostOfSum(Tokens{Input: 3e6}), 1e-9)

	price, err = Find(environ, Other, "unlisted", "qwen3:8b")
	require.NoError(t, err)
	require.Zero(t, price.Cost(Tokens{Input: 1e6}))
}

func TestABrokenFileIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		`{"m": {"input": 1,}}`:               "line 1: not valid JSON",
		`{"m": {"input": 1, "outpud": 2}}`:   "outpud",
		`{"m": {"input": 1}}`:                `m: "input" and "output" are required`,
		`{"m": {"input": -1, "output": 2}}`:  "negative",
		`{"m": {"input": "1", "output": 2}}`: "input",
		`{"m": {"input": 1, "output": 2, "tiers": [{"input": 1, "output": 2}]}}`: `tier 1: it needs "above"`,
	} {
		_, err := Find(withFile(t, text), OpenAI, "gpt-4o")
		require.ErrorContains(t, err, "prices.json")
		require.ErrorContains(t, err, want)
	}
}
