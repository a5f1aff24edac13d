// A response_transform that reads a chat completion, and prices it from the agent's config.
// Sample: {"choices": [{"message": {"content": "Hello."}}], "usage": {"prompt_tokens": 12, "completion_tokens": 3}}

export function run({ choices, usage }, { usd_per_million_tokens: price }) {
  const tokens = usage.prompt_tokens + usage.completion_tokens;
  return {
    output: choices[0].message.content,
    tokens_used: tokens,
    cost_usd: price === undefined ? null : (tokens * price) / 1e6,
  };
}
