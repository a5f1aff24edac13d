package prices

import "slices"

// fastFactors says how many times the standard rates a model's faster service costs.
// The published table has no such rates. These are from openai.com/api-fast-mode,
// openai.com/api-priority-processing, platform.claude.com/docs/en/build-with-claude/fast-mode
// and, for Opus 5, vercel.com/ai-gateway/models/claude-opus-5-fast.
var fastFactors = map[string]float64{
	"claude-opus-4-6 fast": 6,
	"claude-opus-5 fast":   2,

	"gpt-5 priority":         2,
	"gpt-5-codex priority":   2,
	"gpt-5-mini priority":    1.8,
	"gpt-5.1 priority":       2,
	"gpt-5.1-codex priority": 2,
	"gpt-5.2 priority":       2,
	"gpt-5.4 priority":       2,
	"gpt-5.4-mini priority":  2,
	"gpt-5.5 priority":       2.5,
	"gpt-5.6-luna priority":  2,
	"gpt-5.6-sol priority":   2,
	"gpt-5.6-terra priority": 2,
}

// TierName is the name under which a model's service tier is shown, and priced by the user.
func TierName(model, tier string) string { return model + "-" + tier }

// OnTier is [Book.On] for a service tier, such as "fast". It returns nil where the
// tier's rate is not known, as for a prompt that is long enough to cost extra.
func (b *Book) OnTier(model, tier string, millis, promptTokens int64) *Price {
	if own := b.Own(TierName(model, tier)); own != nil {
		return own
	}
	standard := b.On(model, millis)
	factor := fastFactors[BaseName(model)+" "+tier]
	isLong := func(long Price) bool { return promptTokens > long.Above }
	if standard == nil || factor == 0 || slices.ContainsFunc(standard.Tiers, isLong) {
		return nil
	}
	times := func(rate *float64) *float64 {
		if rate == nil {
			return nil
		}
		return new(*rate * factor)
	}
	return &Price{
		Input: times(standard.Input), Output: times(standard.Output), CacheRead: times(standard.CacheRead),
		CacheWrite: times(standard.CacheWrite), CacheWrite1h: times(standard.CacheWrite1h),
	}
}
